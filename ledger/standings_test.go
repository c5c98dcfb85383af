package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

// places writes a board as "1 a, 2 b, c failed".
func places(b standings.Board) string {
	return strings.Join(append(
		each(b.Ranked, func(r standings.Ranked) string { return fmt.Sprint(r.Rank, " ", r.Implementation) }),
		each(b.Unranked, func(u standings.Unranked) string { return fmt.Sprint(u.Implementation, " ", u.State) })...), ", ")
}

func (s *store) places() []string { return each(s.boards(), places) }

func (s *store) current() []string {
	return each(s.verdicts(), func(c standings.Current) string {
		return fmt.Sprint(c.Point, " ", c.Machine, " ", c.Verdict, " ", c.Run)
	})
}

func TestCurrentVerdict(t *testing.T) {
	rule := projects(t, sortSpec, declare("quick"))
	rule("comes from the newest run that has the point, on that machine", func(t *testing.T, s *store) {
		s.add(judged{key: "old", points: cases("1", "1")})
		old := s.json(s.run("old"))
		s.add(judged{key: "new", minute: 1, points: cases("F")}, judged{key: "far", minute: 2, machine: "m2", points: cases("1")})
		assert.Equal(t, []string{"N1-L1 m1 failed new", "N1-L1 m2 passed far", "N2-L1 m1 passed old"}, s.current())
		assert.Equal(t, old, s.json(s.run("old")), "a replaced run stays as it was")
	})
	rule("newest is by start, not by arrival", func(t *testing.T, s *store) {
		s.add(judged{key: "new", minute: 1, points: cases("1")})
		s.add(judged{key: "late", points: cases("F")})
		assert.Equal(t, []string{"N1-L1 m1 passed new"}, s.current())
	})
	rule("equal starts go by the position of the start, not of the finish", func(t *testing.T, s *store) {
		first := judged{key: "z", points: cases("F")}
		s.add(first.start(), judged{key: "a", points: cases("1")}, first.cases(), first.finish())
		assert.Equal(t, []string{"N1-L1 m1 passed a"}, s.current())
	})
	rule("a newer run below the minimal sample leaves it, and is listed apart", func(t *testing.T, s *store) {
		s.add(judged{key: "full", points: cases("1")}, judged{key: "thin", minute: 1, bar: bar(5, 5), points: cases("F F F")})
		assert.Equal(t, []string{"N1-L1 m1 passed full"}, s.current())
		assert.Equal(t, []string{"1 quick, quick measured"}, s.places())
		assert.Equal(t, standings.Unranked{Implementation: "quick", State: "measured", Reason: "3 of 5 seeds", Run: "thin"}, s.boards()[0].Unranked[0])
		s.add(judged{key: "later", minute: 2, points: cases("1")})
		assert.Equal(t, []string{"1 quick"}, s.places())
	})
	rule("a replay is shown but never current", func(t *testing.T, s *store) {
		s.add(judged{key: "fair", points: cases("F")}, judged{key: "picked", minute: 1, replay: true, points: cases("1", "1")})
		assert.Equal(t, events.Passed, s.run("picked").Verdict)
		assert.Equal(t, []string{"N1-L1 m1 failed fair"}, s.current())
		assert.False(t, s.coverage()[0].Points[0].Confirmed)
	})
	rule("a retraction brings back the run before", func(t *testing.T, s *store) {
		s.add(judged{key: "r1", points: cases("1")}, judged{key: "r2", minute: 1, points: cases("F")}, retract("r2"))
		assert.Equal(t, []string{"N1-L1 m1 passed r1"}, s.current())
		assert.Equal(t, "the fan was broken", s.run("r2").Retraction.Reason)
		s.add(retract("r1"))
		assert.Empty(t, s.current())
		assert.Equal(t, []string{"quick not-run"}, s.places())
		assert.Len(t, s.runs(), 2)
	})
	rule("a run retracted before its finish never counts", func(t *testing.T, s *store) {
		run := judged{key: "r2", minute: 1, points: cases("F")}
		s.add(judged{key: "r1", points: cases("1")}, run.start(), retract("r2"))
		s.add(run.cases(), run.finish())
		assert.Equal(t, []string{"N1-L1 m1 passed r1"}, s.current())
	})
}

func TestStandings(t *testing.T) {
	rule := projects(t, sortSpec, declare("a"), declare("b"), declare("c"))
	enter := func(s *store, like judged, samples ...string) {
		for i, sample := range samples {
			like.by, like.points = string(rune('a'+i)), cases(sample)
			like.key = fmt.Sprint(like.by, like.minute, like.category)
			s.add(like)
		}
	}
	for _, c := range []struct {
		name    string
		like    judged
		samples []string
		want    string
	}{
		{"the lower median of the passed cases wins", judged{bar: bar(3, 2)}, cases("1 5 5", "4 4 99", "2 F 4"), "1 c, 2 b, 3 a"},
		{"equal scores share a rank", judged{}, cases("2", "3", "1 3"), "1 a, 1 c, 3 b"},
		{"only a pass with no lost case is ranked", judged{bar: bar(2, 1)}, cases("1 L", "L L", "9 F"), "1 c, b failed, a lost-cases"},
		{"a small sample is measured, and no run is no failure", judged{bar: bar(2, 1)}, cases("1", "2 2"), "1 b, a measured, c not-run"},
		{"offline runs rank by throughput", judged{category: events.Offline}, cases("1x10", "5x100", "2x10"), "1 b, 2 a, 3 c"},
		{"equal throughputs tie however they are split", judged{category: events.Offline}, cases("5x4", "1x1 2x1 2x2", "3x2 2x2"), "1 a, 1 b, 1 c"},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			enter(s, c.like, c.samples...)
			assert.Equal(t, []string{c.want}, s.places())
		})
	}
	rule("a best-ever time counts for nothing", func(t *testing.T, s *store) {
		enter(s, judged{}, "1", "1", "1")
		enter(s, judged{minute: 1, bar: bar(2, 1)}, "F F", "1 L", "7 7")
		assert.Equal(t, []string{"1 c, a failed, b lost-cases"}, s.places())
		assert.Equal(t, 7.0, s.boards()[0].Ranked[0].Seconds)
		assert.Equal(t, []standings.State{"failed", "lost-cases", "ranked"}, each(s.verdicts(), func(c standings.Current) standings.State { return c.State }))
	})
	rule("neighbours that cannot be told apart are marked, and keep their ranks", func(t *testing.T, s *store) {
		enter(s, judged{}, "1 2 4", "2 3 4", "8 9 10")
		assert.Equal(t, []string{"1 a, 2 b, 3 c"}, s.places())
		assert.Equal(t, [][]string{{"b"}, {"a"}, nil}, each(s.boards()[0].Ranked, func(r standings.Ranked) []string { return r.Indistinguishable }))
	})
	rule("categories are kept apart", func(t *testing.T, s *store) {
		enter(s, judged{}, "1", "2", "3")
		enter(s, judged{minute: 1, category: events.Latency}, "F", "2")
		assert.Equal(t, []string{"1 a, 2 b, 3 c", "1 b, a failed, c not-run"}, s.places())
		assert.Equal(t, events.Latency, s.boards()[1].Category)
	})
	rule("a board says when bundles differ", func(t *testing.T, s *store) {
		enter(s, judged{}, "1", "2")
		assert.False(t, s.boards()[0].MixedBundles)
		enter(s, judged{minute: 1, bundle: "b2"}, "1")
		assert.True(t, s.boards()[0].MixedBundles)
		assert.Equal(t, []string{"b1", "b2"}, s.boards()[0].Bundles)
	})
	rule("filters pick boards, which are in order of size", func(t *testing.T, s *store) {
		points := make([]string, 10)
		points[1], points[9] = "1", "1"
		s.add(judged{key: "r1", by: "a", points: points}, judged{key: "r2", by: "b", machine: "m2", points: points[:2]})
		for filter, want := range map[ledger.SpecFilter][]string{
			{}:                              {"N2-L1 m1", "N2-L1 m2", "N10-L1 m1"},
			{Spec: "sort", Machine: "m1"}:   {"N2-L1 m1", "N10-L1 m1"},
			{Spec: spec, Point: "N2-L1"}:    {"N2-L1 m1", "N2-L1 m2"},
			{Point: "N2-L1", Machine: "m2"}: {"N2-L1 m2"},
			{Point: "N3-L1"}:                {"N3-L1 m1", "N3-L1 m2"},
			{Machine: "m"}:                  nil,
		} {
			assert.Equal(t, want, each(answer(s, s.Standings, filter), func(b standings.Board) string { return b.Point + " " + b.Machine }), filter)
		}
		_, err := s.Standings(t.Context(), s.scope, ledger.SpecFilter{Spec: "sor"})
		assert.ErrorIs(t, err, ledger.ErrNotFound)
		_, err = s.Standings(t.Context(), s.scope, ledger.SpecFilter{Point: "L1-N2"})
		assert.ErrorContains(t, err, "names look like N1-L1")
	})
}

func TestCoverage(t *testing.T) {
	rule := projects(t, sortSpec, declare("all"), judged{key: "sweep", by: "all", points: cases("1", "1", "1", "1", "1", "1")})
	covered := func(s *store, is func(standings.CoveredPoint) bool) (sizes []int) {
		for i, p := range s.coverage()[1].Points {
			if is(p) {
				sizes = append(sizes, i+1)
			}
		}
		return sizes
	}
	claimed := func(p standings.CoveredPoint) bool { return p.Claimed }
	confirmed := func(p standings.CoveredPoint) bool { return p.Confirmed }
	for _, c := range []struct {
		name, coverage string
		want           []int
	}{
		{"no coverage claims everything", ``, []int{1, 2, 3, 4, 5, 6}},
		{"an empty list claims nothing", `,"coverage":[]`, nil},
		{"an interval includes both ends", `,"coverage":[{"N":{"min":2,"max":4}}]`, []int{2, 3, 4}},
		{"an interval may end at zero", `,"coverage":[{"N":{"max":0}}]`, nil},
		{"a set", `,"coverage":[{"N":{"in":[1,5]}}]`, []int{1, 5}},
		{"an empty set", `,"coverage":[{"N":{"in":[]}}]`, nil},
		{"powers of two", `,"coverage":[{"N":{"is":"power-of-two"}}]`, []int{1, 2, 4}},
		{"even", `,"coverage":[{"N":{"is":"even"}}]`, []int{2, 4, 6}},
		{"odd", `,"coverage":[{"N":{"is":"odd"}}]`, []int{1, 3, 5}},
		{"divisible", `,"coverage":[{"N":{"divisible_by":3}}]`, []int{3, 6}},
		{"a parameter that is not named is free", `,"coverage":[{"L":{"max":1}}]`, []int{1, 2, 3, 4, 5, 6}},
		{"every constraint of some block must hold", `,"coverage":[{"N":{"min":3,"is":"even"}},{"N":{"max":2},"L":{"min":2}},{"N":{"in":[1]}}]`, []int{1, 4, 6}},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			s.addJSON(`{"type":"implementation.declared","spec":"sort@1.0.0","implementation":"quick"` + c.coverage + `}`)
			assert.Equal(t, c.want, covered(s, claimed))
			assert.Empty(t, covered(s, confirmed), "a claim is only a promise")
		})
	}
	rule("a claim names the signature's parameters", func(_ *testing.T, s *store) {
		s.refuses("not a free parameter", &events.ImplementationDeclared{Spec: spec, Implementation: "quick", Coverage: &events.Coverage{{"M": {Min: "1"}}}})
	})
	rule("an unclaimed point is never measured, and is no failure", func(t *testing.T, s *store) {
		s.add(declare("quick", 1))
		s.refuses("point N2-L1, which is not claimed", judged{key: "r", points: cases("1", "1")})
		assert.Equal(t, []string{"1 all, quick not-run", "1 all, quick not-claimed"}, s.places()[:2])
	})
	rule("a point that is no longer claimed leaves the standings, and its runs stay", func(t *testing.T, s *store) {
		s.add(declare("quick"), judged{key: "r", points: cases("0.5")}, declare("quick", 2))
		assert.Equal(t, "1 all, quick not-claimed", s.places()[0])
		assert.Empty(t, covered(s, confirmed))
		assert.Equal(t, events.Passed, s.run("r").Verdict)
		s.add(declare("quick", 1))
		assert.Equal(t, "1 quick, 2 all", s.places()[0])
	})
	rule("the newest declaration is by its own time", func(t *testing.T, s *store) {
		s.add(events.Event{Time: minute(1), Body: declare("quick", 1)})
		s.add(events.Event{Time: minute(5), Body: declare("quick", 1)})
		s.add(events.Event{Time: minute(3), Body: declare("quick", 2)})
		assert.Equal(t, []int{1}, covered(s, claimed))
		s.add(events.Event{Time: minute(5), Body: declare("quick", 3)})
		assert.Equal(t, []int{3}, covered(s, claimed))
	})
	rule("any passed run confirms, with the current verdict beside it", func(t *testing.T, s *store) {
		s.add(declare("quick"), judged{key: "r1", bar: bar(2, 1), points: cases("1 L", "1", "F F")},
			judged{key: "r2", minute: 1, points: cases("F")}, judged{key: "r3", points: cases("", "", "", "1")})
		assert.Equal(t, []int{1, 4}, covered(s, confirmed))
		first := s.coverage()[1].Points[0]
		require.Len(t, first.Current, 1)
		assert.Equal(t, "r1", first.ConfirmedBy)
		assert.Equal(t, events.Failed, first.Current[0].Verdict)
		s.add(retract("r3"))
		assert.Equal(t, []int{1}, covered(s, confirmed))
	})
}
