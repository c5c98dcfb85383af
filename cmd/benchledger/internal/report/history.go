package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
)

// History is a run compared with its history.
func History(r *comparator.Report, h Hints) Answer {
	return Answer{
		JSON: &r.Document, Warnings: LacksShards(&r.Run),
		page: func(p *render.Page) { historyPage(p, r, OfHistory(r), true, h) }, CSV: func(w *sheet.Writer) { OfHistory(r).rows(w) },
	}
}

const besideTheBase = "beside the base"

// OfHistory arranges a comparison in history mode.
func OfHistory(r *comparator.Report) *Comparison {
	doc := &r.Document
	c := &Comparison{Method: doc.Method, Estimator: doc.Estimator.Name, LocalOnly: doc.LocalOnly, Exclusions: doc.Exclusions}
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		unit := &Unit{
			Outcome: &u.Outcome, Place: d.Place, Workload: u.Workload, Quantity: u.Quantity, Unit: d.Unit, Series: u.Series, Value: d.Value, Band: bandOf(&u.Outcome, &d.Basis), Evidence: d.Points,
			Note: reasonText(u, d), Remarks: append(remarks(&u.Outcome, "reference"), boundaryNotes(u.Boundaries)...), count: len(d.Points), index: i,
		}
		if outcome, basis := r.Standing(i); outcome != &u.Outcome {
			unit.Outcome, unit.Band, unit.Note, unit.Remarks = outcome, basis.Band, besideTheBase, boundaryNotes(u.Boundaries)
		}
		if d.Value != nil {
			unit.Evidence = append(slices.Clip(d.Points), *d.Value)
		}
		c.Units = append(c.Units, unit)
	}
	for i, m := range doc.Missing {
		c.Units = append(c.Units, &Unit{Outcome: &analysis.Outcome{Verdict: Missing}, Place: r.Absent[i], Workload: m.Workload, Quantity: m.Quantity, Series: m.Series})
	}
	sortByLabel(c.Units, worstFirst, (*Unit).label, (*Unit).size)
	return c
}

// historyPage leaves out the facts of the run unless the comparison stands alone.
func historyPage(p *render.Page, r *comparator.Report, c *Comparison, alone bool, h Hints) {
	names := c.names()
	confirmedPage(p, r, names)
	openTable(p, r.Open, names, h)
	p.Heading("Against history: %s", c.summary())
	if alone {
		p.Fact("run", r.Run.Key+" at "+RunCheckout(&r.Run))
		names.facts(p)
	} else {
		p.Fact("parameters", Members(names.Shared))
	}
	p.Fact("method", c.MethodText())
	c.tables(p, names)
}

// openTable lists the regressions of earlier runs, and how to accept the worst.
func openTable(p *render.Page, all []analysis.Regression, names *Names, h Hints) {
	if len(all) == 0 {
		return
	}
	open := slices.DeleteFunc(slices.Clone(all), func(o analysis.Regression) bool { return o.Fixed })
	p.Heading("Earlier regressions: %d open, %d fixed by this run", len(open), len(all)-len(open))
	table := p.Table("State", "Benchmark", "Quantity", ">Before", ">Change", "Revision", "Run", "Age")
	for _, o := range all {
		state := render.Text("open").In(render.Bad)
		if o.Fixed {
			state = render.Text("fixed").In(render.Good)
		} else if o.DriftUntil != "" {
			state.Text = "open drift"
		}
		table.Row(state, names.benchmark(o.Workload.Name, o.Workload.Parameters), nameCell(o.Quantity),
			valueCell(&o.Reference, o.Unit), render.Text(figure.Change(o.Effect)), render.Text(Revision(o.Revision)),
			render.RunKey(o.Run), render.Text(figure.Count(o.Age, "run")))
	}
	if len(open) > 0 {
		which := "it"
		if len(all) > 1 {
			which = "the first open one"
		}
		p.Line(render.Faint, "If %s is expected:", which)
		p.Line(render.Code, "%s", h.accept(cmp.Or(open[0].DriftUntil, open[0].Run), cmp.Or(open[0].FormerSeries, open[0].Series)))
		if line := h.bisect(open[0].Since, open[0].Revision, open[0].Workload.Name); line != "" && open[0].DriftUntil == "" {
			p.Line(render.Faint, "%s", bisectAdvice)
			p.Line(render.Code, "%s", line)
		}
	}
}

// boundaryNotes leave out the result at each boundary, so that the units of one correction share a note.
func boundaryNotes(boundaries []comparator.Boundary) (notes []string) {
	for _, b := range boundaries {
		note := "The reference starts at a reset"
		switch b.Kind {
		case comparator.ChangePoint:
			note = "The reference starts at an accepted change"
		case comparator.Continuity:
			note = "The reference continues a linked series"
		}
		if b.Detail != "" {
			note += ": " + strings.TrimSuffix(b.Detail, ".")
		}
		notes = append(notes, note+".")
	}
	return notes
}

func reasonText(u *comparator.Unit, d *comparator.Detail) string {
	switch u.Reason {
	case "insufficient-history":
		return fmt.Sprintf("needs %s, has %d", figure.Count(d.Needed, "earlier point"), len(d.Points))
	case "no-ordering":
		return "the revision has no time or order; record with --time"
	case "target-error":
		return "the benchmark failed"
	case "target-partial":
		return "the result is partial"
	case "target-no-estimate":
		return "the estimator gives no value for this result"
	case "target-retracted":
		return "the run is retracted"
	}
	return strings.ReplaceAll(strings.TrimPrefix(u.Reason, "target-"), "-", " ")
}
