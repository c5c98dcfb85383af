package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
)

// Sides is a run's two sides compared with each other.
func Sides(r *comparator.RunReport) Answer {
	return Answer{
		JSON: &r.Document, Warnings: LacksShards(&r.Run),
		page: func(p *render.Page) { sidesPage(p, r, OfSides(r)) }, CSV: func(w *sheet.Writer) { OfSides(r).rows(w) },
	}
}

// OfSides arranges a comparison in run mode.
func OfSides(r *comparator.RunReport) *Comparison {
	doc := &r.Document
	c := &Comparison{Method: doc.Method, Estimator: doc.Estimator.Name, LocalOnly: doc.LocalOnly, Exclusions: doc.Exclusions, Paired: true, Invariants: doc.FailedInvariants}
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		unit := &Unit{
			Outcome: &u.Outcome, Workload: u.Workload, Quantity: u.Quantity, Unit: d.Unit, Series: u.Series.Contender, Value: d.Value, Band: bandOf(&u.Outcome, &d.Basis),
			Note: runReasonText(u, d), Remarks: remarks(&u.Outcome, "baseline"), count: u.Rounds, index: i,
		}
		if d.Together {
			ratio := u.Outcome
			ratio.ReferenceEstimate, unit.Outcome = nil, &ratio
		}
		for _, round := range d.Rounds {
			if round.Effect != nil {
				unit.Evidence = append(unit.Evidence, *round.Effect)
			}
		}
		c.Units = append(c.Units, unit)
	}
	for _, m := range doc.Missing {
		verdict := Missing
		if m.Side == comparator.Baseline {
			verdict = Added
		}
		c.Units = append(c.Units, &Unit{Outcome: &analysis.Outcome{Verdict: verdict}, Workload: m.Workload, Quantity: m.Quantity, Note: "no " + string(m.Side)})
	}
	sortByLabel(c.Units, worstFirst, (*Unit).label, (*Unit).size)
	return c
}

func sidesPage(p *render.Page, r *comparator.RunReport, c *Comparison) {
	doc, names := &r.Document, c.names()
	p.Heading("Side by side: %s", c.summary())
	p.Fact("run", doc.RunKey)
	p.Fact("profile", fmt.Sprintf("%s, varying %s", doc.Profile, events.Untoken(doc.Varying)))
	p.Fact("baseline", sideText(r.BaselineName, doc.Sides.Baseline))
	p.Fact("contender", sideText(r.ContenderName, doc.Sides.Contender))
	names.facts(p)
	p.Fact("method", c.MethodText())
	table := p.Table("Failed invariant", "No verdict for", "Quantity", "Why")
	for _, f := range doc.FailedInvariants {
		table.Row(render.Text(f.Invariant).In(render.Bad), render.Text(cmp.Or(names.benchmark(f.Workload.Name, f.Workload.Parameters).Text, "the whole run")),
			nameCell(f.Quantity), render.Text(f.Detail))
	}
	c.tables(p, names)
}

func sideText(name string, d *comparator.Declared) string {
	if d == nil || d.HowBuilt == "" {
		return name
	}
	return name + ", built by: " + d.HowBuilt
}

func runReasonText(u *comparator.RunUnit, d *comparator.RunDetail) string {
	switch u.Reason {
	case "insufficient-rounds":
		if u.Rounds >= d.Needed {
			return "needs more rounds"
		}
		return fmt.Sprintf("needs %s, has %d", figure.Count(d.Needed, "round"), u.Rounds)
	case "zero-baseline":
		return "the baseline is zero, so no ratio exists"
	case "side-failed":
		return "an attempt failed"
	}
	return strings.ReplaceAll(u.Reason, "-", " ")
}
