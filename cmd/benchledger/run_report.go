package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// runReport presents a comparison in run mode.
type runReport struct{ *comparator.RunReport }

func (a *app) printRunReport(report *comparator.RunReport) error {
	if missing := report.Run.MissingShards(); missing != nil {
		a.say("warning", "run %s lacks shards %v of %d", report.Run.Key, missing, len(report.Run.Shards))
	}
	r := runReport{report}
	return a.print(output{&report.Document, r.page, strings.Replace(unitColumns, "points", "rounds", 1), r.rows})
}

func (r runReport) list() unitList {
	doc := &r.Document
	l := unitList{exclusions: len(doc.Exclusions), localOnly: doc.LocalOnly}
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		l.units = append(l.units, unitRow{&u.Outcome, u.Workload, u.Quantity, d.Unit, d.Value, u.Rounds, u.Series.Contender, runReasonText(u, d)})
	}
	for _, m := range doc.Missing {
		l.missing = append(l.missing, unitRow{workload: m.Workload, quantity: m.Quantity, note: "no " + string(m.Side)})
	}
	return l
}

func runReasonText(u *comparator.RunUnit, d *comparator.RunDetail) string {
	switch u.Reason {
	case "insufficient-rounds":
		return fmt.Sprintf("needs %s, has %d", render.Count(d.Needed, "round"), u.Rounds)
	case "zero-baseline":
		return "the baseline is zero, so no ratio exists"
	case "side-failed":
		return "an attempt failed"
	}
	return u.Reason
}

func (r runReport) rows(c *render.CSV) {
	for _, f := range r.Document.FailedInvariants {
		unitRow{workload: f.Workload, quantity: f.Quantity, note: f.Invariant}.rowWithoutFigures(c, "failed-invariant")
	}
	r.list().rows(c)
}

func (r runReport) page(p *render.Page) {
	doc, list := &r.Document, r.list()
	names := list.namer()
	var first []string
	if n := len(doc.FailedInvariants); n > 0 {
		first = append(first, render.Count(n, "failed invariant"))
	}
	p.Heading("Side by side: %s", list.summary(first...))
	p.Fact("run", doc.RunKey)
	p.Fact("profile", fmt.Sprintf("%s, varying %s", doc.Profile, events.Untoken(doc.Varying)))
	p.Fact("baseline", sideText(r.BaselineName, doc.Sides.Baseline))
	p.Fact("contender", sideText(r.ContenderName, doc.Sides.Contender))
	p.Fact("parameters", membersText(names.shared))
	p.Fact("method", methodText(doc.Method, doc.Estimator))
	failed := p.Table("Failed invariant", "No verdict for", "Quantity", "Why")
	for _, f := range doc.FailedInvariants {
		failed.Row(render.Text(f.Invariant).In(render.Bad), render.Text(cmp.Or(names.name(f.Workload.Name, f.Workload.Parameters), "the whole run")),
			render.Text(events.Untoken(f.Quantity)), render.Text(f.Detail))
	}
	list.tables(p, names, modeColumns{
		reference: ">Baseline", value: ">Contender", evidence: ">Rounds",
		cells: func(i int) (suite, machine, rounds render.Cell) {
			return suite, machine, render.Textf("%d", doc.Units[i].Rounds)
		},
		notes: func(i int) []string { return remarks(&doc.Units[i].Outcome, "baseline") },
	})
}

func sideText(name string, d *comparator.Declared) string {
	if d == nil || d.HowBuilt == "" {
		return name
	}
	return name + ", built by: " + d.HowBuilt
}

// explain lays out how the worst verdicts came about: at most so many, or all for
// 0, of those that keep lets through. keep gets names as tokens, and may be nil.
// It returns how many units were let through, explained or not.
func (r runReport) explain(p *render.Page, most int, keep func(workload, quantity string) bool) (kept int) {
	for _, i := range r.list().order() {
		u := &r.Document.Units[i]
		if keep != nil && !keep(u.Workload.Name, u.Quantity) {
			continue
		}
		if kept++; most == 0 || kept <= most {
			r.explainUnit(p, u, &r.Details[i])
		}
	}
	return kept
}

func (r runReport) explainUnit(p *render.Page, u *comparator.RunUnit, d *comparator.RunDetail) {
	method := r.Document.Method
	p.Heading("%s  %s: %s", new(namer).name(u.Workload.Name, u.Workload.Parameters), events.Untoken(u.Quantity), u.Verdict)
	p.Fact("method", fmt.Sprintf("%s %s (%s)", method.Name, method.Version, membersText(method.Configuration.Members())))
	if u.ReferenceEstimate != nil {
		p.Fact("baseline", fmt.Sprintf("%s, the median of %s", render.Quantity(*u.ReferenceEstimate, d.Unit), render.Count(u.Rounds, "round")))
	}
	mean, rule := "the mean of the rounds' changes", "k times the noise"
	if method.Name == comparator.RunMethods()[0] && u.Noise != nil {
		mean, rule = "the geometric mean of the rounds' changes", "the confidence interval, corrected for the number of benchmarks, or the minimum effect"
	}
	if u.Effect != nil {
		p.Fact("effect", render.Change(*u.Effect)+", "+mean)
	}
	switch {
	case u.Verdict == comparator.Indeterminate:
		p.Fact("not judged", u.Reason+": "+runReasonText(u, d))
	case u.Noise == nil:
		p.Fact("rule", "the quantity is deterministic, so any difference is a change")
	default:
		p.Fact("noise", render.Percent(*u.Noise)+", the standard error of that mean")
		p.Fact("threshold", render.Percent(*u.Threshold)+", "+rule)
		p.Fact("rule", verdictRules[u.Verdict])
	}
	p.Fact("also differs", strings.Join(u.UnmatchedDifferences, ", "))
	for _, caveat := range u.Caveats {
		p.Fact("caveat", caveat)
	}
	table := p.Table(">Round", ">Baseline", ">Contender", ">Ratio", ">Change", "Note")
	for _, round := range d.Rounds {
		var ratio, change render.Cell
		if round.Effect != nil {
			ratio, change = render.Textf("%.4g", 1+*round.Effect), render.Text(render.Change(*round.Effect))
		}
		table.Row(render.Text(round.Round), valueCell(&round.Baseline, d.Unit), valueCell(&round.Contender, d.Unit), ratio, change)
	}
	for _, left := range d.LeftOut {
		var none render.Cell
		table.Row(render.Text(left.Round), none, none, none, none, render.Textf("%s left out: %s", left.Side, left.Reason).In(render.Warn))
	}
}

var verdictRules = map[comparator.Verdict]string{
	comparator.NoChangeDetected: "the effect is within the threshold",
	comparator.Regressed:        "the effect is beyond the threshold, in the quantity's worse direction",
	comparator.Improved:         "the effect is beyond the threshold, in the quantity's better direction",
	comparator.Changed:          "the effect is beyond the threshold, and the quantity has no direction",
}
