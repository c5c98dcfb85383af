package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// The label of each state that a compared series can be in.
var (
	failed       = render.Text("failed").In(render.Bad)
	regressed    = render.Text("regressed").In(render.Bad)
	missing      = render.Text("missing").In(render.Bad)
	changed      = render.Text("changed").In(render.Warn)
	errored      = render.Text("error").In(render.Warn)
	invalid      = render.Text("invalid baseline").In(render.Warn)
	incompatible = render.Text("incompatible").In(render.Warn)
	noBaseline   = render.Text("no baseline").In(render.Warn)
	inconclusive = render.Text("inconclusive").In(render.Warn)
	notJudged    = render.Text("not judged").In(render.Warn)
	improved     = render.Text("improved").In(render.Good)
	added        = render.Text("added")
	equivalent   = render.Text("equivalent")
	withinNoise  = render.Text("within noise").In(render.Faint)
	accepted     = render.Text("accepted").In(render.Faint)
	unconfirmed  = render.Text("unconfirmed").In(render.Warn)
)

// worstFirst is the order in which reports list and count them.
var worstFirst = []render.Cell{
	failed, regressed, missing, changed, errored, invalid, incompatible, noBaseline, inconclusive, notJudged,
	improved, added, equivalent, withinNoise, accepted, unconfirmed,
}

// Missing and Added stand beside the verdicts, for a series that a run lacks and for one that only its contender has.
const (
	Missing analysis.Verdict = "missing"
	Added   analysis.Verdict = "added"
)

var verdictLabels = map[analysis.Verdict]render.Cell{
	analysis.Regressed: regressed, Missing: missing, Added: added, analysis.Changed: changed,
	analysis.Improved: improved, analysis.NoChangeDetected: withinNoise,
}

var gateLabels = map[bootstrap.Status]render.Cell{
	bootstrap.Regression: regressed, bootstrap.Failed: errored, bootstrap.Invalid: invalid, bootstrap.Incompatible: incompatible,
	bootstrap.Missing: noBaseline, bootstrap.Inconclusive: inconclusive, bootstrap.Improvement: improved, bootstrap.Equivalent: equivalent,
}

// Decisions labels what a gate decided.
var Decisions = map[gate.Decision]render.Cell{
	gate.Pass: render.Text("Passed").In(render.Good), gate.Reject: render.Text("Rejected").In(render.Bad), gate.Undecided: render.Text("Undecided").In(render.Warn),
}

// Label is a comparison's verdict. One that only a newer server knows counts as not judged.
func Label(v analysis.Verdict) render.Cell { return cmp.Or(verdictLabels[v], notJudged) }

// sortByLabel puts items in the order of their labels and, under one label, the largest first.
func sortByLabel[T any](items []T, order []render.Cell, label func(T) render.Cell, size func(T) float64) {
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Or(slices.Index(order, label(a))-slices.Index(order, label(b)), cmp.Compare(size(b), size(a)))
	})
}

// Size is how large an effect is, or 0 for none.
func Size(effect *float64) float64 {
	if effect == nil {
		return 0
	}
	return math.Abs(*effect)
}

// Tally counts items by their labels, worst first, as in "3 regressed".
func Tally[T any](items []T, label func(T) render.Cell) []render.Cell {
	return tally(items, worstFirst, label)
}

func tally[T any](items []T, order []render.Cell, label func(T) render.Cell) (cells []render.Cell) {
	counts := map[render.Cell]int{}
	for _, item := range items {
		counts[label(item)]++
	}
	for _, l := range order {
		if counts[l] > 0 {
			cells = append(cells, render.Textf("%d %s", counts[l], l.Text).In(l.Style))
		}
	}
	return cells
}

// join lists the cells that have any text.
func join(cells ...render.Cell) string {
	var words []string
	for _, c := range cells {
		if c.Text != "" {
			words = append(words, c.Text)
		}
	}
	return strings.Join(words, ", ")
}

// Verdict labels a judged run or point.
func Verdict(v events.Verdict) render.Cell {
	styles := map[events.Verdict]render.Style{events.Passed: render.Good, events.Undefined: render.Warn}
	return render.Text(sheet.VerdictText(v)).In(cmp.Or(styles[v], render.Bad))
}

// CaseVerdict labels a case, which has no verdict only while it is awaited.
func CaseVerdict(v events.Verdict) render.Cell {
	if v == events.Undefined {
		return render.Text("awaited").In(render.Warn)
	}
	return Verdict(v)
}

// stateLabels has each reason to be left unranked, in short.
var stateLabels = map[standings.State]render.Cell{
	standings.StateMeasured:     render.Text("measured").In(render.Warn),
	standings.StateLostCases:    render.Text("lost cases").In(render.Warn),
	standings.StateFailed:       failed,
	standings.StateDisqualified: render.Text("disqualified").In(render.Bad),
	standings.StateNotRun:       render.Text("not run").In(render.Faint),
	standings.StateNotClaimed:   render.Text("NOT CLAIMED").In(render.Faint),
}

var buildFailed = render.Text("build failed").In(render.Bad)

// ShortState labels an unranked entry in a word or two.
func ShortState(u *standings.Unranked) render.Cell {
	if u.Unbuilt {
		return buildFailed
	}
	return stateLabels[u.State]
}

// State says why an implementation is unranked, or nothing if it is ranked.
func State(state standings.State, reason string) render.Cell {
	label := stateLabels[state]
	switch state {
	case standings.StateNotRun, standings.StateLostCases:
		label.Text = reason
	case standings.StateMeasured:
		label.Text += ", not ranked: " + reason
	case standings.StateFailed, standings.StateDisqualified:
		label.Text += " (" + reason + ")"
	}
	return label
}

// Boundaries names the corrections that start a series anew.
var Boundaries = map[events.Type]string{events.TypeChangeAccepted: "change accepted", events.TypeDistributionReset: "reset"}

// PointState says what is special about a point, if anything.
func PointState(p series.Point) render.Cell {
	switch {
	case p.Excluded != "":
		return render.Text(p.Excluded).In(render.Faint)
	case p.Status != events.StatusSuccess:
		return render.Text(string(p.Status)).In(render.Bad)
	case p.Boundary != "":
		return render.Text(Boundaries[p.Boundary])
	case p.LinkedFrom != "":
		return render.Text("linked from " + events.Untoken(p.LinkedFrom)).In(render.Faint)
	}
	return render.Cell{}
}

// RunState sums a run up, in the colour of the worst thing about it.
func RunState(r *ledger.RunSummary) render.Cell {
	state := Verdict(r.Verdict)
	switch {
	case r.Kind == runs.Measured:
		state = render.Text(figure.Count(r.Counts.Results, "result"))
	case !r.Complete:
		state.Text = "unfinished"
	case r.Unbuilt:
		state = buildFailed
	}
	add := func(applies bool, style render.Style, format string, args ...any) {
		if applies {
			state = render.Text(state.Text + ", " + fmt.Sprintf(format, args...)).In(cmp.Or(style, state.Style))
		}
	}
	add(r.Partial, render.Plain, "partial")
	add(r.Paired, render.Plain, "paired")
	add(r.Replay, render.Plain, "replay")
	add(r.Counts.Skipped > 0, render.Plain, "%d skipped", r.Counts.Skipped)
	add(r.MissingShards() != nil, render.Warn, "lacks %d of %d shards", len(r.MissingShards()), len(r.Shards))
	add(r.Counts.Failed > 0, render.Bad, "%d failed", r.Counts.Failed)
	add(r.FaultCount > 0, render.Bad, "%s", figure.Count(r.FaultCount, "fault"))
	add(r.Decision != "", Decisions[r.Decision].Style, "%s", strings.ToLower(Decisions[r.Decision].Text))
	add(r.Retraction != nil, render.Faint, "retracted")
	return state
}
