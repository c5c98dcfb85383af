package baselines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func pinAs(name, run string) *events.BaselineSaved {
	return &events.BaselineSaved{Name: name, Run: run}
}

func pins(s *Store) []string {
	found, err := s.Baselines(Background, s.Scope)
	assert.NoError(s.T, err)
	return Each(found, func(b ledger.Baseline) string { return b.Name + "=" + b.Pinned.Key })
}

func TestBaselinesMoveAndKeepTheirPast(t *testing.T) {
	s := NewStore(t)
	s.Add(Measured{Key: "r1"}.With(Timed("A", 1)), Measured{Key: "r2"}.With(Timed("A", 2)))
	first := s.Add(pinAs("main", "r1"))
	assert.Equal(t, 1, s.Add(pinAs("main", "r1")).DuplicateEvents)
	s.Add(pinAs("main", "r2"), pinAs("a", "r1"))
	assert.Equal(t, []string{"a=r1", "main=r2"}, pins(s))
	assert.Equal(t, 1, s.Add(pinAs("main", "r1")).Events, "a name can go back")
	s.MustRebuild()
	assert.Equal(t, []string{"a=r1", "main=r1"}, pins(s))
	assert.Equal(t, []string{"main=r1"}, pins(s.At(first.Position)))
	assert.Empty(t, pins(s.At(first.Position-1)))
	assert.Empty(t, pins(s.In(t, "other")))
}

func TestUnfitRunsAreNotPinned(t *testing.T) {
	s := NewStore(t)
	s.Add(Measured{Key: "gone"}.With(Timed("A", 1)), Retract("gone"), Measured{Key: "half", Shard: Shard(1, 2)}.With(Timed("A", 1)))
	s.Add(SortSpec, Declare("quick"), Judged{Key: "open", Points: Cases("1")}.Start())
	s.Refuses(`unknown run "none"`, pinAs("main", "none"))
	s.Refuses("is retracted", pinAs("main", "gone"))
	s.Refuses("lacks shards [2] of 2", pinAs("main", "half"))
	s.Refuses("is unfinished", pinAs("main", "open"))
	assert.Empty(t, pins(s))
}

func TestMergedLedgersAgreeOnBaselines(t *testing.T) {
	a, b := NewStore(t), NewStore(t)
	dated := func(n int, e events.Body) events.Event { return events.Event{Time: Minute(n), Body: e} }
	a.Add(Measured{Key: "r1"}.With(Timed("A", 1)), dated(2, pinAs("main", "r1")))
	b.Add(Measured{Key: "r2"}.With(Timed("A", 2)), dated(1, pinAs("main", "r2")))
	b.Merge(a)
	b.Add(Retract("r1"))
	a.Add(pinAs("late", "r1")) // unaware of the retraction
	a.Merge(b)
	b.Merge(a)
	for _, s := range []*Store{a, b} {
		assert.Equal(t, []string{"late=r1", "main=r1"}, pins(s))
		assert.Contains(t, Answer(s, s.BaselineSamples, "main").Series[0].Unusable, "is retracted")
	}
	assert.Zero(t, a.Merge(b).Events)
}

func TestShardSentAgainDoesNotMoveABaseline(t *testing.T) {
	s := NewStore(t)
	part := func(index int, result *events.Result) Measured {
		return Measured{Key: "r", Shard: Shard(index, 2)}.With(result)
	}
	s.Add(part(1, Timed("A", 5.576e-08)))
	s.Add(part(2, Timed("B", 1e-9)), pinAs("main", "r"))
	s.Add(part(2, Timed("B", 2e-9)))
	samples := func(found *ledger.Samples) (all []float64) {
		for _, one := range found.Series {
			all = append(all, one.Samples...)
		}
		return all
	}
	assert.Equal(t, []float64{55.76, 1}, samples(Answer(s, s.BaselineSamples, "main")))
	assert.Equal(t, []float64{55.76, 2}, samples(Answer(s, s.RunSamples, "r")))
	s.Add(pinAs("main", "r"))
	assert.Equal(t, []float64{55.76, 2}, samples(Answer(s, s.BaselineSamples, "main")))
}
