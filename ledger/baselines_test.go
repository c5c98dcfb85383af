package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func pinAs(name, run string) *events.BaselineSaved {
	return &events.BaselineSaved{Name: name, Run: run}
}

func (s *store) pins() []string {
	found, err := s.Baselines(background, s.scope)
	assert.NoError(s.t, err)
	return each(found, func(b ledger.Baseline) string { return b.Name + "=" + b.Pinned.Key })
}

func TestBaselinesMoveAndKeepTheirPast(t *testing.T) {
	s := newStore(t)
	s.add(measured{key: "r1"}.with(timed("A", 1)), measured{key: "r2"}.with(timed("A", 2)))
	first := s.add(pinAs("main", "r1"))
	assert.Equal(t, 1, s.add(pinAs("main", "r1")).DuplicateEvents)
	s.add(pinAs("main", "r2"), pinAs("a", "r1"))
	assert.Equal(t, []string{"a=r1", "main=r2"}, s.pins())
	assert.Equal(t, 1, s.add(pinAs("main", "r1")).Events, "a name can go back")
	s.rebuild()
	assert.Equal(t, []string{"a=r1", "main=r1"}, s.pins())
	assert.Equal(t, []string{"main=r1"}, s.at(first.Position).pins())
	assert.Empty(t, s.at(first.Position-1).pins())
	assert.Empty(t, s.in(t, "other").pins())
}

func TestUnfitRunsAreNotPinned(t *testing.T) {
	s := newStore(t)
	s.add(measured{key: "gone"}.with(timed("A", 1)), retract("gone"), measured{key: "half", shard: shard(1, 2)}.with(timed("A", 1)))
	s.add(sortSpec, declare("quick"), judged{key: "open", points: cases("1")}.start())
	s.refuses(`unknown run "none"`, pinAs("main", "none"))
	s.refuses("is retracted", pinAs("main", "gone"))
	s.refuses("lacks shards [2] of 2", pinAs("main", "half"))
	s.refuses("is unfinished", pinAs("main", "open"))
	assert.Empty(t, s.pins())
}

func TestMergedLedgersAgreeOnBaselines(t *testing.T) {
	a, b := newStore(t), newStore(t)
	dated := func(n int, e events.Body) events.Event { return events.Event{Time: minute(n), Body: e} }
	a.add(measured{key: "r1"}.with(timed("A", 1)), dated(2, pinAs("main", "r1")))
	b.add(measured{key: "r2"}.with(timed("A", 2)), dated(1, pinAs("main", "r2")))
	b.merge(a)
	b.add(retract("r1"))
	a.add(pinAs("late", "r1")) // unaware of the retraction
	a.merge(b)
	b.merge(a)
	for _, s := range []*store{a, b} {
		assert.Equal(t, []string{"late=r1", "main=r1"}, s.pins())
		assert.Contains(t, answer(s, s.BaselineSamples, "main").Series[0].Unusable, "is retracted")
	}
	assert.Zero(t, a.merge(b).Events)
}

func TestShardSentAgainDoesNotMoveABaseline(t *testing.T) {
	s := newStore(t)
	part := func(index int, result *events.Result) measured {
		return measured{key: "r", shard: shard(index, 2)}.with(result)
	}
	s.add(part(1, timed("A", 5.576e-08)))
	s.add(part(2, timed("B", 1e-9)), pinAs("main", "r"))
	s.add(part(2, timed("B", 2e-9)))
	samples := func(found *ledger.Samples) (all []float64) {
		for _, one := range found.Series {
			all = append(all, one.Samples...)
		}
		return all
	}
	assert.Equal(t, []float64{55.76, 1}, samples(answer(s, s.BaselineSamples, "main")))
	assert.Equal(t, []float64{55.76, 2}, samples(answer(s, s.RunSamples, "r")))
	s.add(pinAs("main", "r"))
	assert.Equal(t, []float64{55.76, 2}, samples(answer(s, s.BaselineSamples, "main")))
}
