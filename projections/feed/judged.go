package feed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/standings"
	"github.com/benchledger/benchledger/projections/verdicts"
)

func (d *derivation) finished(run *runs.Run) {
	outcome, _ := verdicts.Find(d.view, run)
	judged := func(verdict events.Verdict) Event {
		return Event{
			Run: run.Key, Machine: run.Machine, Spec: run.Spec, Implementation: run.Implementation, Submission: run.Submission,
			Category: run.Category, Contest: run.Contest, Replay: run.Replay, Verdict: cmp.Or(string(verdict), "none"),
		}
	}
	for i, point := range outcome.Points {
		e := judged(point.Verdict)
		e.Point = &outcome.Points[i]
		d.emit(PointJudged, e, point.Name)
	}
	e := judged(outcome.Verdict)
	e.Points = outcome.Points
	d.emit(RunJudged, e)
}

// boards reports those of a spec that the batch moved. All of a batch becomes
// visible at once, so its last cause for the spec stands for them all.
func (d *derivation) boards(id string) {
	c := &d.cause
	touched, _ := projections.Fact[touch](d.view, c.touchKey(id))
	spec, ok := catalog.FindSpec(d.view, c.Project, id)
	if !ok || touched.Last != c.Position {
		return
	}
	filters, run := []standings.Filter{{}}, runs.Run{}
	if touched.Count == 1 && c.Run != 0 {
		run = runs.At(d.view, c.Run)
		// A run moves only its own boards, unless it puts a new claim in force, as any in a contest may.
		claims := catalog.Declarations(d.view, c.Project, id, run.Implementation)
		if run.Contest == "" && (len(claims) == 1 || !slices.ContainsFunc(claims, func(claim catalog.Claim) bool { return claim.Provisional })) {
			filters = nil
			for _, sample := range runs.Plan(d.view, c.Run) {
				filters = append(filters, standings.Filter{Point: sample.Point, Machine: run.Machine})
			}
		}
	}
	earlier := d.At(c.Position)
	earlier.RewindTo(c.BatchStart - 1)
	for _, m := range standings.Moves(earlier, d.view, c.Project, spec, filters) {
		b := &m.Board
		e := Event{
			Run: run.Key, Implementation: run.Implementation, Machine: b.Machine, Spec: id, Category: b.Category, Contest: b.Contest,
			Board: b, Previous: m.Previous, RankedInAll: m.RankedInAll,
		}
		d.emit(StandingsChanged, e, slices.Concat([]string{id, b.Point, b.Machine, string(b.Category)}, strings.Fields(b.Contest), strings.Fields(b.Timing))...)
	}
	d.view.Fail(earlier.Err())
}
