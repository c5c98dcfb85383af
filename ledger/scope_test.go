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
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestEveryQueryAnswersAsItOnceDid(t *testing.T) {
	s := NewStore(t)
	slow := Judged{Key: "slow", Minute: 1, Points: Cases("2 ?", "3")}
	half := Measured{Key: "half", Order: 2, Shard: Shard(1, 2)}
	var position uint64
	moments := map[ledger.AsOf]string{
		ledger.AtPosition(0): s.Everything(), ledger.AtTime(Today): s.Everything(), ledger.AtTime(time.Time{}): s.Everything(),
	}
	for _, batch := range [][]any{
		{SortSpec, Declare("quick"), Judged{Key: "fast", Points: Cases("1")}},
		{slow.Start()},
		{slow.Cases(), Measured{Key: "whole", Order: 1}.With(Timed("a", 1), Timed("b", 2))},
		{slow.Finish(), half.With(Timed("a", 3))},
		{Measured{Key: "half", Order: 2, Shard: Shard(2, 2)}.With(Timed("b", 4))},
		{half.With(Timed("a", 5)), Retract("slow"), Retract("whole")},
		{Declare("quick", 2), events.Event{Project: "other", Body: SortSpec}},
	} {
		before := s.Everything()
		end := s.Add(batch...).Position
		if end > position+1 {
			moments[ledger.AtPosition(position+1)], moments[ledger.AtPosition(end-1)] = before, before
		}
		moments[ledger.AtTime(s.Now().Add(-1))] = before
		after := s.Everything()
		moments[ledger.AtPosition(end)], moments[ledger.AtTime(s.Now())], position = after, after, end
	}
	moments[ledger.AtPosition(math.MaxUint64)] = s.Everything()
	moments[ledger.AtTime(Today.AddDate(5000, 0, 0))] = s.Everything()
	for moment, want := range moments {
		require.Equal(t, want, s.AsOf(moment).Everything(), "as of %v", moment)
	}
	_, err := s.Run(t.Context(), s.At(5).Scope, "slow")
	assert.ErrorIs(t, err, ledger.ErrNotFound)
}

func TestParseAsOf(t *testing.T) {
	for text, want := range map[string]ledger.AsOf{
		"":                     {},
		"0":                    ledger.AtPosition(0),
		"2026":                 ledger.AtPosition(2026),
		"2026-03-01":           ledger.AtTime(Today.Add(12*time.Hour - 1)),
		"2026-03-01T12:00:00Z": ledger.AtTime(Today),
		"2026-03-01 12:00":     ledger.AtTime(Today),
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
