package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
)

func (s *store) feed(from feed.Cursor, f feed.Filter) (all []*feed.Event) {
	s.t.Helper()
	require.NoError(s.t, s.Watch(background, ledger.WatchOptions{Filter: f, From: &from, NoFollow: true}, func(e *feed.Event) error {
		all = append(all, e)
		return nil
	}))
	return all
}

// news returns a function that sums up the project's verdict events since it was last called.
func (s *store) news() func() string {
	var cursor feed.Cursor
	return func() string {
		return strings.Join(each(s.feed(cursor, feed.Filter{Project: s.scope.Project}), func(e *feed.Event) string {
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
	s := newStore(t)
	news := s.news()
	s.add(sortSpec, declare("quick"), declare("heap"))
	open := judged{key: "h1", by: "heap", points: cases("1")}
	s.add(open.start(), open.cases())
	assert.Empty(t, news(), "an unfinished run has no verdict")

	position := s.add(judged{key: "q1", points: cases("2")}).Position
	assert.Equal(t, "point.judged q1 passed; run.judged q1 passed; standings.changed quick", news())
	assert.Equal(t, position, s.feed(feed.Cursor{}, feed.Filter{})[0].Position)
	s.add(open.finish())
	assert.Equal(t, "point.judged h1 passed; run.judged h1 passed; standings.changed heap quick", news())
	s.add(declare("merge"), judged{key: "q1", points: cases("2")})
	assert.Empty(t, news(), "neither a newcomer nor a resend moves a board")
	s.add(retract("h1"))
	assert.Equal(t, "standings.changed quick", news())
	s.add(declare("quick", 99))
	assert.Equal(t, "standings.changed", news(), "the point is no longer claimed")
	s.add(judged{key: "h2", by: "heap", minute: 1, points: cases("F")}, judged{key: "m1", by: "merge", points: cases("3")})
	assert.Equal(t, "point.judged h2 failed; run.judged h2 failed; point.judged m1 passed; run.judged m1 passed; standings.changed merge", news(),
		"a batch moves a board once")

	assert.Len(t, s.feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{"standings"}}), 5)
	assert.Len(t, s.feed(feed.Cursor{}, feed.Filter{Types: []feed.Type{feed.RunJudged}, Implementation: "heap", Spec: "sort"}), 2)
	assert.Empty(t, s.feed(feed.Cursor{}, feed.Filter{Project: "other"}))
}

func TestVerdictEventsOfComparisons(t *testing.T) {
	rule := projects(t)
	slowed := func(s *store) (*bench, func() string) {
		b, news := newBench(s, 2, 0), s.news()
		b.next(10, nil)
		require.Empty(s.t, news())
		b.next(1, costs{1: 2})
		require.Equal(s.t, "comparison.regressed r11 b1; comparison.opened r11 b1", news())
		b.next(1, costs{1: 2})
		require.Empty(s.t, news())
		return b, news
	}
	rule("a fix resolves a regression, once", func(t *testing.T, s *store) {
		b, news := slowed(s)
		b.next(3, nil)
		assert.Equal(t, "comparison.improved r13 b1; comparison.resolved r13 b1 fixed r11", news())
		e := s.feed(feed.Cursor{}, feed.Filter{Project: s.scope.Project, Pattern: "b?", Suite: "core"})[0]
		assert.InDelta(t, 1, e.Comparison.Effect, 0.1)
		assert.Equal(t, "reject", string(e.Comparison.Action))
	})
	rule("so does accepting it, at once", func(t *testing.T, s *store) {
		b, news := slowed(s)
		s.add(&events.ChangeAccepted{Selection: s.choose("r11", "")})
		assert.Equal(t, "comparison.resolved r11 b1 accepted r11", news())
		b.next(2, costs{1: 2})
		assert.Empty(t, news())
	})
	rule("and retracting its runs", func(t *testing.T, s *store) {
		b, news := slowed(s)
		s.add(retract("r11"), retract("r12"))
		b.next(1, nil)
		assert.Equal(t, "comparison.resolved r11 b1 withdrawn r11", news())
	})
	rule("an older revision that arrives late resolves nothing", func(t *testing.T, s *store) {
		b, news := slowed(s)
		s.add(measured{key: "late", order: 9, minute: 1}.with(b.results(0, 2, nil)...))
		assert.Empty(t, news())
	})
	rule("a proposed change opens nothing, and local code causes nothing", func(t *testing.T, s *store) {
		b, news := newBench(s, 1, 0), s.news()
		b.next(10, nil)
		proposal := events.Placement{Branch: "topic", Base: &events.Base{Revision: "rev-10-0"}}
		s.add(measured{key: "pr", order: 11, placement: proposal}.with(timed("b0", 2)), measured{key: "wip", order: 10, tree: events.Dirty}.with(timed("b0", 2)))
		assert.Equal(t, "comparison.regressed pr b0", news())
	})
}

// eventful fills a store with causes of every kind.
func (s *store) eventful(from, to int) {
	s.add(sortSpec, declare("quick"))
	for i := from; i < to; i++ {
		s.add(judged{key: fmt.Sprint("j", i), minute: i, points: cases(fmt.Sprint(1 + i%3))},
			measured{key: fmt.Sprint("m", i), order: i + 1}.with(timed("w", float64(1+i/6%2))))
	}
}

func TestVerdictEventsOutlastRebuildsAndMerges(t *testing.T) {
	s := newStore(t)
	var stepwise []*feed.Event
	var cursor feed.Cursor
	for i := range 14 {
		s.eventful(i, i+1)
		stepwise = append(stepwise, s.feed(cursor, feed.Filter{})...)
		cursor = stepwise[len(stepwise)-1].Cursor
		if i == 7 {
			_, err := s.Rebuild(background)
			require.NoError(t, err)
		}
	}
	require.Contains(t, s.json(stepwise), "comparison.resolved")
	verification, err := s.Verify(background, ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	assert.True(t, verification.OK, verification.Mismatch)
	_, err = s.Rebuild(background)
	require.NoError(t, err)
	assert.Equal(t, s.json(stepwise), s.json(s.feed(feed.Cursor{}, feed.Filter{})))
	assert.Equal(t, s.json(stepwise[5:]), s.json(s.feed(stepwise[4].Cursor, feed.Filter{})))

	other := newStore(t)
	other.in(t, "earlier").add(sortSpec)
	other.merge(s)
	id := func(e *feed.Event) string { return e.ID }
	assert.Equal(t, each(stepwise, id), each(other.feed(feed.Cursor{}, feed.Filter{}), id))
}

func TestWatchFollowsAndASlowSubscriberHoldsNobodyUp(t *testing.T) {
	s := newStore(t)
	s.eventful(0, 1)
	ctx, cancel := context.WithCancel(t.Context())
	stuck, ended := make(chan struct{}), make(chan error, 2)
	go func() {
		ended <- s.Watch(ctx, ledger.WatchOptions{From: &feed.Cursor{}}, func(*feed.Event) error {
			close(stuck)
			<-ctx.Done()
			return ctx.Err()
		})
	}()
	<-stuck
	started, got := make(chan feed.Cursor, 100), make(chan string, 100)
	go func() {
		o := ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{feed.RunJudged}}, Reached: func(c feed.Cursor) error {
			started <- c
			return nil
		}}
		ended <- s.Watch(ctx, o, func(e *feed.Event) error {
			got <- e.Run
			return nil
		})
	}()
	<-started
	s.eventful(1, 2)
	assert.Equal(t, "j1", <-got, "it starts at the present")
	_, err := s.Rebuild(background)
	require.NoError(t, err)
	s.eventful(2, 3)
	assert.Equal(t, "j2", <-got)
	require.NoError(t, s.Close())
	require.ErrorIs(t, <-ended, ledger.ErrClosed)
	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)
}

func TestWatchRefusesWhatItCannotMean(t *testing.T) {
	s := newStore(t)
	never := func(*feed.Event) error { return errors.New("delivered") }
	require.ErrorIs(t, s.Watch(background, ledger.WatchOptions{From: &feed.Cursor{Position: 7, Index: 1}}, never), ledger.ErrNotFound)
	assert.ErrorContains(t, s.Watch(background, ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{"run.judge"}}}, never), "is not a type")
}
