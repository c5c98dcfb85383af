package ledger_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func TestEveryQueryAnswersAsItOnceDid(t *testing.T) {
	s := newStore(t)
	slow := judged{key: "slow", minute: 1, points: cases("2 ?", "3")}
	half := measured{key: "half", order: 2, shard: shard(1, 2)}
	var position uint64
	moments := map[ledger.AsOf]string{
		ledger.AtPosition(0): s.everything(), ledger.AtTime(today): s.everything(), ledger.AtTime(time.Time{}): s.everything(),
	}
	for _, batch := range [][]any{
		{sortSpec, declare("quick"), judged{key: "fast", points: cases("1")}},
		{slow.start()},
		{slow.cases(), measured{key: "whole", order: 1}.with(timed("a", 1), timed("b", 2))},
		{slow.finish(), half.with(timed("a", 3))},
		{measured{key: "half", order: 2, shard: shard(2, 2)}.with(timed("b", 4))},
		{half.with(timed("a", 5)), retract("slow"), retract("whole")},
		{declare("quick", 2), events.Event{Project: "other", Body: sortSpec}},
	} {
		before := s.everything()
		end := s.add(batch...).Position
		if end > position+1 {
			moments[ledger.AtPosition(position+1)], moments[ledger.AtPosition(end-1)] = before, before
		}
		moments[ledger.AtTime(s.now().Add(-1))] = before
		after := s.everything()
		moments[ledger.AtPosition(end)], moments[ledger.AtTime(s.now())], position = after, after, end
	}
	moments[ledger.AtPosition(math.MaxUint64)] = s.everything()
	moments[ledger.AtTime(today.AddDate(5000, 0, 0))] = s.everything()
	for moment, want := range moments {
		require.Equal(t, want, s.asOf(moment).everything(), "as of %v", moment)
	}
	_, err := s.Run(t.Context(), s.at(5).scope, "slow")
	assert.ErrorIs(t, err, ledger.ErrNotFound)
}

func TestParseAsOf(t *testing.T) {
	for text, want := range map[string]ledger.AsOf{
		"":                     {},
		"0":                    ledger.AtPosition(0),
		"2026":                 ledger.AtPosition(2026),
		"2026-03-01":           ledger.AtTime(today.Add(12*time.Hour - 1)),
		"2026-03-01T12:00:00Z": ledger.AtTime(today),
		"2026-03-01 12:00":     ledger.AtTime(today),
	} {
		got, err := ledger.ParseAsOf(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"-1", "yesterday", "2026-13-01"} {
		_, err := ledger.ParseAsOf(text)
		assert.ErrorContains(t, err, "is not a position", text)
	}
}

func TestLogFilterKeepsBatchesWhole(t *testing.T) {
	s := filled(t) // batches end at 6, 11, 16, 21, 26 and 31
	for filter, want := range map[ledger.LogFilter]string{
		{After: 6}:                               "7-31",
		{After: 10}:                              "7-31",
		{After: 31}:                              "0-0",
		{After: 99}:                              "0-0",
		{After: 11, AsOf: ledger.AtPosition(25)}: "12-21",
		{After: 21, AsOf: ledger.AtPosition(11)}: "0-0",
	} {
		var first, last uint64
		require.NoError(t, s.Log(t.Context(), filter, func(r *events.Record) error {
			last = r.Position
			if first == 0 {
				first = last
			}
			return nil
		}))
		assert.Equal(t, want, fmt.Sprint(first, "-", last), filter)
	}
}

func TestFindingRuns(t *testing.T) {
	s := newStore(t)
	_, err := s.Run(t.Context(), s.scope, events.LastRun)
	assert.ErrorIs(t, err, ledger.ErrNotFound)
	s.add(sortSpec, declare("quick"), judged{key: "ab", minute: 9}, judged{key: "abc1", machine: "m2"},
		measured{key: "abd", suite: "big%20suite"}.with(timed("a", 1)))
	s.in(t, "demo2").add(measured{key: "zz"}.with(timed("a", 1)))

	for ref, want := range map[string]string{"ab": "ab", "abc": "abc1", events.LastRun: "abd"} {
		assert.Equal(t, want, s.run(ref).Key)
	}
	for ref, want := range map[string]string{"a": "starts the run keys ab, abc1, abd", "zz": "no run", "": "no run", "ab\x00": "no run"} {
		_, err := s.Run(t.Context(), s.scope, ref)
		assert.ErrorContains(t, err, want)
	}
	for filter, want := range map[ledger.RunFilter][]string{
		{Limit: 2}:                               {"abd", "abc1"},
		{Spec: "sort"}:                           {"abc1", "ab"},
		{Implementation: "quick", Machine: "m1"}: {"ab"},
		{Suite: "big suite"}:                     {"abd"},
	} {
		assert.Equal(t, want, each(answer(s, s.Runs, filter), func(r ledger.RunSummary) string { return r.Key }), filter)
	}
	names, err := s.Projects(t.Context(), ledger.AsOf{})
	require.NoError(t, err)
	assert.Equal(t, []string{"demo", "demo2"}, names)
}
