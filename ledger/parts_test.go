package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// values returns the first sample of each result of the run "r".
func (s *store) values() []float64 {
	return each(s.results("r"), func(d *events.Document) float64 { return d.Measurement.Observations.Values[0] })
}

// asDocuments returns results as they arrive when a BenchX file is recorded.
func asDocuments(run string, documents []*events.Document) []events.Event {
	all := eventsOf(&events.PartOpened{Run: run, Keyed: true})
	for _, d := range documents {
		context, result := d.Split()
		all = append(all, eventsOf(context, result)...)
	}
	return append(all, events.Event{Body: &events.RunSealed{Run: run}})
}

func TestKeyedResults(t *testing.T) {
	run := measured{key: "r", keyed: true}
	rule := projects(t, run.with(keyed("k1", timed("a", 1))))
	rule("only the new ones are stored", func(t *testing.T, s *store) {
		receipt := s.add(run.with(keyed("k1", timed("a", 1)), keyed("k2", timed("b", 2)), keyed("k2", timed("b", 2))))
		assert.Equal(t, []int{4, 1, 2}, []int{receipt.Events, receipt.Results, receipt.DuplicateResults})
		assert.Equal(t, []float64{1, 2}, s.values())
		assert.True(t, s.run("r").Complete)
	})
	rule("other content under a key is a conflict", func(_ *testing.T, s *store) {
		s.refuses("idempotency conflict", run.with(keyed("k2", timed("b", 2)), keyed("k1", timed("a", 9))))
		s.refuses("idempotency conflict", measured{key: "r", keyed: true, machine: "m2"}.with(keyed("k1", timed("a", 1))))
	})
	rule("a key is its producer's own", func(t *testing.T, s *store) {
		other := run.with(keyed("k1", timed("a", 9))).events()
		other[1].Body.(*events.Context).Producer.Name = "another"
		assert.Equal(t, 1, s.add(other).Results)
	})
	rule("in an independent batch each has its own outcome", func(t *testing.T, s *store) {
		inMilliseconds := edit(timed("c", 3), func(r *events.Result) { r.Measurement.Quantity.Unit = "ms" })
		b, err := s.batch(run.with(keyed("k1", timed("a", 9)), keyed("k2", timed("b", 2)), keyed("k3", inMilliseconds)),
			measured{key: "void", keyed: true}.with(keyed("k1", timed("a", 8))))
		require.NoError(t, err)
		b.Independent = true
		receipt, err := s.Append(t.Context(), b)
		require.NoError(t, err)
		require.Len(t, receipt.Refused, 3)
		assert.ErrorContains(t, receipt.Refused[0], "idempotency conflict")
		assert.ErrorContains(t, receipt.Refused[1], "has the unit")
		assert.Equal(t, []float64{1, 2}, s.values())
		assert.Len(t, s.runs(), 1, "a run with no stored result is not begun")
	})
	rule("those of one attempt agree on all but quantity and instrumentation", func(t *testing.T, s *store) {
		sibling := func(workload string) *events.Result {
			return edit(keyed("k2", timed(workload, 2)), func(r *events.Result) {
				r.AttemptKey, r.Measurement.Quantity.Name = "attempt-k1", "cpu-time"
			})
		}
		s.refuses(`attempt "attempt-k1"`, run.with(sibling("b")))
		s.refuses(`attempt "attempt-k1"`, measured{key: "r", keyed: true, revision: "other"}.with(sibling("a")))
		traced := run.with(sibling("a")).events()
		traced[1].Body.(*events.Context).Protocol = object(`{"instrumentation":"perf"}`)
		assert.Equal(t, 1, s.add(traced).Results)
	})
}

func TestARunsOwnResultsAreRecognised(t *testing.T) {
	s, plain := newStore(t), measured{key: "plain"}.with(timed("a", 1), timed("b")).events()
	plain[1].Body.(*events.Context).Warnings = []string{"the machine was busy"}
	s.add(sortSpec, declare("quick"), judged{key: "judged", points: cases("1 2", "F")}, plain,
		measured{key: "named", keyed: true}.with(keyed("k1", timed("a", 1)), keyed("k2", timed("a", 2))),
		measured{key: "split", shard: shard(1, 2)}.with(timed("a", 1)), measured{key: "split", shard: shard(2, 2)}.with(timed("b", 1)))
	copied := newStore(t)
	for _, run := range []string{"judged", "plain", "named", "split"} {
		documents := s.results(run)
		receipt := s.add(asDocuments(run, documents))
		assert.Equal(t, []int{0, 2}, []int{receipt.Events, receipt.DuplicateResults}, run)
		if run != "judged" {
			copied.add(asDocuments(run, documents))
			assert.Equal(t, s.json(documents), s.json(copied.results(run)))
		}
		documents[0].Measurement.Observations.Values = []float64{42}
		s.refuses("idempotency conflict", asDocuments(run, documents))
	}
	assert.Zero(t, s.merge(copied).Events)
	assert.Zero(t, copied.merge(s).Results)
}

func TestAnIngestKeyNamesOneResultWhateverItsRun(t *testing.T) {
	s, run := newStore(t), measured{key: "plain"}.with(timed("a", 1), timed("b", 2))
	s.add(run)
	documents := s.results("plain")
	for _, d := range documents {
		d.Provenance.RunKey = "copy"
	}
	s.refuses("idempotency conflict", asDocuments("copy", documents))

	whole, half := newStore(t), newStore(t)
	whole.add(asDocuments("copy", documents))
	assert.Equal(t, 2, whole.add(run).DuplicateResults)
	half.add(asDocuments("copy", documents[:1]))
	half.refuses("idempotency conflict", run)
}

func TestAResendSaysWhatItCannotAdd(t *testing.T) {
	s, run := newStore(t), measured{key: "r", revision: "a"}.with(timed("w", 1))
	s.add(run)
	assert.Empty(t, s.add(run).Warnings)
	run.day = 1
	assert.Contains(t, s.add(run).Warnings[0], "without the time given now")
}

func TestJudgedRunsKeepToAProjectsUnits(t *testing.T) {
	inMilliseconds := measured{key: "m"}.with(edit(timed("w", 1), func(r *events.Result) { r.Measurement.Quantity.Unit = "ms" }))
	first, second := newStore(t), newStore(t)
	first.add(inMilliseconds, sortSpec, declare("quick"))
	first.refuses(`has the unit "ms"`, judged{key: "j", points: cases("1")})
	second.add(sortSpec, declare("quick"), judged{key: "j", points: cases("1")})
	second.refuses(`has the unit "s"`, inMilliseconds)
}

func TestShards(t *testing.T) {
	one, two := measured{key: "r", order: 1, shard: shard(1, 2)}, measured{key: "r", order: 1, shard: shard(2, 2)}
	rule := projects(t)
	rule("the last one seals the run", func(t *testing.T, s *store) {
		assert.Equal(t, []string{"run r is not sealed yet: it lacks shards [1] of 2"}, s.add(two.with(timed("b", 2))).Warnings)
		assert.False(t, s.run("r").Complete)
		s.refuses("still lacks shards [1]", &events.RunSealed{Run: "r"})
		last := s.add(one.with(timed("a", 1)).part())
		assert.Empty(t, last.Warnings)
		assert.Equal(t, "benchledger/prediction/v1", s.run("r").Seal.Method)
		assert.Equal(t, last.Position, s.add(&events.RunSealed{Run: "r"}).Position)
	})
	rule("their number is fixed", func(_ *testing.T, s *store) {
		s.add(one.with(timed("a", 1)))
		s.refuses("begun in 2 shards", measured{key: "r", shard: shard(2, 3)}.with(timed("b", 1)))
		s.refuses("sent without shards", measured{key: "r"}.with(timed("b", 1)))
	})
	rule("another attempt supersedes, and both stay visible", func(t *testing.T, s *store) {
		s.add(one.with(timed("a"), timed("c", 7)), two.with(timed("b", 2)))
		assert.Contains(t, s.add(one.with(timed("a", 1))).Warnings[0], "the newer attempt counts")
		assert.Zero(t, s.add(one.with(timed("a"), timed("c", 7))).Events, "a late resend does not win it back")

		run := s.run("r")
		assert.True(t, run.Complete)
		assert.Equal(t, runs.Counts{Results: 2}, run.Counts)
		assert.Equal(t, []bool{true, false, false}, each(run.Parts, func(p runs.Part) bool { return p.Superseded }))
		assert.Equal(t, []float64{2, 1}, s.values())
		assert.Equal(t, []string{"superseded", ""}, each(s.history()[0].Points, func(p series.Point) string { return p.Excluded }))
		doc := s.compare("r").Document
		assert.Len(t, doc.Units, 2)
		assert.Len(t, doc.Exclusions, 2)
	})
	rule("a seal fixes its settings, which outlast another attempt", func(t *testing.T, s *store) {
		seal := func(configuration string) *events.RunSealed {
			return &events.RunSealed{Run: "r", Configuration: object(configuration), Estimator: "min"}
		}
		s.refuses("is not a setting", one.with(timed("a", 1)).part(), seal(`{"q":1}`))
		s.add(one.with(timed("a", 1)), two.with(timed("b", 1)).part(), seal(`{"window":5}`))
		s.refuses("with other settings", seal(`{"window":6}`))
		s.add(one.with(timed("a", 2)).part())
		doc := s.compare("r").Document
		assert.Contains(t, doc.Method.Configuration.String(), `"window":5,`)
		assert.Equal(t, "benchx/min/v1", doc.Estimator.MethodVersion)
	})
}

func TestShardsMeetInAMerge(t *testing.T) {
	one, two := measured{key: "r", shard: shard(1, 2)}, measured{key: "r", shard: shard(2, 2)}
	a, b := newStore(t), newStore(t)
	b.clock = a.clock
	b.reopen()
	a.add(one.with(timed("x", 1)))
	b.add(two.with(timed("y", 2)))
	settle := func(want ...float64) {
		t.Helper()
		a.merge(b)
		b.merge(a)
		assert.Zero(t, a.merge(b).Events)
		assert.Zero(t, b.merge(a).Events)
		for _, s := range []*store{a, b} {
			assert.True(t, s.run("r").Complete)
			assert.ElementsMatch(t, want, s.values())
			s.verify()
		}
	}
	settle(1, 2)
	b.add(one.with(timed("x", 3)))
	a.add(one.with(timed("x", 4)))
	settle(4, 2)
}
