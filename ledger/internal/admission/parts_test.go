package admission_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// values returns the first sample of each result of the run "r".
func values(s *Store) []float64 {
	return Each(s.MustResults("r"), func(d *events.Document) float64 { return d.Measurement.Observations.Values[0] })
}

// asDocuments returns results as they arrive when a BenchX file is recorded.
func asDocuments(run string, documents []*events.Document) []events.Event {
	all := EventsOf(&events.PartOpened{Run: run, Keyed: true})
	for _, d := range documents {
		context, result := d.Split()
		all = append(all, EventsOf(context, result)...)
	}
	return append(all, events.Event{Body: &events.RunSealed{Run: run}})
}

func TestKeyedResults(t *testing.T) {
	run := Measured{Key: "r", Keyed: true}
	rule := Projects(t, run.With(Keyed("k1", Timed("a", 1))))
	rule("only the new ones are stored", func(t *testing.T, s *Store) {
		receipt := s.Add(run.With(Keyed("k1", Timed("a", 1)), Keyed("k2", Timed("b", 2)), Keyed("k2", Timed("b", 2))))
		assert.Equal(t, []int{4, 1, 2}, []int{receipt.Events, receipt.Results, receipt.DuplicateResults})
		assert.Equal(t, []float64{1, 2}, values(s))
		assert.True(t, s.MustRun("r").Complete)
	})
	rule("other content under a key is a conflict", func(_ *testing.T, s *Store) {
		s.Refuses("idempotency conflict", run.With(Keyed("k2", Timed("b", 2)), Keyed("k1", Timed("a", 9))))
		s.Refuses("idempotency conflict", Measured{Key: "r", Keyed: true, Machine: "m2"}.With(Keyed("k1", Timed("a", 1))))
	})
	rule("a key is its producer's own", func(t *testing.T, s *Store) {
		other := run.With(Keyed("k1", Timed("a", 9))).Events()
		other[1].Body.(*events.Context).Producer.Name = "another"
		assert.Equal(t, 1, s.Add(other).Results)
	})
	rule("in an independent batch each has its own outcome", func(t *testing.T, s *Store) {
		inMilliseconds := Edit(Timed("c", 3), func(r *events.Result) { r.Measurement.Quantity.Unit = "ms" })
		b, err := s.Batch(run.With(Keyed("k1", Timed("a", 9)), Keyed("k2", Timed("b", 2)), Keyed("k3", inMilliseconds)),
			Measured{Key: "void", Keyed: true}.With(Keyed("k1", Timed("a", 8))))
		require.NoError(t, err)
		b.Independent = true
		receipt, err := s.Append(t.Context(), b)
		require.NoError(t, err)
		require.Len(t, receipt.Refused, 3)
		assert.ErrorContains(t, receipt.Refused[0], "idempotency conflict")
		assert.ErrorContains(t, receipt.Refused[1], "has the unit")
		assert.Equal(t, []float64{1, 2}, values(s))
		assert.Len(t, s.MustRuns(), 1, "a run with no stored result is not begun")
	})
	rule("those of one attempt agree on all but quantity and instrumentation", func(t *testing.T, s *Store) {
		sibling := func(workload string) *events.Result {
			return Edit(Keyed("k2", Timed(workload, 2)), func(r *events.Result) {
				r.AttemptKey, r.Measurement.Quantity.Name = "attempt-k1", "cpu-time"
			})
		}
		s.Refuses(`attempt "attempt-k1"`, run.With(sibling("b")))
		s.Refuses(`attempt "attempt-k1"`, Measured{Key: "r", Keyed: true, Revision: "other"}.With(sibling("a")))
		traced := run.With(sibling("a")).Events()
		traced[1].Body.(*events.Context).Protocol = Object(`{"instrumentation":"perf"}`)
		assert.Equal(t, 1, s.Add(traced).Results)
	})
}

func TestARunsOwnResultsAreRecognised(t *testing.T) {
	s, plain := NewStore(t), Measured{Key: "plain"}.With(Timed("a", 1), Timed("b")).Events()
	plain[1].Body.(*events.Context).Warnings = []string{"the machine was busy"}
	s.Add(SortSpec, Declare("quick"), Judged{Key: "judged", Points: Cases("1 2", "F")}, plain,
		Measured{Key: "named", Keyed: true}.With(Keyed("k1", Timed("a", 1)), Keyed("k2", Timed("a", 2))),
		Measured{Key: "split", Shard: Shard(1, 2)}.With(Timed("a", 1)), Measured{Key: "split", Shard: Shard(2, 2)}.With(Timed("b", 1)))
	copied := NewStore(t)
	for _, run := range []string{"judged", "plain", "named", "split"} {
		documents := s.MustResults(run)
		receipt := s.Add(asDocuments(run, documents))
		assert.Equal(t, []int{0, 2}, []int{receipt.Events, receipt.DuplicateResults}, run)
		if run != "judged" {
			copied.Add(asDocuments(run, documents))
			assert.Equal(t, s.JSON(documents), s.JSON(copied.MustResults(run)))
		}
		documents[0].Measurement.Observations.Values = []float64{42}
		s.Refuses("idempotency conflict", asDocuments(run, documents))
	}
	assert.Zero(t, s.Merge(copied).Events)
	assert.Zero(t, copied.Merge(s).Results)
}

func TestAnIngestKeyNamesOneResultWhateverItsRun(t *testing.T) {
	s, run := NewStore(t), Measured{Key: "plain"}.With(Timed("a", 1), Timed("b", 2))
	s.Add(run)
	documents := s.MustResults("plain")
	for _, d := range documents {
		d.Provenance.RunKey = "copy"
	}
	s.Refuses("idempotency conflict", asDocuments("copy", documents))

	whole, half := NewStore(t), NewStore(t)
	whole.Add(asDocuments("copy", documents))
	assert.Equal(t, 2, whole.Add(run).DuplicateResults)
	half.Add(asDocuments("copy", documents[:1]))
	half.Refuses("idempotency conflict", run)
}

func TestAResendSaysWhatItCannotAdd(t *testing.T) {
	s, run := NewStore(t), Measured{Key: "r", Revision: "a"}.With(Timed("w", 1))
	s.Add(run)
	assert.Empty(t, s.Add(run).Warnings)
	run.Day = 1
	assert.Contains(t, s.Add(run).Warnings[0], "without the time given now")
}

func TestJudgedRunsKeepToAProjectsUnits(t *testing.T) {
	inMilliseconds := Measured{Key: "m"}.With(Edit(Timed("w", 1), func(r *events.Result) { r.Measurement.Quantity.Unit = "ms" }))
	first, second := NewStore(t), NewStore(t)
	first.Add(inMilliseconds, SortSpec, Declare("quick"))
	first.Refuses(`has the unit "ms"`, Judged{Key: "j", Points: Cases("1")})
	second.Add(SortSpec, Declare("quick"), Judged{Key: "j", Points: Cases("1")})
	second.Refuses(`has the unit "s"`, inMilliseconds)
}

func TestShards(t *testing.T) {
	one, two := Measured{Key: "r", Order: 1, Shard: Shard(1, 2)}, Measured{Key: "r", Order: 1, Shard: Shard(2, 2)}
	rule := Projects(t)
	rule("the last one seals the run", func(t *testing.T, s *Store) {
		assert.Equal(t, []string{"run r is not sealed yet: it lacks shards [1] of 2"}, s.Add(two.With(Timed("b", 2))).Warnings)
		assert.False(t, s.MustRun("r").Complete)
		s.Refuses("still lacks shards [1]", &events.RunSealed{Run: "r"})
		last := s.Add(one.With(Timed("a", 1)).Part())
		assert.Empty(t, last.Warnings)
		assert.Equal(t, "benchledger/prediction/v2", s.MustRun("r").Seal.Method)
		assert.Equal(t, last.Position, s.Add(&events.RunSealed{Run: "r"}).Position)
	})
	rule("their number is fixed", func(_ *testing.T, s *Store) {
		s.Add(one.With(Timed("a", 1)))
		s.Refuses("begun in 2 shards", Measured{Key: "r", Shard: Shard(2, 3)}.With(Timed("b", 1)))
		s.Refuses("sent without shards", Measured{Key: "r"}.With(Timed("b", 1)))
	})
	rule("another attempt supersedes, and both stay visible", func(t *testing.T, s *Store) {
		s.Add(one.With(Timed("a"), Timed("c", 7)), two.With(Timed("b", 2)))
		assert.Contains(t, s.Add(one.With(Timed("a", 1))).Warnings[0], "the newer attempt counts")
		assert.Zero(t, s.Add(one.With(Timed("a"), Timed("c", 7))).Events, "a late resend does not win it back")

		run := s.MustRun("r")
		assert.True(t, run.Complete)
		assert.Equal(t, runs.Counts{Results: 2}, run.Counts)
		assert.Equal(t, []bool{true, false, false}, Each(run.Parts, func(p runs.Part) bool { return p.Superseded }))
		assert.Equal(t, []float64{2, 1}, values(s))
		assert.Equal(t, []string{"superseded", ""}, Each(s.MustHistory()[0].Points, func(p series.Point) string { return p.Excluded }))
		doc := s.Compare("r").Document
		assert.Len(t, doc.Units, 2)
		assert.Len(t, doc.Exclusions, 2)
	})
	rule("a seal fixes its settings, which outlast another attempt", func(t *testing.T, s *Store) {
		seal := func(configuration string) *events.RunSealed {
			return &events.RunSealed{Run: "r", Configuration: Object(configuration), Estimator: "min"}
		}
		s.Refuses("is not a setting", one.With(Timed("a", 1)).Part(), seal(`{"q":1}`))
		s.Add(one.With(Timed("a", 1)), two.With(Timed("b", 1)).Part(), seal(`{"window":5}`))
		s.Refuses("with other settings", seal(`{"window":6}`))
		s.Add(one.With(Timed("a", 2)).Part())
		doc := s.Compare("r").Document
		assert.Contains(t, doc.Method.Configuration.String(), `"window":5,`)
		assert.Equal(t, "benchx/min/v1", doc.Estimator.MethodVersion)
	})
}

func TestShardsMeetInAMerge(t *testing.T) {
	one, two := Measured{Key: "r", Shard: Shard(1, 2)}, Measured{Key: "r", Shard: Shard(2, 2)}
	a, b := NewStore(t), NewStore(t)
	b.Clock = a.Clock
	b.Reopen()
	a.Add(one.With(Timed("x", 1)))
	b.Add(two.With(Timed("y", 2)))
	settle := func(want ...float64) {
		t.Helper()
		a.Merge(b)
		b.Merge(a)
		assert.Zero(t, a.Merge(b).Events)
		assert.Zero(t, b.Merge(a).Events)
		for _, s := range []*Store{a, b} {
			assert.True(t, s.MustRun("r").Complete)
			assert.ElementsMatch(t, want, values(s))
			s.MustVerify()
		}
	}
	settle(1, 2)
	b.Add(one.With(Timed("x", 3)))
	a.Add(one.With(Timed("x", 4)))
	settle(4, 2)
}
