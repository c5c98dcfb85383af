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

// Board ranks the implementations of a spec at one point, on one machine, in one category, under one timing.
type Board struct {
	Spec     string          `json:"spec"`
	Point    string          `json:"point"`
	Machine  string          `json:"machine"`
	Category events.Category `json:"category,omitzero"`
	// Timing names the settings of its runs, if they say.
	Timing string `json:"timing,omitzero"`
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
	// ReportedBy is the author of the run's events. Clock and Image are as the run says.
	ReportedBy string       `json:"reported_by"`
	Clock      events.Clock `json:"clock,omitzero"`
	Image      string       `json:"image,omitzero"`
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
	// Unbuilt says that it was not run because its build failed.
	Unbuilt bool `json:"unbuilt,omitzero"`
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
	case p.Foul != "":
		return StateFailed, p.Foul
	case p.Verdict == events.Failed:
		return StateFailed, fmt.Sprintf("%d of %d cases passed: %d failed, %d lost", p.Passed, p.Seeds, p.Failed, p.Lost)
	case p.Lost > 0:
		return StateLostCases, fmt.Sprintf("passed, but lost %d of %d cases", p.Lost, p.Seeds)
	case p.Unmeasurable:
		return StateMeasured, fmt.Sprintf("a case took under %.0f ns, which no clock can measure", verdicts.ShortestTime*1e9)
	}
	return StateRanked, ""
}

func belowSample(a *attempt) string {
	return fmt.Sprintf("%d of %d seeds", a.Outcome.Seeds, a.Outcome.Needed)
}

// Boards returns a board for each point, machine, category and timing at which the spec
// was run. A point that the filter names and nobody ran gets one for each machine. Its contests' boards follow.
func Boards(v *projections.View, project string, spec catalog.Spec, f Filter) (boards []Board) {
	codes := loadCode(v, project, spec.ID)
	claims := withUnbuilt(claimsInEffect(v, project, spec.ID), codes)
	found := loadCells(v, project, spec, f)
	if len(found) == 0 && f.Point != nil {
		found = emptyCells(loadCells(v, project, spec, Filter{Machine: f.Machine}), spec, f.Point)
	}
	for len(found) > 0 {
		first, byName := found[0], map[string]*cell{}
		for len(found) > 0 && found[0].Name == first.Name && found[0].Machine == first.Machine && found[0].Category == first.Category && found[0].Timing == first.Timing {
			byName[found[0].Implementation], found = &found[0], found[1:]
		}
		board := first.board(spec.ID)
		for _, claim := range claims {
			board.add(claim, first.Point, byName[claim.Implementation], codes[claim.Implementation])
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

// withUnbuilt adds the implementations that have no claim because none of their code has built.
func withUnbuilt(claims []catalog.Claim, codes map[string]code) []catalog.Claim {
	for name, c := range codes {
		if c.Unbuilt == "" {
			continue
		}
		i, claimed := slices.BinarySearchFunc(claims, name, func(c catalog.Claim, name string) int { return cmp.Compare(c.Implementation, name) })
		if !claimed {
			claims = slices.Insert(claims, i, catalog.Claim{Implementation: name})
		}
	}
	return claims
}

// emptyCells returns a cell of no implementation at a point, for each machine, category and timing in others.
func emptyCells(others []cell, spec catalog.Spec, point events.Point) []cell {
	for i, c := range others {
		others[i] = cell{Name: spec.Signature.PointName(point), Point: point, Machine: c.Machine, Category: c.Category, Timing: c.Timing}
	}
	slices.SortFunc(others, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.Machine, b.Machine), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Timing, b.Timing))
	})
	return others
}

// add lists an implementation, whose newest code is given if it is known.
func (b *Board) add(claim catalog.Claim, point events.Point, c *cell, newest code) {
	name := claim.Implementation
	state, reason := standing(claim, point, c)
	if state == StateNotRun && newest.Unbuilt != "" {
		b.Unranked = append(b.Unranked, Unranked{name, state, newest.Unbuilt, newest.Run, true})
		return
	}
	switch state {
	case StateNotClaimed, StateNotRun:
		b.Unranked = append(b.Unranked, Unranked{name, state, reason, "", false})
		return
	case StateRanked:
		a := c.Judged
		b.Ranked = append(b.Ranked, Ranked{
			Implementation: name, Score: a.Outcome.Score, Run: a.Run, Passed: a.Outcome.Passed, Seeds: a.Outcome.Seeds,
			ReportedBy: a.Author, Clock: a.Clock, Image: a.Image, OlderCode: newest.Number != 0 && newest.Submission != a.Submission,
		})
	case StateFailed, StateLostCases, StateMeasured:
		if c.Judged != nil {
			b.Unranked = append(b.Unranked, Unranked{name, state, reason, c.Judged.Run, false})
		}
	}
	if c.Judged != nil {
		b.Bundles = append(b.Bundles, c.Judged.Bundle)
	}
	if c.Measured != nil {
		b.Unranked = append(b.Unranked, Unranked{name, StateMeasured, belowSample(c.Measured), c.Measured.Run, false})
	}
}
