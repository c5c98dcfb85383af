package report

import (
	"fmt"
	"strconv"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
)

// Corrections lists the corrections made.
func Corrections(all []corrections.Correction) Answer {
	page := correctionTable
	if len(all) == 0 {
		page = func(p *render.Page, _ []corrections.Correction) { p.Line(render.Plain, "No corrections.") }
	}
	return list("corrections", all, page, ledger.CorrectionsCSV)
}

func correctionTable(p *render.Page, all []corrections.Correction) {
	table := p.Table(">Position", "Correction", "Time (UTC)", "By", "Reason", "Note")
	for _, c := range all {
		var note render.Cell
		if r := c.Revoked; r != nil {
			note = render.Textf("revoked at %d by %s", r.Position, r.Author).In(render.Faint)
			if r.Reason != "" {
				note.Text += ": " + r.Reason
			}
		}
		table.Row(intCell(c.Position), render.Text(sheet.CorrectionText(&c)), render.Text(Minute(c.Time)),
			render.Text(c.Author), render.Text(c.Reason), note)
	}
}

// corrected is a correction that was appended, or would be.
type corrected struct {
	Appended
	DryRun bool            `json:"dry_run"`
	Type   events.Type     `json:"correction"`
	Series []series.Stored `json:"series,omitempty"`
	Links  []series.Pair   `json:"links,omitempty"`
}

// Verbs go before what a correction is about, as "retract" and "Retracted" go before "run r1".
type Verbs struct{ Would, Done string }

// Correction says what a correction touches, and how to undo it.
func Correction(made *workflow.Proposal, receipt ledger.Receipt, dryRun bool, v Verbs, h Hints) Answer {
	c := &corrected{OfEvents(receipt), dryRun, made.Event.Type(), made.Series, made.Links}
	c.Runs = made.Runs
	if dryRun && receipt.Events > 0 {
		c.Recorded, c.Position = 0, receipt.Position-1
	}
	return c.answer(c, func(p *render.Page) { c.page(p, v, correctedText(made), h) })
}

func correctedText(made *workflow.Proposal) string {
	switch e := made.Event.(type) {
	case *events.CorrectionRevoked:
		return fmt.Sprintf("correction %d (%s)", made.Revoked.Position, sheet.CorrectionText(made.Revoked))
	case *events.IdentityDeclared:
		return "the identity policy " + e.Name
	case *events.BundleRetracted:
		return "bundle " + e.Bundle + " and its " + figure.Count(len(made.Runs), "run")
	case *events.EntrantDisqualified:
		return e.Entrant + " from contest " + e.Contest
	case *events.SeriesLinked:
		return figure.Count(len(made.Links), "series")
	}
	if made.Series != nil {
		return figure.Count(len(made.Series), "series") + " of run " + made.Runs[0]
	}
	return "run " + made.Runs[0]
}

func (c *corrected) page(p *render.Page, v Verbs, what string, h Hints) {
	switch {
	case c.Duplicates > 0:
		p.Line(render.Plain, "Nothing to do: to %s %s would change nothing.", v.Would, what)
		return
	case c.DryRun:
		p.Line(render.Warn, "Would %s %s. Nothing was appended.", v.Would, what)
	default:
		p.Line(render.Plain, "%s %s at position %d.", v.Done, what, c.Position)
	}
	const most = 30
	if c.Type == events.TypeBundleRetracted {
		table := p.Table("Run")
		for _, run := range c.Runs {
			table.Row(render.Text(run))
		}
	}
	var names Names
	for _, s := range c.Series {
		names.Add(s.Parameters, s.Suite, s.Machine)
	}
	for _, link := range c.Links {
		names.Add(link.From.Parameters, link.From.Suite, link.From.Machine)
		names.Add(link.To.Parameters, link.To.Suite, link.To.Machine)
	}
	label := func(s series.Stored) render.Cell {
		return render.Text(join(names.benchmark(s.Workload, s.Parameters), names.suite(s.Suite), names.machines.cell(s.Machine)))
	}
	shown := len(c.Series) + len(c.Links)
	if !c.DryRun {
		shown = min(shown, most)
	}
	table := p.Table("Benchmark", "Quantity", "Continues")
	for _, s := range c.Series[:min(shown, len(c.Series))] {
		table.Row(label(s), nameCell(s.Quantity))
	}
	for _, link := range c.Links[:min(shown, len(c.Links))] {
		table.Row(label(link.To), nameCell(link.To.Quantity), label(link.From))
	}
	if more := len(c.Series) + len(c.Links) - shown; more > 0 {
		p.Line(render.Faint, "… and %d more.", more)
	}
	if c.Type != events.TypeCorrectionRevoked && !c.DryRun {
		p.Line(render.Faint, "'%s' undoes it.", h.Line("revoke", strconv.FormatUint(c.Position, 10)))
	}
}

// Identity is the identity policy that a correction declared, or the default one.
func Identity(declared corrections.Correction) Answer {
	rules := events.WithDefaultRules(declared.Rules)
	page := func(p *render.Page) {
		p.Heading("Identity policy %s", declared.Policy)
		table := p.Table("Role", "Pointer", "Keep")
		for _, rule := range rules {
			table.Row(render.Text(string(rule.Role)), render.Text(rule.Pointer), render.Text(rule.Keep))
		}
		p.Line(render.Faint, "The longest pointer wins. Every other fact must match.")
	}
	return Answer{JSON: identityPolicy{declared.Policy, declared.Rules, declared.Position}, page: page, CSV: func(w *sheet.Writer) {
		w.Header("name pointer role keep")
		for _, rule := range rules {
			w.Row(sheet.Text(declared.Policy), sheet.Text(rule.Pointer), sheet.Text(rule.Role), sheet.Text(rule.Keep))
		}
	}}
}

type identityPolicy struct {
	Name  string                `json:"name"`
	Rules []events.IdentityRule `json:"rules"`
	// Position is that of the declaration, or 0 for none.
	Position uint64 `json:"position"`
}
