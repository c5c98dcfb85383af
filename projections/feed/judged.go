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
	for _, f := range filters {
		before := map[[5]string]standings.Board{}
		for _, b := range standings.Boards(earlier, c.Project, spec, f) {
			before[boardName(&b)] = b
		}
		for _, b := range standings.Boards(d.view, c.Project, spec, f) {
			if name := boardName(&b); !slices.Equal(places(b), places(before[name])) {
				d.emit(StandingsChanged, Event{
					Run: run.Key, Implementation: run.Implementation, Machine: b.Machine, Spec: id, Category: b.Category, Contest: b.Contest, Board: &b, Previous: before[name].Ranked,
				}, slices.Concat([]string{id}, name[:3], strings.Fields(b.Contest), strings.Fields(b.Timing))...)
			}
		}
	}
	d.view.Fail(earlier.Err())
}

func boardName(b *standings.Board) [5]string {
	return [5]string{b.Point, b.Machine, string(b.Category), b.Contest, b.Timing}
}

// place is what of an implementation's row makes a change. Never having run there is none.
type place struct {
	implementation, run string
	state               standings.State
	rank                int
}

func places(b standings.Board) (all []place) {
	for _, r := range b.Ranked {
		all = append(all, place{r.Implementation, r.Run, standings.StateRanked, r.Rank})
	}
	for _, u := range b.Unranked {
		if u.State != standings.StateNotRun && u.State != standings.StateNotClaimed {
			all = append(all, place{u.Implementation, u.Run, u.State, 0})
		}
	}
	return all
}
