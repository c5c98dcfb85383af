package feed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/standings"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// news returns a function that sums up the project's verdict events since it was last called.
func news(s *Store) func() string {
	var cursor feed.Cursor
	return func() string {
		return strings.Join(Each(s.Feed(cursor, feed.Filter{Project: s.Scope.Project}), func(e *feed.Event) string {
			cursor = e.Cursor
			words := []string{string(e.Type), e.Run}
			switch {
			case e.Board != nil:
				words = words[:1]
				for _, r := range e.Board.Ranked {
					words = append(words, r.Implementation)
				}
			case e.Comparison != nil:
				words = append(words, e.Comparison.Workload.Name, e.Comparison.Resolution, e.Comparison.OpenedBy)
			default:
				words = append(words, e.Verdict)
			}
			return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
		}), "; ")
	}
}

func TestVerdictEventsOfJudgedRuns(t *testing.T) {
	s := NewStore(t)
	news := news(s)
	s.Add(SortSpec, Declare("quick"), Declare("heap"))
	open := Judged{Key: "h1", By: "heap", Points: Cases("1")}
	s.Add(open.Start(), open.Cases())
	assert.Empty(t, news(), "an unfinished run has no verdict")

	position := s.Add(Judged{Key: "q1", Points: Cases("2")}).Position
	assert.Equal(t, "point.judged q1 passed; run.judged q1 passed; standings.changed quick", news())
	assert.Equal(t, position, s.Feed(feed.Cursor{}, feed.Filter{})[0].Position)
	s.Add(open.Finish())
	assert.Equal(t, "point.judged h1 passed; run.judged h1 passed; standings.changed heap quick", news())
	s.Add(Declare("merge"), Judged{Key: "q1", Points: Cases("2")})
	assert.Empty(t, news(), "neither a newcomer nor a resend moves a board")
	s.Add(Retract("h1"))
	assert.Equal(t, "standings.changed quick", news())
	s.Add(Declare("quick", 99))
	assert.Equal(t, "standings.changed", news(), "the point is no longer claimed")
	s.Add(Judged{Key: "h2", By: "heap", Minute: 1, Points: Cases("F")}, Judged{Key: "m1", By: "merge", Points: Cases("3")})
	assert.Equal(t, "point.judged h2 failed; run.judged h2 failed; point.judged m1 passed; run.judged m1 passed; standings.changed merge", news(),
		"a batch moves a board once")

	assert.Len(t, s.Feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{"standings"}}), 5)
	assert.Len(t, s.Feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{feed.RunJudged}, Implementation: "heap", Spec: "sort"}), 2)
	assert.Empty(t, s.Feed(feed.Cursor{}, feed.Filter{Project: "other"}))
}

func TestAnEventHasTheTopOfALargeBoardAndWhoMoved(t *testing.T) {
	s := NewStore(t)
	s.Add(SortSpec)
	for i := 1; i <= 14; i++ {
		s.Add(Declare(fmt.Sprint("e", i)), Judged{Key: fmt.Sprint("r", i), By: fmt.Sprint("e", i), Points: []string{fmt.Sprint(i)}})
	}
	lastRanks := func() (now, before []int, inAll int) {
		all := s.Feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{feed.StandingsChanged}})
		e, rank := all[len(all)-1], func(r standings.Ranked) int { return r.Rank }
		return Each(e.Board.Ranked[9:], rank), Each(e.Previous[9:], rank), e.RankedInAll
	}
	s.Add(Judged{Key: "slower", By: "e12", Minute: 1, Points: []string{"99"}})
	now, before, inAll := lastRanks()
	assert.Equal(t, []int{10, 14}, now)
	assert.Equal(t, []int{10, 12}, before)
	assert.Equal(t, 14, inAll)
}

func TestVerdictEventsOfComparisons(t *testing.T) {
	rule := Projects(t)
	slowed := func(s *Store) (*Bench, func() string) {
		b, news := NewBench(s, 2, 0), news(s)
		b.Next(10, nil)
		require.Empty(s.T, news())
		b.Next(1, Costs{1: 2})
		require.Equal(s.T, "comparison.regressed r11 b1; comparison.opened r11 b1", news())
		b.Next(1, Costs{1: 2})
		require.Empty(s.T, news())
		return b, news
	}
	rule("a fix resolves a regression, once", func(t *testing.T, s *Store) {
		b, news := slowed(s)
		b.Next(3, nil)
		assert.Equal(t, "comparison.improved r13 b1; comparison.resolved r13 b1 fixed r11", news())
		e := s.Feed(feed.Cursor{}, feed.Filter{Project: s.Scope.Project, Pattern: "b?", Suite: "core"})[0]
		assert.InDelta(t, 1, e.Comparison.Effect, 0.1)
		assert.Equal(t, "reject", string(e.Comparison.Action))
	})
	rule("so does accepting it, at once", func(t *testing.T, s *Store) {
		b, news := slowed(s)
		s.Add(&events.ChangeAccepted{Selection: s.Choose("r11", "")})
		assert.Equal(t, "comparison.resolved r11 b1 accepted r11", news())
		b.Next(2, Costs{1: 2})
		assert.Empty(t, news())
	})
	rule("and retracting its runs", func(t *testing.T, s *Store) {
		b, news := slowed(s)
		s.Add(Retract("r11"), Retract("r12"))
		b.Next(1, nil)
		assert.Equal(t, "comparison.resolved r11 b1 withdrawn r11", news())
	})
	rule("an older revision that arrives late resolves nothing", func(t *testing.T, s *Store) {
		b, news := slowed(s)
		s.Add(Measured{Key: "late", Order: 9, Minute: 1}.With(b.Results(0, 2, nil)...))
		assert.Empty(t, news())
	})
	rule("a proposed change opens nothing, and local code causes nothing", func(t *testing.T, s *Store) {
		b, news := NewBench(s, 1, 0), news(s)
		b.Next(10, nil)
		proposal := events.Placement{Branch: "topic", Base: &events.Base{Revision: "rev-10-0"}}
		s.Add(Measured{Key: "pr", Order: 11, Placement: proposal}.With(Timed("b0", 2)), Measured{Key: "wip", Order: 10, Tree: events.Dirty}.With(Timed("b0", 2)))
		assert.Equal(t, "comparison.regressed pr b0", news())
	})
}

func TestVerdictEventsOutlastRebuildsAndMerges(t *testing.T) {
	s := NewStore(t)
	var stepwise []*feed.Event
	var cursor feed.Cursor
	for i := range 14 {
		s.Eventful(i, i+1)
		stepwise = append(stepwise, s.Feed(cursor, feed.Filter{})...)
		cursor = stepwise[len(stepwise)-1].Cursor
		if i == 7 {
			_, err := s.Rebuild(Background)
			require.NoError(t, err)
		}
	}
	require.Contains(t, s.JSON(stepwise), "comparison.resolved")
	verification, err := s.Verify(Background, ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	assert.True(t, verification.OK, verification.Mismatch)
	_, err = s.Rebuild(Background)
	require.NoError(t, err)
	assert.Equal(t, s.JSON(stepwise), s.JSON(s.Feed(feed.Cursor{}, feed.Filter{})))
	assert.Equal(t, s.JSON(stepwise[5:]), s.JSON(s.Feed(stepwise[4].Cursor, feed.Filter{})))

	other := NewStore(t)
	other.In(t, "earlier").Add(SortSpec)
	other.Merge(s)
	id := func(e *feed.Event) string { return e.ID }
	assert.Equal(t, Each(stepwise, id), Each(other.Feed(feed.Cursor{}, feed.Filter{}), id))
}
