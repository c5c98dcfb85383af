package history_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestEstimators(t *testing.T) {
	summarised := func(estimates map[string]float64) *events.Result {
		r := Timed("w", 0)
		r.Measurement.Observations = events.Observations{}
		for name, value := range estimates {
			r.Measurement.Summaries = append(r.Measurement.Summaries, events.Summary{
				Type: events.SummaryEstimate, Source: events.ProducerSource, Value: &value,
				Estimator: &events.Estimator{Name: name, MethodVersion: "v1", InputLevel: "observations"},
			})
		}
		return r
	}
	warmedUp := Edit(Timed("w", 100, 1, 3), func(r *events.Result) {
		r.Measurement.Observations.Details = []*events.ObservationDetail{{Included: new(false), ExclusionReason: "warm-up"}, nil, nil}
	})
	rule := Projects(t)
	for _, c := range []struct {
		name   string
		result *events.Result
		want   string // typical, median, mean and min
	}{
		{"observations", Timed("w", 9, 1, 2, 4), "[3,3,4,1]"},
		{"only the included ones", warmedUp, "[2,2,2,1]"},
		{"the producer's one central estimate", summarised(map[string]float64{"slope": 5, "min": 4}), "[5,null,null,4]"},
		{"its median before its mean", summarised(map[string]float64{"mean": 6, "median": 5}), "[5,5,6,null]"},
		{"no central estimate", summarised(map[string]float64{"slope": 5, "mode": 4}), "[null,null,null,null]"},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			s.Trend(c.result)
			assert.Equal(t, c.want, s.JSON(Each([]string{"", "benchx/median/v1", "benchx/mean", "min"}, func(estimator string) *float64 {
				report := s.CompareWith("target", comparator.Options{Estimator: estimator})
				assert.Equal(t, report.Details[0].Value == nil, report.Document.Units[0].Reason == "target-no-estimate")
				return report.Details[0].Value
			})))
		})
	}
}

func TestFingerprints(t *testing.T) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	s := NewStore(t)
	s.Add(Measured{Key: "r", System: `{"kernel":"6.1"}`}.With(Edit(Timed("w", 1), func(r *events.Result) {
		r.Workload.Parameters, r.Workload.Dataset = Object(`{"z":1.0,"a":"é"}`), &events.Dataset{Name: "d"}
	})))
	comparison := hash("benchmark-comparison-v1\x00benchledger/identity/v1\x00" +
		`{"coordinates":{"environment":{"identity":{"name":"m1"},"schema_version":"test/v1"},"protocol":{},` +
		`"subject":{"components":[{"role":"primary"}],"name":"core"},` +
		`"workload":{"dataset":{"name":"d"},"name":"w","parameters":{"a":"é","z":1}}},"project":"demo"}`)
	fingerprint := func(estimator string) string {
		return hash("benchmark-series-v6\x00" + comparison + "\x00wall-time\x00" + hash("benchmark-estimator-v1\x00"+estimator))
	}
	assert.Equal(t, fingerprint(`{"input_level":"observations","method_version":"benchx/min/v1","name":"min"}`),
		s.CompareWith("r", comparator.Options{Estimator: "min"}).Document.Units[0].Series)
	typical := fingerprint(`{"input_level":"observations","method_version":"benchledger/typical/v1","name":"typical",` +
		`"parameters":{"statistic":"median","without_observations":"producer-estimate"}}`)
	assert.Equal(t, typical, s.Compare("r").Document.Units[0].Series)
	assert.Equal(t, typical, s.MustHistory()[0].Fingerprint)
}

func TestIdentity(t *testing.T) {
	rule := Projects(t, Measured{Key: "base", Order: 1, System: `{"os":{"kernel":"6.1","name":"linux"}}`}.With(Timed("w", 1)))
	target := func(change func(*events.Context, *events.Result)) []events.Event {
		all := Measured{Key: "target", Order: 2, System: `{"os":{"kernel":"6.1","name":"linux"}}`}.With(Timed("w", 2)).Events()
		change(all[1].Body.(*events.Context), all[2].Body.(*events.Result))
		return all
	}
	for name, change := range map[string]func(*events.Context, *events.Result){
		"suite":         func(c *events.Context, _ *events.Result) { c.Subject.Name = "other" },
		"configuration": func(c *events.Context, _ *events.Result) { c.Subject.Configuration = Object(`{"lto":true}`) },
		"protocol":      func(c *events.Context, _ *events.Result) { c.Protocol = Object(`{"cache":"cold"}`) },
		"machine":       func(c *events.Context, _ *events.Result) { c.Environment.Identity = Object(`{"name":"m2"}`) },
		"resources":     func(c *events.Context, _ *events.Result) { c.ResourceSelection = Object(`{"cpus":2}`) },
		"parameters":    func(_ *events.Context, r *events.Result) { r.Workload.Parameters = Object(`{"n":1}`) },
		"dataset":       func(_ *events.Context, r *events.Result) { r.Workload.Dataset = &events.Dataset{Name: "d"} },
		"quantity":      func(_ *events.Context, r *events.Result) { r.Measurement.Quantity.Name = "cpu-time" },
	} {
		rule("another "+name+" is another series", func(t *testing.T, s *Store) {
			s.Add(target(change))
			assert.Empty(t, s.Reference(t))
			assert.NotEqual(t, s.MustHistory()[0].Fingerprint, s.MustHistory()[1].Fingerprint)
		})
	}
	rule("source, benchmark and system are only shown", func(t *testing.T, s *Store) {
		s.Add(target(func(c *events.Context, _ *events.Result) {
			c.Source.URI, c.Benchmark = "https://example.org/fork.git", &events.Benchmark{Source: c.Source}
			c.Environment.System = Object(`{"os":{"kernel":"6.8","name":"linux"},"a/b c~":1}`)
		}))
		u, points := Only(t, s.Compare("target"))
		assert.Equal(t, []float64{1}, points)
		assert.Equal(t, []string{
			"/benchmark/source/uri", "/coordinates/environment/system/a~1b%20c~0", "/coordinates/environment/system/os/kernel", "/source/uri",
		}, u.UnmatchedDifferences)
	})
}

func TestOrderOfReferences(t *testing.T) {
	rule := Projects(t)
	record := func(s *Store, runs ...Measured) {
		for i, run := range runs {
			run.Key = fmt.Sprint("r", i+1)
			s.Add(run.With(Timed("w", float64(i+1))))
		}
	}
	for _, c := range []struct {
		name     string
		runs     []Measured // r1, r2 and so on, which measured 1, 2 and so on; r1 is the target
		ordering comparator.Ordering
		want     []float64
	}{
		{"native order comes first", []Measured{{Order: 5, Day: 1}, {Order: 4, Day: 2}, {Order: 6}, {Order: -3, Day: 3}}, "native-order", []float64{4, 2}},
		{"then native time", []Measured{{Day: 5}, {Day: 4}, {Day: 6}, {Day: 3, Order: 9, Minute: 9}, {Order: 1}}, "native-time", []float64{4, 2}},
		{"time serves a project that has just begun to number revisions", []Measured{{Order: 1, Day: 5}, {Day: 4}}, "native-time", []float64{2}},
		{"arrival and start are no order", []Measured{{Minute: 9}, {Order: 1, Day: 1}, {}}, "", []float64{}},
		{"runs at one revision go by start", []Measured{{Order: 1, Minute: 5}, {Order: 1, Minute: 4}, {Order: 1, Minute: 6}, {Order: 1}}, "native-order", []float64{4, 2}},
		{"a dirty result is no reference", []Measured{{Order: 3}, {Order: 2, Tree: events.Dirty}, {Order: 1}}, "native-order", []float64{3}},
		{"a dirty target comes just after its revision", []Measured{{Order: 2, Tree: events.Dirty}, {Order: 2, Minute: 9}, {Order: 3}}, "native-order", []float64{2}},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			record(s, c.runs...)
			u, points := Only(t, s.Compare("r1"))
			assert.Equal(t, c.want, points)
			assert.Equal(t, c.ordering, u.Ordering)
			assert.Equal(t, c.ordering == "", u.Reason == "no-ordering")
		})
	}
	rule("a change with the same code says so", func(t *testing.T, s *Store) {
		s.Trend(Times(10, 11, 9, 10)...)
		s.Add(Measured{Key: "nightly", Order: 4, Minute: 1}.With(Timed("w", 20)))
		u, _ := Only(t, s.Compare("nightly"))
		require.Len(t, u.Caveats, 1)
		assert.Contains(t, u.Caveats[0], "The code was the same")
	})
	rule("any input that is not known to be clean keeps a document local", func(t *testing.T, s *Store) {
		record(s, Measured{Order: 1}, Measured{Order: 1, Tree: events.Dirty}, Measured{Order: 2}, Measured{Order: 3, Tree: events.UnknownState}, Measured{Order: 4})
		assert.Equal(t, []bool{false, true, false, true, true},
			Each([]string{"r1", "r2", "r3", "r4", "r5"}, func(run string) bool { return s.Compare(run).Document.LocalOnly }))
	})
}

func TestEvidence(t *testing.T) {
	status := func(status events.Status, values ...float64) *events.Result {
		return Edit(Timed("w", values...), func(r *events.Result) { r.Measurement.Status, r.Measurement.Reason = status, "timeout" })
	}
	rule := Projects(t)
	rule("failed and retracted results are excluded, and take no place in the window", func(t *testing.T, s *Store) {
		s.Trend(Timed("w", 1), Timed("w", 2), Timed("w"), Timed("w", 3), status(events.StatusPartial, 50), Timed("w", 60),
			status(events.StatusSkipped), Timed("w", 4), Timed("w", 5))
		s.Add(Retract("r6"))
		report := s.CompareWith("target", Setting("window", "4"))
		assert.Equal(t, []float64{1, 2, 3, 4}, report.Details[0].Points)
		assert.ElementsMatch(t, []string{"status error", "status partial", "retracted", "status skipped"}, Reasons(report.Document))
		assert.Len(t, report.Document.Inputs, 9)
	})
	rule("a target without an estimate is never replaced by an older point", func(t *testing.T, s *Store) {
		s.Trend(Times(1, 2, 3, 4, 5)...)
		s.Add(Measured{Key: "broken", Order: 9}.With(Timed("w", 6), Timed("w")), Retract("target"))
		for run, want := range map[string]string{"broken": "target-error", "target": "target-retracted"} {
			u, _ := Only(t, s.Compare(run))
			assert.Equal(t, analysis.Outcome{Verdict: analysis.Indeterminate, Reason: want}, u.Outcome)
		}
	})
	rule("a run's attempts are one point, and a target is the last", func(t *testing.T, s *Store) {
		s.Add(Measured{Key: "r0", Order: -1}.With(Times(9, 1, 5)...), Measured{Key: "many", Order: 9}.With(Times(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.5)...))
		s.Trend(Times(2, 3, 4, 5)...)
		u, points := Only(t, s.Compare("target"))
		assert.Equal(t, []float64{5, 2, 3, 4}, points)
		assert.Len(t, u.Reference, 6)
		assert.Equal(t, 0.5, *s.Compare("many").Details[0].Value)
		u, _ = Only(t, s.CompareWith("target", Setting("duplicates", "refuse")))
		assert.Equal(t, "duplicate-points", u.Reason)
	})
	rule("a condition is stored and never compared", func(t *testing.T, s *Store) {
		s.Trend(Timed("w", 1), Edit(Timed("w", 70), func(r *events.Result) { r.Measurement.Kind = events.Condition }), Timed("w", 2))
		assert.Len(t, s.MustHistory()[0].Points, 3)
		assert.Empty(t, s.Compare("r2").Document.Units)
		assert.Equal(t, []float64{1}, s.Reference(t))
	})
}

func TestMissingSeries(t *testing.T) {
	run := func(m Measured, workloads ...string) Measured {
		return m.With(Each(workloads, func(w string) *events.Result { return Timed(w, 1) })...)
	}
	missing := func(s *Store, key string) []string {
		return Each(s.Compare(key).Document.Missing, func(m comparator.Missing) string { return m.Workload.Name })
	}
	rule := Projects(t, run(Measured{Key: "old", Order: 1}, "a", "gone"), run(Measured{Key: "base", Order: 2}, "a", "c", "b"),
		run(Measured{Key: "target", Order: 8}, "a", "new"))
	rule("are those of the nearest complete run", func(t *testing.T, s *Store) {
		assert.Equal(t, []string{"b", "c"}, missing(s, "target"))
		assert.Equal(t, s.MustHistory()[1].Fingerprint, s.Compare("target").Document.Missing[0].Series)
		assert.Empty(t, missing(s, "old"))
	})
	for name, between := range map[string]Measured{
		"partial": {Order: 3, Partial: true}, "unsealed": {Order: 3, Shard: Shard(1, 2)}, "dirty": {Order: 3, Tree: events.Dirty},
		"later": {Order: 9}, "on another machine": {Order: 3, Machine: "m2"}, "of another suite": {Order: 3, Suite: "web"},
	} {
		rule("not of one that is "+name, func(t *testing.T, s *Store) {
			between.Key = "between"
			s.Add(run(between, "a", "x"))
			assert.Equal(t, []string{"b", "c"}, missing(s, "target"))
		})
	}
	rule("nor of a retracted one", func(t *testing.T, s *Store) {
		s.Add(Retract("base"))
		assert.Equal(t, []string{"gone"}, missing(s, "target"))
	})
	rule("a run that is partial on purpose lacks nothing", func(t *testing.T, s *Store) {
		s.Add(run(Measured{Key: "subset", Order: 9, Partial: true}, "a"))
		assert.Empty(t, missing(s, "subset"))
	})
}

func TestDocumentsDoNotDependOnTheOrderOfArrival(t *testing.T) {
	parts := []Measured{
		Measured{Key: "r1", Order: 1}.With(Timed("a", 1)),
		Measured{Key: "r2", Order: 1}.With(Timed("a", 2), Timed("a"), Timed("a", 4)),
		// The first shard of r3 starts before r4, and its second after.
		Measured{Key: "r3", Order: 2, Minute: 1, Shard: Shard(1, 2)}.With(Timed("early", 5)),
		Measured{Key: "r3", Order: 2, Minute: 3, Shard: Shard(2, 2), System: `{"k":1}`}.With(Timed("late", 6)),
		Measured{Key: "r4", Order: 2, Minute: 2}.With(Timed("late", 7)),
		Measured{Key: "r5", Order: 3}.With(Timed("late", 8)),
		Measured{Key: "r6", Order: 4, Shard: Shard(1, 2), Machine: "m2"}.With(Timed("a"), Timed("a", 1)),
		Measured{Key: "r6", Order: 4, Shard: Shard(2, 2)}.With(Timed("a"), Timed("a", 9), Timed("early", 9)),
	}
	random := rand.New(rand.NewPCG(1, 1))
	var want []string
	for range 8 {
		s := NewStore(t)
		s.Add(Each(parts, func(m Measured) any { return m })...)
		got := Each([]string{"r1", "r2", "r3", "r4", "r5", "r6"}, func(run string) string { return s.JSON(s.Compare(run).Document) })
		if want == nil {
			want = got
		}
		require.Equal(t, want, got)
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
}

func TestASeriesKeepsItsDirectionAndAConditionIsNotMissing(t *testing.T) {
	s := NewStore(t)
	run := func(order int, score float64, direction events.Direction, collections events.Kind) Measured {
		points, gc := Timed("score", score), Timed("gc", 1)
		points.Measurement.Quantity, gc.Measurement.Kind = events.Quantity{Name: "value", Unit: "points", Direction: direction}, collections
		return Measured{Key: fmt.Sprint("r", order), Order: order}.With(points, gc)
	}
	for order := 1; order <= 5; order++ {
		s.Add(run(order, 100, events.HigherIsBetter, ""))
	}
	s.Add(run(6, 90, "", events.Condition))
	assert.Equal(t, "score regressed", s.Found("r6"))
	assert.Empty(t, s.Compare("r6").Document.Missing)
}
