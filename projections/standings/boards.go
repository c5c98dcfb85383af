package standings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Board ranks the implementations of a spec at one point, on one machine, in one category.
type Board struct {
	Spec     string          `json:"spec"`
	Point    string          `json:"point"`
	Machine  string          `json:"machine"`
	Category events.Category `json:"category,omitzero"`
	// Contest is set on a contest's board, where only its judges' runs count.
	Contest  string     `json:"contest,omitzero"`
	Ranked   []Ranked   `json:"ranked"`
	Unranked []Unranked `json:"unranked"`
	// Bundles lists the bundles that judged the current runs, and MixedBundles
	// says that there is more than one.
	Bundles      []string `json:"bundles"`
	MixedBundles bool     `json:"mixed_bundles"`
}

// Ranked is a place on a board.
type Ranked struct {
	Rank           int    `json:"rank"`
	Implementation string `json:"implementation"`
	verdicts.Score
	Run    string `json:"run"`
	Passed int    `json:"passed"`
	Seeds  int    `json:"seeds"`
	// OlderCode says that the implementation has newer code than that which earned the rank.
	OlderCode bool `json:"older_code,omitzero"`
	// Indistinguishable names the neighbours whose samples cannot be told from these.
	Indistinguishable []string `json:"indistinguishable_from,omitempty"`
}

// Unranked is an implementation that is listed apart, and why.
type Unranked struct {
	Implementation string `json:"implementation"`
	State          State  `json:"state"`
	Reason         string `json:"reason"`
	Run            string `json:"run,omitzero"`
}

// State is where an implementation stands at a point.
type State string

// The states. Only the first has a rank; the last is never a failure.
const (
	StateRanked       State = "ranked"
	StateMeasured     State = "measured"
	StateLostCases    State = "lost-cases"
	StateFailed       State = "failed"
	StateDisqualified State = "disqualified"
	StateNotRun       State = "not-run"
	StateNotClaimed   State = "not-claimed"
)

// standing decides who is ranked, for every view. c is nil if the implementation
// never ran there.
func standing(claim catalog.Claim, point events.Point, c *cell) (State, string) {
	switch {
	case !claim.Coverage.Claims(point):
		return StateNotClaimed, "the point is outside its declared coverage"
	case c == nil:
		return StateNotRun, "no finished run at this point on this machine"
	case c.Judged == nil && c.Measured == nil:
		return StateNotRun, "its runs here were retracted"
	case c.Judged == nil:
		return StateMeasured, belowSample(c.Measured)
	}
	switch p := c.Judged.Outcome; {
	case p.Verdict == events.Failed:
		return StateFailed, fmt.Sprintf("%d of %d cases passed: %d failed, %d lost", p.Passed, p.Seeds, p.Failed, p.Lost)
	case p.Lost > 0:
		return StateLostCases, fmt.Sprintf("passed, but lost %d of %d cases", p.Lost, p.Seeds)
	}
	return StateRanked, ""
}

func belowSample(a *attempt) string {
	return fmt.Sprintf("%d of %d seeds", a.Outcome.Seeds, a.Outcome.Needed)
}

// Boards returns a board for each point, machine and category at which the spec
// was run. A point that the filter names and nobody ran gets one for each machine. Its contests' boards follow.
func Boards(v *projections.View, project string, spec catalog.Spec, f Filter) (boards []Board) {
	claims := claimsInEffect(v, project, spec.ID)
	found := loadCells(v, project, spec, f)
	if len(found) == 0 && f.Point != nil {
		found = emptyCells(loadCells(v, project, spec, Filter{Machine: f.Machine}), spec, f.Point)
	}
	for len(found) > 0 {
		first, byName := found[0], map[string]*cell{}
		for len(found) > 0 && found[0].Name == first.Name && found[0].Machine == first.Machine && found[0].Category == first.Category {
			byName[found[0].Implementation], found = &found[0], found[1:]
		}
		board := Board{Spec: spec.ID, Point: first.Name, Machine: first.Machine, Category: first.Category}
		for _, claim := range claims {
			board.add(claim, first.Point, byName[claim.Implementation])
		}
		board.order()
		boards = append(boards, board)
	}
	for _, c := range contests.All(v, project) {
		if c.Spec == spec.ID {
			boards = append(boards, OfContest(v, &c, spec, f).Boards...)
		}
	}
	return boards
}

// emptyCells returns a cell of no implementation at a point, for each machine and category in others.
func emptyCells(others []cell, spec catalog.Spec, point events.Point) []cell {
	for i, c := range others {
		others[i] = cell{Name: spec.Signature.PointName(point), Point: point, Machine: c.Machine, Category: c.Category}
	}
	slices.SortFunc(others, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.Machine, b.Machine), cmp.Compare(a.Category, b.Category))
	})
	return others
}

func (b *Board) add(claim catalog.Claim, point events.Point, c *cell) {
	name := claim.Implementation
	state, reason := standing(claim, point, c)
	switch state {
	case StateNotClaimed, StateNotRun:
		b.Unranked = append(b.Unranked, Unranked{name, state, reason, ""})
		return
	case StateRanked:
		p := c.Judged.Outcome
		b.Ranked = append(b.Ranked, Ranked{Implementation: name, Score: p.Score, Run: c.Judged.Run, Passed: p.Passed, Seeds: p.Seeds})
	case StateFailed, StateLostCases:
		b.Unranked = append(b.Unranked, Unranked{name, state, reason, c.Judged.Run})
	}
	if c.Judged != nil {
		b.Bundles = append(b.Bundles, c.Judged.Bundle)
	}
	if c.Measured != nil {
		b.Unranked = append(b.Unranked, Unranked{name, StateMeasured, belowSample(c.Measured), c.Measured.Run})
	}
}

func (b *Board) order() {
	compare := func(x, y Ranked) int {
		if b.Category == events.Offline {
			return cmp.Compare(y.Throughput, x.Throughput)
		}
		return cmp.Compare(x.Seconds, y.Seconds)
	}
	slices.SortStableFunc(b.Ranked, compare)
	for i := range b.Ranked {
		this := &b.Ranked[i]
		this.Rank = i + 1
		if i == 0 {
			continue
		}
		above := &b.Ranked[i-1]
		if compare(*above, *this) == 0 {
			this.Rank = above.Rank
		}
		if this.Rank == above.Rank || (this.Low <= above.High && above.Low <= this.High) {
			above.Indistinguishable = append(above.Indistinguishable, this.Implementation)
			this.Indistinguishable = append(this.Indistinguishable, above.Implementation)
		}
	}
	worstFirst := []State{StateDisqualified, StateFailed, StateLostCases, StateMeasured, StateNotRun, StateNotClaimed}
	slices.SortStableFunc(b.Unranked, func(x, y Unranked) int {
		return cmp.Compare(slices.Index(worstFirst, x.State), slices.Index(worstFirst, y.State))
	})
	slices.Sort(b.Bundles)
	b.Bundles = slices.Compact(b.Bundles)
	b.MixedBundles = len(b.Bundles) > 1
}
