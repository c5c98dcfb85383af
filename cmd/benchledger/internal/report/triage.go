package report

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// Triage is the sections of a gate's report, for a page that sets them around its own table of units.
type Triage struct {
	// Findings has the reasons, Next the text to paste, and Earlier the regressions of earlier runs.
	Findings, Next, Earlier render.Page
	// Waived says, by series, what a rule or an entry did to its finding.
	Waived map[string]render.Cell
}

// TriageOf arranges a recorded run's result. comparison is that of the result.
func TriageOf(r *checks.Result, comparison *Comparison, h Hints) *Triage {
	t, checked := &Triage{Waived: map[string]render.Cell{}}, &Checked{Result: r, Recorded: !r.Checked().Unlanded}
	checked.reasonTable(&t.Findings, comparison)
	for _, note := range r.Notes {
		if note.Action == gate.Muted || note.Action == gate.Accepted || note.Action == gate.Retired {
			t.Waived[note.Series] = render.Textf("%s by %s", note.Action, note.Rule).In(render.Faint)
		}
	}
	(&Comment{Checked: checked}).nextStep(&t.Next, comparison, h)
	if r.Report == nil {
		return t
	}
	openTable(&t.Earlier, r.Open, comparison.names(), h)
	worst := slices.IndexFunc(comparison.Units, func(u *Unit) bool { return u.Verdict == analysis.Regressed && t.Waived[u.Series].Text == "" })
	if worst >= 0 {
		u := comparison.Units[worst]
		from := r.Details[u.index].Nearest
		if r.Run.Unlanded {
			from = cmp.Or(r.Run.Base, from)
		}
		if line := h.bisect(from, r.Run.Revision.Key, u.Workload.Name); line != "" {
			t.Next.Line(render.Plain, "%s", bisectAdvice)
			t.Next.Paste("sh", line)
		}
	}
	return t
}

// Confirmed says what came of measuring a run again beside its base, and which functions grew.
func Confirmed(r *comparator.Report, c *Comparison) *render.Page {
	var p render.Page
	confirmedPage(&p, r, c.names())
	return &p
}

// ExplainHistory lays out how a series' verdict came about, and returns the points that it rests on, newest first.
// The report needs [comparator.Options.Explain].
func ExplainHistory(p *render.Page, r *comparator.Report, series string) (used []comparator.Source) {
	for _, u := range OfHistory(r).Units {
		if u.Series == series && !u.absent() {
			explainHistory(p, r, u)
			used = slices.Clone(r.Details[u.index].Used)
		}
	}
	slices.Reverse(used)
	return used
}

// ExplainSides lays out the rounds of a benchmark's quantity.
func ExplainSides(p *render.Page, r *comparator.RunReport, w analysis.Workload, quantity string) {
	for _, u := range OfSides(r).Units {
		if u.Workload == w && u.Quantity == quantity && !u.absent() {
			explainSides(p, r, u)
		}
	}
}
