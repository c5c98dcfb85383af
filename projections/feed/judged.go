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
			name := boardName(&b)
			moved := movers(places(before[name]), places(b))
			if len(moved) == 0 {
				continue
			}
			e := Event{Run: run.Key, Implementation: run.Implementation, Machine: b.Machine, Spec: id, Category: b.Category, Contest: b.Contest, Board: &b, RankedInAll: len(b.Ranked)}
			rankMoved := func(r *standings.Ranked) bool { return moved[r.Implementation] }
			b.Ranked, e.Previous = excerpt(b.Ranked, rankMoved), excerpt(before[name].Ranked, rankMoved)
			b.Unranked = excerpt(b.Unranked, func(u *standings.Unranked) bool { return moved[u.Implementation] })
			d.emit(StandingsChanged, e, slices.Concat([]string{id}, name[:3], strings.Fields(b.Contest), strings.Fields(b.Timing))...)
		}
	}
	d.view.Fail(earlier.Err())
}

func boardName(b *standings.Board) [5]string {
	return [5]string{b.Point, b.Machine, string(b.Category), b.Contest, b.Timing}
}

// excerpt keeps an event from growing with its board.
func excerpt[Row any](all []Row, moved func(*Row) bool) []Row {
	const leading = 10
	kept := slices.Clone(all[:min(len(all), leading)])
	for i := leading; i < len(all); i++ {
		if moved(&all[i]) {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// place is what of an implementation's row makes a change; its rank follows from all of these. Never having run there is none.
type place struct {
	implementation, run string
	state               standings.State
}

func places(b standings.Board) map[place]bool {
	all := make(map[place]bool, len(b.Ranked))
	for i := range b.Ranked {
		all[place{b.Ranked[i].Implementation, b.Ranked[i].Run, standings.StateRanked}] = true
	}
	for _, u := range b.Unranked {
		if u.State != standings.StateNotRun && u.State != standings.StateNotClaimed {
			all[place{u.Implementation, u.Run, u.State}] = true
		}
	}
	return all
}

// movers returns the implementations that have gained or lost a place.
func movers(before, after map[place]bool) map[string]bool {
	moved := map[string]bool{}
	for _, side := range []map[place]bool{before, after} {
		for p := range side {
			if before[p] != after[p] {
				moved[p.implementation] = true
			}
		}
	}
	return moved
}
