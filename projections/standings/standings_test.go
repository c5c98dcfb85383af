package standings_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// places writes a board as "1 a, 2 b, c failed".
func placesOn(b standings.Board) string {
	return strings.Join(append(
		Each(b.Ranked, func(r standings.Ranked) string { return fmt.Sprint(r.Rank, " ", r.Implementation) }),
		Each(b.Unranked, func(u standings.Unranked) string { return fmt.Sprint(u.Implementation, " ", u.State) })...), ", ")
}

func places(s *Store) []string { return Each(s.Boards(), placesOn) }

func current(s *Store) []string {
	return Each(s.MustVerdicts(), func(c standings.Current) string {
		return fmt.Sprint(c.Point, " ", c.Machine, " ", c.Verdict, " ", c.Run)
	})
}

func TestCurrentVerdict(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("quick"))
	rule("comes from the newest run that has the point, on that machine", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "old", Points: Cases("1", "1")})
		old := s.JSON(s.MustRun("old"))
		s.Add(Judged{Key: "new", Minute: 1, Points: Cases("F")}, Judged{Key: "far", Minute: 2, Machine: "m2", Points: Cases("1")})
		assert.Equal(t, []string{"N1-L1 m1 failed new", "N1-L1 m2 passed far", "N2-L1 m1 passed old"}, current(s))
		assert.Equal(t, old, s.JSON(s.MustRun("old")), "a replaced run stays as it was")
	})
	rule("newest is by start, not by arrival", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "new", Minute: 1, Points: Cases("1")})
		s.Add(Judged{Key: "late", Points: Cases("F")})
		assert.Equal(t, []string{"N1-L1 m1 passed new"}, current(s))
	})
	rule("equal starts go by the position of the start, not of the finish", func(t *testing.T, s *Store) {
		first := Judged{Key: "z", Points: Cases("F")}
		s.Add(first.Start(), Judged{Key: "a", Points: Cases("1")}, first.Cases(), first.Finish())
		assert.Equal(t, []string{"N1-L1 m1 passed a"}, current(s))
	})
	rule("a newer run below the minimal sample leaves it, and is listed apart", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "full", Points: Cases("1")}, Judged{Key: "thin", Minute: 1, Bar: Bar(5, 5), Points: Cases("F F F")})
		assert.Equal(t, []string{"N1-L1 m1 passed full"}, current(s))
		assert.Equal(t, []string{"1 quick, quick measured"}, places(s))
		assert.Equal(t, standings.Unranked{Implementation: "quick", State: "measured", Reason: "3 of 5 seeds", Run: "thin"}, s.Boards()[0].Unranked[0])
		s.Add(Judged{Key: "later", Minute: 2, Points: Cases("1")})
		assert.Equal(t, []string{"1 quick"}, places(s))
	})
	rule("a replay is shown but never current", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "fair", Points: Cases("F")}, Judged{Key: "picked", Minute: 1, Replay: true, Points: Cases("1", "1")})
		assert.Equal(t, events.Passed, s.MustRun("picked").Verdict)
		assert.Equal(t, []string{"N1-L1 m1 failed fair"}, current(s))
		assert.False(t, s.MustCoverage()[0].Points[0].Confirmed)
	})
	rule("a retraction brings back the run before", func(t *testing.T, s *Store) {
		s.Add(Judged{Key: "r1", Points: Cases("1")}, Judged{Key: "r2", Minute: 1, Points: Cases("F")}, Retract("r2"))
		assert.Equal(t, []string{"N1-L1 m1 passed r1"}, current(s))
		assert.Equal(t, "the fan was broken", s.MustRun("r2").Retraction.Reason)
		s.Add(Retract("r1"))
		assert.Empty(t, current(s))
		assert.Equal(t, []string{"quick not-run"}, places(s))
		assert.Len(t, s.MustRuns(), 2)
	})
	rule("a run retracted before its finish never counts", func(t *testing.T, s *Store) {
		run := Judged{Key: "r2", Minute: 1, Points: Cases("F")}
		s.Add(Judged{Key: "r1", Points: Cases("1")}, run.Start(), Retract("r2"))
		s.Add(run.Cases(), run.Finish())
		assert.Equal(t, []string{"N1-L1 m1 passed r1"}, current(s))
	})
}

func TestRetractedRunsAreAsIfTheyHadNeverCome(t *testing.T) {
	store, rng := NewStore(t), rand.New(rand.NewPCG(1, 2))
	project := func(name ...any) *Store {
		s := store.In(t, fmt.Sprint(name...))
		s.Add(SortSpec, Declare("quick"))
		return s
	}
	shown := func(s *Store) []string {
		all := current(s)
		for _, p := range s.MustCoverage()[0].Points {
			if p.Confirmed {
				all = append(all, p.Name+" confirmed by "+p.ConfirmedBy)
			}
		}
		for _, b := range s.Boards() {
			b.Unranked = slices.DeleteFunc(b.Unranked, func(u standings.Unranked) bool { return u.Run == "" })
			if len(b.Ranked)+len(b.Unranked) > 0 { // a board outlasts its runs
				all = append(all, fmt.Sprint(b.Ranked, b.Unranked))
			}
		}
		return all
	}
	for trial := range 8 {
		s, all, retractions := project("trial-", trial), make([]Judged, 8), map[int]uint64{}
		for i := range all {
			cases := []string{"1 1", "2 2", "F F", "1"} // the last is below the minimal sample
			all[i] = Judged{Key: fmt.Sprint("r", i), Minute: rng.IntN(5), Bar: Bar(2, 2), Points: Cases(cases[rng.IntN(4)], cases[rng.IntN(4)])}
			s.Add(all[i])
		}
		for step := range 10 {
			i := rng.IntN(len(all))
			if position := retractions[i]; position != 0 {
				s.Add(s.Revoke(position))
				delete(retractions, i)
			} else {
				retractions[i] = s.Add(Retract(all[i].Key)).Position
			}
			without := project("without-", trial, "-", step)
			var kept []any
			for i, run := range all {
				if retractions[i] == 0 {
					kept = append(kept, run)
				}
			}
			without.Add(kept...)
			require.Equal(t, shown(without), shown(s), "trial %d, step %d", trial, step)
		}
	}
	store.MustVerify()
}

func TestStandings(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("a"), Declare("b"), Declare("c"))
	enter := func(s *Store, like Judged, samples ...string) {
		for i, sample := range samples {
			like.By, like.Points = string(rune('a'+i)), Cases(sample)
			like.Key = fmt.Sprint(like.By, like.Minute, like.Category)
			s.Add(like)
		}
	}
	for _, c := range []struct {
		name    string
		like    Judged
		samples []string
		want    string
	}{
		{"the lower median wins", Judged{Bar: Bar(3, 2)}, Cases("1 5 5", "4 4 99", "2 F 3"), "1 c, 2 b, 3 a"},
		{"a failed case counts as the slowest", Judged{Bar: Bar(3, 2)}, Cases("1 4 9", "1 5 F", "F 1 4"), "1 a, 1 c, 3 b"},
		{"a median that needs a failed case's time ranks last", Judged{Bar: Bar(2, 1)}, Cases("1 F", "8 9", "F 2"), "1 b, 2 a, 3 c"},
		{"and so does a throughput", Judged{Bar: Bar(3, 2), Category: events.Offline}, Cases("1 1 F", "1 1 50", "9 9 90"), "1 b, 2 c, 3 a"},
		{"a time that no clock can measure is not ranked", Judged{}, Cases("1e-9", "1e-8", "1 1 1e-12"), "1 b, a measured, c measured"},
		{"equal scores share a rank", Judged{}, Cases("2", "3", "1 3"), "1 a, 1 c, 3 b"},
		{"only a pass with no lost case is ranked", Judged{Bar: Bar(2, 1)}, Cases("1 L", "L L", "9 F"), "1 c, b failed, a lost-cases"},
		{"a small sample is measured, and no run is no failure", Judged{Bar: Bar(2, 1)}, Cases("1", "2 2"), "1 b, a measured, c not-run"},
		{"offline runs rank by throughput", Judged{Category: events.Offline}, Cases("1x10", "5x100", "2x10"), "1 b, 2 a, 3 c"},
		{"equal throughputs tie however they are split", Judged{Category: events.Offline}, Cases("5x4", "1x1 2x1 2x2", "3x2 2x2"), "1 a, 1 b, 1 c"},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			enter(s, c.like, c.samples...)
			assert.Equal(t, []string{c.want}, places(s))
		})
	}
	rule("a best-ever time counts for nothing", func(t *testing.T, s *Store) {
		enter(s, Judged{}, "1", "1", "1")
		enter(s, Judged{Minute: 1, Bar: Bar(2, 1)}, "F F", "1 L", "7 7")
		assert.Equal(t, []string{"1 c, a failed, b lost-cases"}, places(s))
		assert.Equal(t, 7.0, s.Boards()[0].Ranked[0].Seconds)
		assert.Equal(t, []standings.State{"failed", "lost-cases", "ranked"}, Each(s.MustVerdicts(), func(c standings.Current) standings.State { return c.State }))
	})
	rule("neighbours that cannot be told apart are marked, and keep their ranks", func(t *testing.T, s *Store) {
		enter(s, Judged{}, "1 2 4", "2 3 4", "8 9 10")
		assert.Equal(t, []string{"1 a, 2 b, 3 c"}, places(s))
		assert.Equal(t, [][]string{{"b"}, {"a"}, nil}, Each(s.Boards()[0].Ranked, func(r standings.Ranked) []string { return r.Indistinguishable }))
	})
	rule("categories are kept apart", func(t *testing.T, s *Store) {
		enter(s, Judged{}, "1", "2", "3")
		enter(s, Judged{Minute: 1, Category: events.Latency}, "F", "2")
		assert.Equal(t, []string{"1 a, 2 b, 3 c", "1 b, a failed, c not-run"}, places(s))
		assert.Equal(t, events.Latency, s.Boards()[1].Category)
	})
	rule("timings are kept apart", func(t *testing.T, s *Store) {
		enter(s, Judged{}, "2", "3", "4")
		other := Judged{Key: "other", By: "c", Minute: 1, Points: Cases("1")}
		s.Add(Edit(other.Start(), func(e *events.RunStarted) { e.Timing = "1s" }), other.Cases(), other.Finish())
		assert.Equal(t, []string{"1 a, 2 b, 3 c", "1 c, a not-run, b not-run"}, places(s))
		assert.Equal(t, "1s", s.Boards()[1].Timing)
	})
	rule("a foul fails a point under any bar, and is the reason", func(t *testing.T, s *Store) {
		run := Judged{Key: "r", By: "a", Bar: Bar(3, 1), Points: Cases("1 1 ?")}
		s.Add(run.Start(), run.Cases(), Edit(Outcome("r", 1, 2, "F"), func(c *events.CaseFinished) { c.Foul, c.Note = true, "load took 1 s" }), run.Finish())
		assert.Equal(t, standings.Unranked{Implementation: "a", State: "failed", Reason: "seed 2: load took 1 s", Run: "r"}, s.Boards()[0].Unranked[0])
		assert.Equal(t, events.Failed, s.MustRun("r").Verdict)
	})
	rule("a rank is marked while newer code has a run that counts", func(t *testing.T, s *Store) {
		older := func() []bool { return Each(s.Boards(), func(b standings.Board) bool { return b.Ranked[0].OlderCode }) }
		s.Add(Judged{Key: "both", By: "a", Minute: 1, Points: Cases("1", "1")}, Judged{Key: "bisect", By: "a", Minute: 3, Replay: true, Points: Cases("1")})
		assert.Equal(t, []bool{false, false}, older())
		s.Add(Judged{Key: "new", By: "a", Minute: 2, Points: Cases("1")}, Judged{Key: "late", By: "a", Points: Cases("1")})
		assert.Equal(t, []bool{false, true}, older())
		s.Add(Retract("new"))
		assert.Equal(t, []bool{false, false}, older())
	})
	rule("a board says when bundles differ", func(t *testing.T, s *Store) {
		enter(s, Judged{}, "1", "2")
		assert.False(t, s.Boards()[0].MixedBundles)
		enter(s, Judged{Minute: 1, Bundle: "b2"}, "1")
		assert.True(t, s.Boards()[0].MixedBundles)
		assert.Equal(t, []string{"b1", "b2"}, s.Boards()[0].Bundles)
	})
	rule("filters pick boards, which are in order of size", func(t *testing.T, s *Store) {
		points := make([]string, 10)
		points[1], points[9] = "1", "1"
		s.Add(Judged{Key: "r1", By: "a", Points: points}, Judged{Key: "r2", By: "b", Machine: "m2", Points: points[:2]})
		for filter, want := range map[ledger.SpecFilter][]string{
			{}:                              {"N2-L1 m1", "N2-L1 m2", "N10-L1 m1"},
			{Spec: "sort", Machine: "m1"}:   {"N2-L1 m1", "N10-L1 m1"},
			{Spec: Spec, Point: "N2-L1"}:    {"N2-L1 m1", "N2-L1 m2"},
			{Point: "N2-L1", Machine: "m2"}: {"N2-L1 m2"},
			{Point: "N3-L1"}:                {"N3-L1 m1", "N3-L1 m2"},
			{Machine: "m"}:                  nil,
		} {
			assert.Equal(t, want, Each(Answer(s, s.Standings, filter), func(b standings.Board) string { return b.Point + " " + b.Machine }), filter)
		}
		_, err := s.Standings(t.Context(), s.Scope, ledger.SpecFilter{Spec: "sor"})
		assert.ErrorIs(t, err, ledger.ErrNotFound)
		_, err = s.Standings(t.Context(), s.Scope, ledger.SpecFilter{Point: "L1-N2"})
		assert.ErrorContains(t, err, "names look like N1-L1")
	})
}

func TestCoverage(t *testing.T) {
	rule := Projects(t, SortSpec, Declare("all"), Judged{Key: "sweep", By: "all", Points: Cases("1", "1", "1", "1", "1", "1")})
	covered := func(s *Store, is func(standings.CoveredPoint) bool) (sizes []int) {
		for i, p := range s.MustCoverage()[1].Points {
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
		rule(c.name, func(t *testing.T, s *Store) {
			s.AddJSON(`{"type":"implementation.declared","spec":"sort@1.0.0","implementation":"quick"` + c.coverage + `}`)
			assert.Equal(t, c.want, covered(s, claimed))
			assert.Empty(t, covered(s, confirmed), "a claim is only a promise")
		})
	}
	rule("a claim names the signature's parameters", func(_ *testing.T, s *Store) {
		s.Refuses("not a free parameter", &events.ImplementationDeclared{Spec: Spec, Implementation: "quick", Coverage: &events.Coverage{{"M": {Min: "1"}}}})
	})
	rule("an unclaimed point is never measured, and is no failure", func(t *testing.T, s *Store) {
		s.Add(Declare("quick", 1))
		s.Refuses("point N2-L1, which is not claimed", Judged{Key: "r", Points: Cases("1", "1")})
		assert.Equal(t, []string{"1 all, quick not-run", "1 all, quick not-claimed"}, places(s)[:2])
	})
	rule("a point that is no longer claimed leaves the standings, and its runs stay", func(t *testing.T, s *Store) {
		s.Add(Declare("quick"), Judged{Key: "r", Points: Cases("0.5")}, Declare("quick", 2))
		assert.Equal(t, "1 all, quick not-claimed", places(s)[0])
		assert.Empty(t, covered(s, confirmed))
		assert.Equal(t, events.Passed, s.MustRun("r").Verdict)
		s.Add(Declare("quick", 1))
		assert.Equal(t, "1 quick, 2 all", places(s)[0])
	})
	rule("the newest declaration is by its own time", func(t *testing.T, s *Store) {
		s.Add(events.Event{Time: Minute(1), Body: Declare("quick", 1)})
		s.Add(events.Event{Time: Minute(5), Body: Declare("quick", 1)})
		s.Add(events.Event{Time: Minute(3), Body: Declare("quick", 2)})
		assert.Equal(t, []int{1}, covered(s, claimed))
		s.Add(events.Event{Time: Minute(5), Body: Declare("quick", 3)})
		assert.Equal(t, []int{3}, covered(s, claimed))
	})
	rule("any passed run confirms, with the current verdict beside it", func(t *testing.T, s *Store) {
		s.Add(Declare("quick"), Judged{Key: "r1", Bar: Bar(2, 1), Points: Cases("1 L", "1", "F F")},
			Judged{Key: "r2", Minute: 1, Points: Cases("F")}, Judged{Key: "r3", Points: Cases("", "", "", "1")})
		assert.Equal(t, []int{1, 4}, covered(s, confirmed))
		first := s.MustCoverage()[1].Points[0]
		require.Len(t, first.Current, 1)
		assert.Equal(t, "r1", first.ConfirmedBy)
		assert.Equal(t, events.Failed, first.Current[0].Verdict)
		s.Add(Retract("r3"))
		assert.Equal(t, []int{1}, covered(s, confirmed))
	})
}
