package ledger_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
)

// trend records a run for each result, in native order. The last is "target".
func (s *store) trend(results ...*events.Result) {
	s.t.Helper()
	var all []any
	for i, r := range results {
		run := measured{key: fmt.Sprint("r", i+1), order: i + 1}.with(r)
		if i == len(results)-1 {
			run.key = "target"
		}
		all = append(all, run)
	}
	s.add(all...)
}

func times(values ...float64) []*events.Result {
	return each(values, func(v float64) *events.Result { return timed("w", v) })
}

var dispersion = comparator.Options{Method: "dispersion-scaled"}

func setting(key, value string) comparator.Options {
	return comparator.Options{Method: dispersion.Method, Set: map[string]string{key: value}}
}

// only returns a report's one unit, and its reference values.
func only(t *testing.T, r *comparator.Report) (comparator.Unit, []float64) {
	t.Helper()
	require.Len(t, r.Document.Units, 1)
	return r.Document.Units[0], r.Details[0].Points
}

// reference returns the reference values of the run "target".
func (s *store) reference(t *testing.T) []float64 {
	t.Helper()
	_, values := only(t, s.compare("target"))
	return values
}

func reasons(doc comparator.Document) []string {
	return each(doc.Exclusions, func(e comparator.Exclusion) string { return e.Reason })
}

func TestDispersionScaled(t *testing.T) {
	const huge = math.MaxFloat64
	lower, higher := events.LowerIsBetter, events.HigherIsBetter
	rule := projects(t)
	for _, c := range []struct {
		name                     string
		values                   []float64
		direction                events.Direction
		want                     analysis.Verdict
		reference, effect, noise float64
		caveats                  int
	}{
		{"within three deviations", []float64{7, 9, 8, 7, 9, 10}, lower, "no-change-detected", 8, 0.25, 0.125, 0},
		{"exactly at the threshold", []float64{7, 9, 8, 7, 9, 11}, lower, "no-change-detected", 8, 0.375, 0.125, 0},
		{"a rise where lower is better", []float64{7, 9, 8, 7, 9, 12}, lower, "regressed", 8, 0.5, 0.125, 0},
		{"a fall where lower is better", []float64{7, 9, 8, 7, 9, 4}, lower, "improved", 8, -0.5, 0.125, 0},
		{"a rise where higher is better", []float64{7, 9, 8, 7, 9, 12}, higher, "improved", 8, 0.5, 0.125, 0},
		{"a fall where higher is better", []float64{7, 9, 8, 7, 9, 4}, higher, "regressed", 8, -0.5, 0.125, 0},
		{"no direction", []float64{7, 9, 8, 7, 9, 12}, "", "changed", 8, 0.5, 0.125, 0},
		{"the reference is the median", []float64{2, 2, 2, 10, 3}, lower, "no-change-detected", 2, 0.5, 2, 0},
		{"zero spread", []float64{3, 3, 3, 3, 30}, lower, "regressed", 3, 9, 0, 1},
		{"zero spread and no move", []float64{.1, .1, .1, .1, .1, .1, .1}, lower, "no-change-detected", .1, 0, 0, 0},
		{"a zero reference", []float64{0, 0, 0, 0, 1}, lower, "regressed", 0, 1, 0, 2},
		{"a fall from zero", []float64{0, 0, 0, 0, -5}, lower, "improved", 0, -1, 0, 2},
		{"zero throughout", []float64{0, 0, 0, 0, 0}, lower, "no-change-detected", 0, 0, 0, 0},
		{"a noisy zero", []float64{-1, 1, 0, -1, 1, 2}, lower, "no-change-detected", 0, 1, 0.5, 1},
		{"a fall below a negative reference", []float64{-7, -9, -8, -7, -9, -12}, lower, "improved", -8, 0.5, 0.125, 0},
		{"a rise through zero", []float64{-7, -9, -8, -7, -9, 8}, lower, "regressed", -8, -2, 0.125, 0},
		{"the largest values", []float64{huge, huge, huge, huge, huge / 2}, lower, "improved", huge, -0.5, 0, 1},
		{"an effect beyond any number", []float64{1e-300, 1e-300, 1e-300, 1e-300, 1e300}, lower, "regressed", 1e-300, huge, 0, 1},
		{"a spread as large as any number", []float64{-huge, huge, 0, -huge, huge, huge}, lower, "no-change-detected", 0, 1, 1, 1},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			results := times(c.values...)
			for _, r := range results {
				r.Measurement.Quantity.Direction = c.direction
			}
			s.trend(results...)
			u, points := only(t, s.compareWith("target", dispersion))
			assert.Equal(t, c.want, u.Verdict)
			assert.Equal(t, c.values[:len(c.values)-1], points)
			assert.Equal(t, []float64{c.reference, c.effect, c.noise, 3 * c.noise}, []float64{*u.ReferenceEstimate, *u.Effect, *u.Noise, *u.Threshold})
			assert.Len(t, u.Caveats, c.caveats)
		})
	}
	rule("a deterministic quantity needs one point and has no noise", func(t *testing.T, s *store) {
		results := times(1e9, 5, 5, 5.000001)
		for _, r := range results {
			r.Measurement.Quantity.Deterministic = new(true)
		}
		s.trend(results...)
		for run, want := range map[string]analysis.Verdict{"r1": "indeterminate", "r2": "improved", "r3": "no-change-detected", "target": "regressed"} {
			u, _ := only(t, s.compare(run))
			assert.Equal(t, want, u.Verdict, run)
			assert.Nil(t, u.Noise)
		}
		assert.Equal(t, []float64{5}, s.reference(t))
	})
}

func TestMethodConfiguration(t *testing.T) {
	s := newStore(t)
	var values []float64
	for i := range 25 {
		values = append(values, float64(100+i))
	}
	s.trend(times(values...)...)

	_, window := only(t, s.compareWith("target", dispersion))
	assert.Equal(t, values[4:24], window, "the window is 20")
	for run, want := range map[string]string{"r1": "insufficient-history", "r4": "insufficient-history", "r5": ""} {
		u, _ := only(t, s.compare(run))
		assert.Equal(t, want, u.Reason, run)
	}
	report := s.compareWith("r4", comparator.Options{Method: "dispersion-scaled", Set: map[string]string{"k": "1.5", "window": "2", "min_points": "2"}})
	u, points := only(t, report)
	assert.Equal(t, []float64{101, 102}, points)
	assert.Equal(t, analysis.Regressed, u.Verdict)
	assert.Equal(t, analysis.Method{
		Name: "benchx/dispersion-scaled", Version: "v1", EffectMeasure: "relative",
		Configuration: object(`{"k":1.5,"window":2,"min_points":2,"duplicates":"median","zero_reference_effect":1,"provisional_noise":0}`),
	}, report.Document.Method)

	for want, o := range map[string]comparator.Options{
		"is not a method":           {Method: "benchx/paired-relative"},
		"is not an estimator":       {Estimator: "mode"},
		"is not a setting":          setting("K", "1"),
		"must not be negative":      setting("k", "-1"),
		`k cannot be "NaN"`:         setting("k", "NaN"),
		`k cannot be "1e999"`:       setting("k", "1e999"),
		`k cannot be "null"`:        setting("k", "null"),
		`window cannot be "4.5"`:    setting("window", "4.5"),
		"must be from min_points":   setting("window", "3"),
		"needs at least 2":          setting("min_points", "1"),
		`"median" or "refuse"`:      setting("duplicates", "first"),
		"zero_reference_effect is ": setting("zero_reference_effect", "0"),
	} {
		_, err := s.CompareHistory(t.Context(), s.scope, "target", o)
		assert.ErrorContains(t, err, want)
	}
}

func TestEstimators(t *testing.T) {
	summarised := func(estimates map[string]float64) *events.Result {
		r := timed("w", 0)
		r.Measurement.Observations = events.Observations{}
		for name, value := range estimates {
			r.Measurement.Summaries = append(r.Measurement.Summaries, events.Summary{
				Type: events.SummaryEstimate, Source: events.ProducerSource, Value: &value,
				Estimator: &events.Estimator{Name: name, MethodVersion: "v1", InputLevel: "observations"},
			})
		}
		return r
	}
	warmedUp := edit(timed("w", 100, 1, 3), func(r *events.Result) {
		r.Measurement.Observations.Details = []*events.ObservationDetail{{Included: new(false), ExclusionReason: "warm-up"}, nil, nil}
	})
	rule := projects(t)
	for _, c := range []struct {
		name   string
		result *events.Result
		want   string // typical, median, mean and min
	}{
		{"observations", timed("w", 9, 1, 2, 4), "[3,3,4,1]"},
		{"only the included ones", warmedUp, "[2,2,2,1]"},
		{"the producer's one central estimate", summarised(map[string]float64{"slope": 5, "min": 4}), "[5,null,null,4]"},
		{"its median before its mean", summarised(map[string]float64{"mean": 6, "median": 5}), "[5,5,6,null]"},
		{"no central estimate", summarised(map[string]float64{"slope": 5, "mode": 4}), "[null,null,null,null]"},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			s.trend(c.result)
			assert.Equal(t, c.want, s.json(each([]string{"", "benchx/median/v1", "benchx/mean", "min"}, func(estimator string) *float64 {
				report := s.compareWith("target", comparator.Options{Estimator: estimator})
				assert.Equal(t, report.Details[0].Value == nil, report.Document.Units[0].Reason == "target-no-estimate")
				return report.Details[0].Value
			})))
		})
	}
}

func TestFingerprints(t *testing.T) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	s := newStore(t)
	s.add(measured{key: "r", system: `{"kernel":"6.1"}`}.with(edit(timed("w", 1), func(r *events.Result) {
		r.Workload.Parameters, r.Workload.Dataset = object(`{"z":1.0,"a":"é"}`), &events.Dataset{Name: "d"}
	})))
	comparison := hash("benchmark-comparison-v1\x00benchledger/identity/v1\x00" +
		`{"coordinates":{"environment":{"identity":{"name":"m1"},"schema_version":"test/v1"},"protocol":{},` +
		`"subject":{"components":[{"role":"primary"}],"name":"core"},` +
		`"workload":{"dataset":{"name":"d"},"name":"w","parameters":{"a":"é","z":1}}},"project":"demo"}`)
	fingerprint := func(estimator string) string {
		return hash("benchmark-series-v6\x00" + comparison + "\x00wall-time\x00" + hash("benchmark-estimator-v1\x00"+estimator))
	}
	assert.Equal(t, fingerprint(`{"input_level":"observations","method_version":"benchx/min/v1","name":"min"}`),
		s.compareWith("r", comparator.Options{Estimator: "min"}).Document.Units[0].Series)
	typical := fingerprint(`{"input_level":"observations","method_version":"benchledger/typical/v1","name":"typical",` +
		`"parameters":{"statistic":"median","without_observations":"producer-estimate"}}`)
	assert.Equal(t, typical, s.compare("r").Document.Units[0].Series)
	assert.Equal(t, typical, s.history()[0].Fingerprint)
}

func TestIdentity(t *testing.T) {
	rule := projects(t, measured{key: "base", order: 1, system: `{"os":{"kernel":"6.1","name":"linux"}}`}.with(timed("w", 1)))
	target := func(change func(*events.Context, *events.Result)) []events.Event {
		all := measured{key: "target", order: 2, system: `{"os":{"kernel":"6.1","name":"linux"}}`}.with(timed("w", 2)).events()
		change(all[1].Body.(*events.Context), all[2].Body.(*events.Result))
		return all
	}
	for name, change := range map[string]func(*events.Context, *events.Result){
		"suite":         func(c *events.Context, _ *events.Result) { c.Subject.Name = "other" },
		"configuration": func(c *events.Context, _ *events.Result) { c.Subject.Configuration = object(`{"lto":true}`) },
		"protocol":      func(c *events.Context, _ *events.Result) { c.Protocol = object(`{"cache":"cold"}`) },
		"machine":       func(c *events.Context, _ *events.Result) { c.Environment.Identity = object(`{"name":"m2"}`) },
		"resources":     func(c *events.Context, _ *events.Result) { c.ResourceSelection = object(`{"cpus":2}`) },
		"parameters":    func(_ *events.Context, r *events.Result) { r.Workload.Parameters = object(`{"n":1}`) },
		"dataset":       func(_ *events.Context, r *events.Result) { r.Workload.Dataset = &events.Dataset{Name: "d"} },
		"quantity":      func(_ *events.Context, r *events.Result) { r.Measurement.Quantity.Name = "cpu-time" },
	} {
		rule("another "+name+" is another series", func(t *testing.T, s *store) {
			s.add(target(change))
			assert.Empty(t, s.reference(t))
			assert.NotEqual(t, s.history()[0].Fingerprint, s.history()[1].Fingerprint)
		})
	}
	rule("source, benchmark and system are only shown", func(t *testing.T, s *store) {
		s.add(target(func(c *events.Context, _ *events.Result) {
			c.Source.URI, c.Benchmark = "https://example.org/fork.git", &events.Benchmark{Source: c.Source}
			c.Environment.System = object(`{"os":{"kernel":"6.8","name":"linux"},"a/b c~":1}`)
		}))
		u, points := only(t, s.compare("target"))
		assert.Equal(t, []float64{1}, points)
		assert.Equal(t, []string{
			"/benchmark/source/uri", "/coordinates/environment/system/a~1b%20c~0", "/coordinates/environment/system/os/kernel", "/source/uri",
		}, u.UnmatchedDifferences)
	})
}

func TestOrderOfReferences(t *testing.T) {
	rule := projects(t)
	record := func(s *store, runs ...measured) {
		for i, run := range runs {
			run.key = fmt.Sprint("r", i+1)
			s.add(run.with(timed("w", float64(i+1))))
		}
	}
	for _, c := range []struct {
		name     string
		runs     []measured // r1, r2 and so on, which measured 1, 2 and so on; r1 is the target
		ordering comparator.Ordering
		want     []float64
	}{
		{"native order comes first", []measured{{order: 5, day: 1}, {order: 4, day: 2}, {order: 6}, {order: -3, day: 3}}, "native-order", []float64{4, 2}},
		{"then native time", []measured{{day: 5}, {day: 4}, {day: 6}, {day: 3, order: 9, minute: 9}, {order: 1}}, "native-time", []float64{4, 2}},
		{"time serves a project that has just begun to number revisions", []measured{{order: 1, day: 5}, {day: 4}}, "native-time", []float64{2}},
		{"arrival and start are no order", []measured{{minute: 9}, {order: 1, day: 1}, {}}, "", []float64{}},
		{"runs at one revision go by start", []measured{{order: 1, minute: 5}, {order: 1, minute: 4}, {order: 1, minute: 6}, {order: 1}}, "native-order", []float64{4, 2}},
		{"a dirty result is no reference", []measured{{order: 3}, {order: 2, tree: events.Dirty}, {order: 1}}, "native-order", []float64{3}},
		{"a dirty target comes just after its revision", []measured{{order: 2, tree: events.Dirty}, {order: 2, minute: 9}, {order: 3}}, "native-order", []float64{2}},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			record(s, c.runs...)
			u, points := only(t, s.compare("r1"))
			assert.Equal(t, c.want, points)
			assert.Equal(t, c.ordering, u.Ordering)
			assert.Equal(t, c.ordering == "", u.Reason == "no-ordering")
		})
	}
	rule("a change with the same code says so", func(t *testing.T, s *store) {
		s.trend(times(10, 11, 9, 10)...)
		s.add(measured{key: "nightly", order: 4, minute: 1}.with(timed("w", 20)))
		u, _ := only(t, s.compare("nightly"))
		require.Len(t, u.Caveats, 1)
		assert.Contains(t, u.Caveats[0], "The code was the same")
	})
	rule("any input that is not known to be clean keeps a document local", func(t *testing.T, s *store) {
		record(s, measured{order: 1}, measured{order: 1, tree: events.Dirty}, measured{order: 2}, measured{order: 3, tree: events.UnknownState}, measured{order: 4})
		assert.Equal(t, []bool{false, true, false, true, true},
			each([]string{"r1", "r2", "r3", "r4", "r5"}, func(run string) bool { return s.compare(run).Document.LocalOnly }))
	})
}

func TestEvidence(t *testing.T) {
	status := func(status events.Status, values ...float64) *events.Result {
		return edit(timed("w", values...), func(r *events.Result) { r.Measurement.Status, r.Measurement.Reason = status, "timeout" })
	}
	rule := projects(t)
	rule("failed and retracted results are excluded, and take no place in the window", func(t *testing.T, s *store) {
		s.trend(timed("w", 1), timed("w", 2), timed("w"), timed("w", 3), status(events.StatusPartial, 50), timed("w", 60),
			status(events.StatusSkipped), timed("w", 4), timed("w", 5))
		s.add(retract("r6"))
		report := s.compareWith("target", setting("window", "4"))
		assert.Equal(t, []float64{1, 2, 3, 4}, report.Details[0].Points)
		assert.ElementsMatch(t, []string{"status error", "status partial", "retracted", "status skipped"}, reasons(report.Document))
		assert.Len(t, report.Document.Inputs, 9)
	})
	rule("a target without an estimate is never replaced by an older point", func(t *testing.T, s *store) {
		s.trend(times(1, 2, 3, 4, 5)...)
		s.add(measured{key: "broken", order: 9}.with(timed("w", 6), timed("w")), retract("target"))
		for run, want := range map[string]string{"broken": "target-error", "target": "target-retracted"} {
			u, _ := only(t, s.compare(run))
			assert.Equal(t, analysis.Outcome{Verdict: analysis.Indeterminate, Reason: want}, u.Outcome)
		}
	})
	rule("a run's attempts are one point, and a target is the last", func(t *testing.T, s *store) {
		s.add(measured{key: "r0", order: -1}.with(times(9, 1, 5)...), measured{key: "many", order: 9}.with(times(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.5)...))
		s.trend(times(2, 3, 4, 5)...)
		u, points := only(t, s.compare("target"))
		assert.Equal(t, []float64{5, 2, 3, 4}, points)
		assert.Len(t, u.Reference, 6)
		assert.Equal(t, 0.5, *s.compare("many").Details[0].Value)
		u, _ = only(t, s.compareWith("target", setting("duplicates", "refuse")))
		assert.Equal(t, "duplicate-points", u.Reason)
	})
	rule("a condition is stored and never compared", func(t *testing.T, s *store) {
		s.trend(timed("w", 1), edit(timed("w", 70), func(r *events.Result) { r.Measurement.Kind = events.Condition }), timed("w", 2))
		assert.Len(t, s.history()[0].Points, 3)
		assert.Empty(t, s.compare("r2").Document.Units)
		assert.Equal(t, []float64{1}, s.reference(t))
	})
}

func TestMissingSeries(t *testing.T) {
	run := func(m measured, workloads ...string) measured {
		return m.with(each(workloads, func(w string) *events.Result { return timed(w, 1) })...)
	}
	missing := func(s *store, key string) []string {
		return each(s.compare(key).Document.Missing, func(m comparator.Missing) string { return m.Workload.Name })
	}
	rule := projects(t, run(measured{key: "old", order: 1}, "a", "gone"), run(measured{key: "base", order: 2}, "a", "c", "b"),
		run(measured{key: "target", order: 8}, "a", "new"))
	rule("are those of the nearest complete run", func(t *testing.T, s *store) {
		assert.Equal(t, []string{"b", "c"}, missing(s, "target"))
		assert.Equal(t, s.history()[1].Fingerprint, s.compare("target").Document.Missing[0].Series)
		assert.Empty(t, missing(s, "old"))
	})
	for name, between := range map[string]measured{
		"partial": {order: 3, partial: true}, "unsealed": {order: 3, shard: shard(1, 2)}, "dirty": {order: 3, tree: events.Dirty},
		"later": {order: 9}, "on another machine": {order: 3, machine: "m2"}, "of another suite": {order: 3, suite: "web"},
	} {
		rule("not of one that is "+name, func(t *testing.T, s *store) {
			between.key = "between"
			s.add(run(between, "a", "x"))
			assert.Equal(t, []string{"b", "c"}, missing(s, "target"))
		})
	}
	rule("nor of a retracted one", func(t *testing.T, s *store) {
		s.add(retract("base"))
		assert.Equal(t, []string{"gone"}, missing(s, "target"))
	})
	rule("a run that is partial on purpose lacks nothing", func(t *testing.T, s *store) {
		s.add(run(measured{key: "subset", order: 9, partial: true}, "a"))
		assert.Empty(t, missing(s, "subset"))
	})
}

func TestDocumentsDoNotDependOnTheOrderOfArrival(t *testing.T) {
	parts := []measured{
		measured{key: "r1", order: 1}.with(timed("a", 1)),
		measured{key: "r2", order: 1}.with(timed("a", 2), timed("a"), timed("a", 4)),
		// The first shard of r3 starts before r4, and its second after.
		measured{key: "r3", order: 2, minute: 1, shard: shard(1, 2)}.with(timed("early", 5)),
		measured{key: "r3", order: 2, minute: 3, shard: shard(2, 2), system: `{"k":1}`}.with(timed("late", 6)),
		measured{key: "r4", order: 2, minute: 2}.with(timed("late", 7)),
		measured{key: "r5", order: 3}.with(timed("late", 8)),
		measured{key: "r6", order: 4, shard: shard(1, 2), machine: "m2"}.with(timed("a"), timed("a", 1)),
		measured{key: "r6", order: 4, shard: shard(2, 2)}.with(timed("a"), timed("a", 9), timed("early", 9)),
	}
	random := rand.New(rand.NewPCG(1, 1))
	var want []string
	for range 8 {
		s := newStore(t)
		s.add(each(parts, func(m measured) any { return m })...)
		got := each([]string{"r1", "r2", "r3", "r4", "r5", "r6"}, func(run string) string { return s.json(s.compare(run).Document) })
		if want == nil {
			want = got
		}
		require.Equal(t, want, got)
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
}
