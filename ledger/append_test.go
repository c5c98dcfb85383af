package ledger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func TestResendsGetTheFirstAnswerForEver(t *testing.T) {
	s := newStore(t)
	open := judged{key: "open", points: cases("1")}
	strict := &events.RunSealed{Run: "split", Configuration: object(`{"window":5}`)}
	requests := [][]any{
		{sortSpec},
		{declare("quick"), judged{key: "whole", points: cases("1 F", "?")}},
		{open.start()},
		{open.cases()},
		{declare("quick", 1), open.finish()},
		{declare("quick")},
		{measured{key: "plain"}.with(timed("a", 1), timed("b"))},
		{measured{key: "named", keyed: true}.with(keyed("k1", timed("a", 1)))},
		{measured{key: "named", keyed: true}.with(keyed("k2", timed("a", 2)))},
		{measured{key: "split", shard: shard(1, 2)}.with(timed("a", 1)).part(), strict},
		{measured{key: "split", shard: shard(2, 2)}.with(timed("b", 1))},
		{measured{key: "split", shard: shard(2, 2)}.with(timed("b", 2))},
		{declare("heap", 1), declare("heap", 2)},
		{declare("merge", 1), declare("merge", 2), retract("whole")},
		{events.Event{Time: minute(0), Body: declare("heap", 3)}},
		{retract("plain")},
	}
	first := each(requests, func(request []any) ledger.Receipt { return s.add(request...) })
	log := s.log()
	for _, between := range []func(){func() {}, s.reopen, s.rebuild} {
		between()
		s.clock.Add(int64(1000 * time.Hour))
		for i, request := range requests {
			again, err := s.try(request...)
			require.NoError(t, err, "request %d", i)
			assert.Positive(t, first[i].Events, "request %d", i)
			assert.Zero(t, again.Events, "request %d", i)
			assert.Equal(t, first[i].Position, again.Position, "request %d", i)
			assert.Equal(t, first[i].Runs, again.Runs, "request %d", i)
			assert.Equal(t, first[i].Results, again.DuplicateResults, "request %d", i)
		}
		require.Equal(t, log, s.log())
	}
}

func TestDeclarations(t *testing.T) {
	rule := projects(t, sortSpec, declare("quick", 1))
	rule("one can be made, replaced and made again", func(t *testing.T, s *store) {
		for _, size := range []int{2, 3, 2} {
			stored := s.add(declare("quick", size))
			assert.Equal(t, 1, stored.Events)
			assert.Equal(t, ledger.Receipt{DuplicateEvents: 1, Position: stored.Position}, s.add(declare("quick", size)))
		}
		assert.Equal(t, declare("quick", 2).Coverage, s.coverage()[0].Claim)
	})
	rule("the very same batch is not made again", func(t *testing.T, s *store) {
		b, err := s.batch(declare("quick", 2))
		require.NoError(t, err)
		for _, want := range []int{1, 0} {
			receipt, err := s.Append(t.Context(), b)
			require.NoError(t, err)
			assert.Equal(t, want, receipt.Events)
			s.add(declare("quick", 3))
		}
	})
	rule("a fresh one outranks one from a faster clock", func(t *testing.T, s *store) {
		s.add(events.Event{Time: events.At(s.now().Add(4 * time.Minute)), Body: declare("quick", 2)})
		s.add(declare("quick", 3))
		assert.Equal(t, declare("quick", 3).Coverage, s.coverage()[0].Claim)
		s.refuses("in the future", events.Event{Time: events.At(s.now().Add(time.Hour)), Body: declare("quick", 4)})
	})
	rule("a signature never changes, but its spacing may", func(t *testing.T, s *store) {
		with := func(old, replacement string) *events.SpecDeclared {
			return &events.SpecDeclared{Spec: spec, Signature: strings.ReplaceAll(sortSpec.Signature, old, replacement)}
		}
		s.refuses("another signature", with("u32", "u64"))
		assert.Zero(t, s.add(with(", ", ",\n")).Events)
	})
}

func TestKeysAndIDsNameOneThing(t *testing.T) {
	plain := measured{key: "plain"}.with(timed("a", 1))
	rule := projects(t, sortSpec, declare("quick"), judged{key: "judged"}, plain)
	rule("a run key", func(_ *testing.T, s *store) {
		s.refuses("with other content", judged{key: "judged", minute: 1})
		s.refuses("with other content", judged{key: "plain"})
		s.refuses("with other results", plain.with(timed("a", 2)))
		s.refuses("belongs to a judged run", measured{key: "judged"}.with(timed("a", 1)))
		s.refuses("already finished", judged{key: "judged", minute: 1}.finish())
		s.refuses("is a measured run", judged{key: "plain"}.finish())
		s.refuses("is a judged run", &events.RunSealed{Run: "judged"})
		s.refuses("unknown run", retract("pla"))
	})
	rule("what a recorder adds does not make other content", func(t *testing.T, s *store) {
		later := plain
		later.minute = 30
		receipt := s.add(later)
		assert.Equal(t, ledger.Receipt{Runs: []string{"plain"}, DuplicateEvents: 4, DuplicateResults: 1, Position: s.run("plain").LastPosition}, receipt)
	})
	rule("an event id", func(t *testing.T, s *store) {
		named := func(id events.ID, size int) events.Event { return events.Event{ID: id, Body: declare("quick", size)} }
		s.add(named("x", 1), named("y.2", 2), named("y.3", 3), named("y.5", 5))
		for _, id := range []events.ID{"x", "y.2", "y.3", "y.5", s.records()[2].ID} {
			s.refuses("already names another event", named(id, 9))
		}
		s.refuses("already names another event", named("z", 1), named("z", 2))
		assert.Zero(t, s.add(named("y.2", 2)).Events)
		assert.Equal(t, 5, s.add(named("y", 1), named("y.1", 1), named("y.4", 1), named("y.6", 1), named("x.1", 1)).Events)
	})
	rule("a quantity's unit, within its project", func(t *testing.T, s *store) {
		in := func(quantity, unit string) *events.Result {
			return edit(timed("b", 1), func(r *events.Result) { r.Measurement.Quantity = events.Quantity{Name: quantity, Unit: unit} })
		}
		s.refuses(`has the unit "s"`, measured{key: "r"}.with(in("wall-time", "ms")))
		s.refuses(`has the unit "By"`, measured{key: "r"}.with(in("size", "By"), in("size", "bit")))
		s.add(measured{key: "r"}.with(in("size", "bit"))) // the refused batch fixed nothing
		s.in(t, "elsewhere").add(measured{key: "r"}.with(in("wall-time", "ms")))
	})
}

func TestARefusedRequestStoresNoneOfItsBatches(t *testing.T) {
	s := filled(t)
	before := s.everything()
	sound := measured{key: "m6", order: 6, machine: "m9"}.with(timed("new", 1))
	good, err := s.batch(sound, retract("m1"))
	require.NoError(t, err)
	bad, err := s.batch(events.Event{Body: retract("m7"), Origin: events.Origin{File: "fix.jsonl", Line: 3}})
	require.NoError(t, err)

	receipt, err := s.Append(t.Context(), good, bad)
	assert.ErrorIs(t, err, ledger.ErrRefused)
	assert.ErrorContains(t, err, "fix.jsonl:3: run.retracted refused")
	assert.Zero(t, receipt)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Append(cancelled, good)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, s.everything())

	s.add(sound)
	s.verify()
}

func TestTalliesCoverARunsOtherEvents(t *testing.T) {
	s := newStore(t)
	a, b := judged{key: "a", points: cases("1 F")}, judged{key: "b", points: cases("1")}
	forged := edit(a.finish(), func(e *events.RunFinished) { e.Tally = events.Tally{Events: 1, Digest: events.Digest{1}} })
	s.add(sortSpec, declare("quick"), a.start(), b.start(), a.cases(), retract("a"))
	s.add(b.cases(), measured{key: "m"}.with(timed("x", 1)), forged)
	records := s.records()
	tally := func(positions ...int) (tally events.Tally) {
		for _, position := range positions {
			tally.Add(records[position-1].Leaf)
		}
		return tally
	}
	assert.Equal(t, tally(9, 10, 11), records[11].Body.(*events.RunSealed).Tally)
	assert.Equal(t, tally(3, 5, 6), records[12].Body.(*events.RunFinished).Tally)
	s.verify()
}

// noise returns values that do not compress.
func noise(seed uint64, n int) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range values {
		values[i] = random.Float64()
	}
	return values
}

// bulky returns a run whose results take about 8 bytes for each sample.
func bulky(key string, results, samples int) measured {
	m := measured{key: key, order: 1}
	for i := range results {
		m.results = append(m.results, timed(fmt.Sprint("w", i), noise(uint64(i), samples)...))
	}
	return m
}

func TestBatchesLargerThanAMessage(t *testing.T) {
	for name, run := range map[string]measured{"many events": bulky("big", 5000, 60), "one event": bulky("big", 1, 400_000)} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			s.add(measured{key: "before"}.with(timed("a", 1)), run, measured{key: "after"}.with(timed("a", 2)))
			s.reopen()
			assert.Greater(t, s.verify().Entries, uint64(4))
			got := s.results("big")
			require.Len(t, got, len(run.results))
			for i, d := range got {
				require.Equal(t, run.results[i].Measurement, d.Measurement)
			}
			assert.Equal(t, []float64{2}, s.results("after")[0].Measurement.Observations.Values)
			assert.Empty(t, s.at(s.run("after").Position).runs())
			assert.Zero(t, s.add(run).Events)
		})
	}
}

func TestTimeOfAppendingNeverGoesBack(t *testing.T) {
	s := newStore(t)
	s.add(sortSpec, declare("quick", 1))
	appended := s.now()
	s.reopen()
	s.clock.Add(-int64(24 * time.Hour))
	s.add(declare("quick", 2))

	assert.Equal(t, events.At(appended), s.records()[2].Time)
	assert.Equal(t, declare("quick", 2).Coverage, s.coverage()[0].Claim)
	assert.Empty(t, s.asOf(ledger.AtTime(appended.Add(-1))).log())
	assert.Len(t, s.asOf(ledger.AtTime(appended)).records(), 3)
	s.verify()
}
