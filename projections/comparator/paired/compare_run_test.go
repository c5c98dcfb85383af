package paired_test

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/schemas"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestMain(m *testing.M) { Main(m) }

func TestPairedRelative(t *testing.T) {
	const huge = math.MaxFloat64
	none, rule := math.NaN(), Projects(t)
	exact := func(q *events.Quantity) { q.Deterministic = new(true) }
	for _, c := range []struct {
		name                     string
		values                   []float64
		quantity                 func(*events.Quantity)
		want                     string
		reference, effect, noise float64
	}{
		{"beyond three errors", []float64{10, 12, 20, 26, 40, 56}, nil, "regressed", 20, 0.3, 0.1 / math.Sqrt(3)},
		{"within three errors", []float64{10, 10, 20, 22, 40, 48}, nil, "no-change-detected", 20, 0.1, 0.1 / math.Sqrt(3)},
		{"a fall", []float64{2, 1, 4, 2, 8, 4}, nil, "improved", 4, -0.5, 0},
		{"higher is better", []float64{2, 1, 4, 2, 8, 4}, func(q *events.Quantity) { q.Direction = events.HigherIsBetter }, "regressed", 4, -0.5, 0},
		{"no direction", []float64{2, 1, 4, 2, 8, 4}, func(q *events.Quantity) { q.Direction = "" }, "changed", 4, -0.5, 0},
		{"no spread and no move", []float64{.1, .1, .1, .1, .1, .1}, nil, "no-change-detected", .1, 0, 0},
		{"a fall below a negative baseline", []float64{-2, -3, -2, -3, -2, -3}, nil, "improved", -2, 0.5, 0},
		{"two rounds", []float64{2, 3, 4, 6}, nil, "indeterminate insufficient-rounds", 3, 0.5, none},
		{"a zero baseline in one round", []float64{1, 1, 0, 1, 1, 1}, nil, "indeterminate zero-baseline", 1, none, none},
		{"zero against zero in one round", []float64{1, 2, 0, 0, 1, 2}, nil, "indeterminate zero-baseline", 1, none, none},
		{"zero throughout", []float64{0, 0, 0, 0, 0, 0}, nil, "no-change-detected", 0, 0, 0},
		{"an effect beyond any number", []float64{1e-300, 1e300, 1e-300, 1e300, 1e-300, 1e300}, nil, "regressed", 1e-300, huge, 0},
		{"deterministic", []float64{1000, 1001}, exact, "regressed", 1000, 0.001, none},
		{"deterministic and equal", []float64{7, 7}, exact, "no-change-detected", 7, 0, none},
		{"deterministic from zero", []float64{0, 5}, exact, "regressed", 0, 1, none},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			d := NewDuel(events.Variants).Measure("w", c.values...)
			d.Method = "paired-relative"
			if c.quantity != nil {
				d.Change(everyTurn, func(t *Turn) { c.quantity(&t.Measurement.Quantity) })
			}
			doc := fight(s, d)
			require.Equal(t, "w "+c.want, findings(doc))
			u := doc.Units[0]
			assert.Equal(t, len(c.values)/2, u.Rounds)
			for got, want := range map[**float64]float64{&u.ReferenceEstimate: c.reference, &u.Effect: c.effect, &u.Noise: c.noise} {
				if assert.Equal(t, math.IsNaN(want), *got == nil) && *got != nil {
					assert.InDelta(t, want, **got, 1e-12)
				}
			}
			if u.Noise != nil {
				assert.Equal(t, 3**u.Noise, *u.Threshold)
			}
		})
	}
}

func pairedSetting(key, value string) comparator.Options {
	return comparator.Options{Method: "paired-relative", Set: map[string]string{key: value}}
}

func TestRunOptions(t *testing.T) {
	s, d := NewStore(t), NewDuel(events.Revisions).Measure("w", 10, 12, 10, 13)
	s.Add(d.Change(contenders, func(t *Turn) { t.Measurement.Observations.Values = append(t.Measurement.Observations.Values, 5, 20) }))
	o := comparator.RunOptions{Profile: events.Revisions, Baseline: "aaa", Options: pairedSetting("min_rounds", "2")}
	doc := &compareSides(s, o).Document
	assert.Equal(t, "w regressed", findings(doc))
	assert.JSONEq(t, `{"k":3,"min_rounds":2}`, doc.Method.Configuration.String())
	o.Estimator = "min"
	assert.Equal(t, "w improved", findings(&compareSides(s, o).Document))
	o.Baseline = "commit1"
	assert.Equal(t, `"`+TreeOf("b")+`"`, string(compareSides(s, o).Document.Baseline))

	for want, o := range map[string]comparator.RunOptions{
		"the run varies in provenance.labels.impl, provenance.subject_tree": {},
		"is not a profile":                {Profile: "duet"},
		"needs --varying":                 {Profile: events.Variants},
		"no result has provenance.labels": {Profile: events.Environments, Varying: "build"},
		`the run has "new", "old"`:        {Profile: events.Environments, Varying: "impl"},
		"is ambiguous":                    {Profile: events.Revisions, Baseline: "commit"},
		"needs at least 2":                {Options: pairedSetting("min_rounds", "1")},
		"must not be negative":            {Options: pairedSetting("k", "-1")},
		"is not a setting":                {Options: pairedSetting("window", "9")},
		"is not a method for this mode":   {Options: comparator.Options{Method: "dispersion-scaled"}},
		"is not an estimator":             {Options: comparator.Options{Estimator: "mode"}},
	} {
		_, err := s.CompareRun(Background, s.Scope, "duel", o)
		assert.ErrorContains(t, err, want)
	}
}

func TestSidesOfAnyShape(t *testing.T) {
	rule := Projects(t)
	for _, c := range []struct{ name, given, baseline, contender string }{
		{"n", "8.0", `8`, `16`},
		{"jvm.opts.gc", "true", `true`, `false`},
		{"a/b c", "[1, 2]", `[1,2]`, `"x"`},
		{"n", "8", `"8"`, `8`},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			d := UsualDuel(events.Variants).Change(everyTurn, func(t *Turn) {
				t.Workload.Parameters = Object(fmt.Sprintf(`{%q:%s,"jvm":1}`, c.name, []string{c.baseline, c.contender}[t.Side]))
			})
			d.Varying, d.Baseline = "coordinates.workload.parameters."+c.name, c.given
			doc := fight(s, d)
			assert.Equal(t, bothStay, findings(doc))
			assert.Equal(t, []string{c.baseline, c.contender}, []string{string(doc.Baseline), string(doc.Contender)})
			assert.Equal(t, `{"jvm":1}`, doc.Units[0].Workload.Parameters.String())
		})
	}
	rule("a nested label", func(t *testing.T, s *Store) {
		d := UsualDuel(events.Environments).Change(everyTurn, func(t *Turn) {
			t.Provenance.Labels = Object(`{"ci":{"job":1},"ci.job":` + t.Provenance.Labels.String() + `}`)
		})
		d.Varying = "provenance.labels.ci.job.impl"
		assert.Equal(t, bothStay, findings(fight(s, d)))
	})
}

func TestAnchorsCancelTheMachine(t *testing.T) {
	d := UsualDuel(events.CrossMachine).Change(contenders, func(t *Turn) { t.Measurement.Observations.Values[0] *= 4 })
	d.Change(everyTurn, func(t *Turn) { t.Measurement.Observations.Values[0] *= 2 }).Baseline = `{ "name": "m1" }`
	doc := fight(NewStore(t), d)
	require.Equal(t, bothStay, findings(doc))
	assert.Equal(t, []float64{4, 0.5}, []float64{*doc.Units[1].ReferenceEstimate, *doc.Units[1].Effect})
	assert.JSONEq(t, `{"name":"m2"}`, string(doc.Contender))
	assert.Equal(t, []events.Object{Object(`{"role":"anchor","quantity":"wall-time"}`)}, doc.Estimator.Inputs)
}

// In harness output each attempt is a context with many results, whose keys are derived.
func TestRunFromHarnessOutput(t *testing.T) {
	s := NewStore(t)
	part := func(shardIndex int, workload string, slower float64) []events.Event {
		pairing := &events.Pairing{Profile: events.Environments, Varying: "provenance.labels.impl", Baseline: "old"}
		all := EventsOf(&events.PartOpened{Run: "duel", Shard: Shard(shardIndex, 2), Pairing: pairing})
		for _, t := range NewDuel(events.Environments).Measure(workload, 1, slower, 1, slower, 1, slower).Turns {
			t.IngestKey, t.AttemptKey, t.Provenance.RunKey = "", "", ""
			heat := *t.Result
			heat.Measurement.Quantity.Name, heat.Measurement.Kind = "temperature", events.Condition
			all = append(all, EventsOf(t.Context, &heat, t.Result)...)
		}
		return all
	}
	s.Add(part(1, "calm", 9))
	s.Add(part(1, "calm", 1), part(2, "slow", 2), &events.RunSealed{Run: "duel", Estimator: "benchx/min/v1"})
	doc := &compareSides(s, comparator.RunOptions{}).Document
	assert.Equal(t, bothStay, findings(doc))
	assert.Equal(t, "typical", doc.Estimator.Name, "a seal is for history mode")
	assert.Len(t, doc.Inputs, 18)
	assert.Equal(t, slices.Repeat([]string{"superseded"}, 6), Each(doc.Exclusions, func(e comparator.Exclusion) string { return e.Reason }))
	assert.Equal(t, calmStays+", slow improved", findings(&compareSides(s, comparator.RunOptions{Baseline: "new"}).Document))
}

func TestRunModeFollowsCorrections(t *testing.T) {
	s, d := NewStore(t), UsualDuel(events.Revisions)
	position := s.Add(d).Position
	before := compareSides(s, d.RunOptions).Document
	slow := events.SeriesRef{Workload: "slow", Quantity: "wall-time"}
	require.NoError(t, slow.Series.UnmarshalText([]byte(before.Units[1].Series.Baseline)))

	s.Add(&events.ResultsRetracted{Selection: events.Selection{Run: "duel", Series: []events.SeriesRef{slow}, Reason: "wrong input"}})
	doc := &compareSides(s, d.RunOptions).Document
	assert.Equal(t, calmStays, findings(doc))
	assert.Len(t, doc.Exclusions, 6)

	s.Add(Retract("duel"))
	doc = &compareSides(s, d.RunOptions).Document
	assert.Equal(t, "calm indeterminate insufficient-rounds, slow indeterminate insufficient-rounds", findings(doc))
	assert.Len(t, doc.Exclusions, 12)

	s.MustRebuild()
	assert.Equal(t, s.JSON(&before), s.JSON(&compareSides(s.At(position), d.RunOptions).Document))
}

func TestEveryRunModePropertyIsProduced(t *testing.T) {
	d := UsualDuel(events.Variants).Measure("broken", 1, 1, 1, 1).Measure("uneven", 1, 1, 1, 1).Measure("lone", 1, 1)
	d.Drop(contenderIn("uneven", 2)).Drop(contendersOf("lone")).Change(contenderIn("broken", 1), func(t *Turn) { t.Fail(events.StatusError) })
	d.Change(everyTurn, func(t *Turn) {
		t.Workload.Parameters = Object(strings.Replace(t.Workload.Parameters.String(), "{", `{"n":1,`, 1))
		t.Trace.Info = Object(`{"how_built":"make","activation":". env","shell":"bash -e","target_provider":{"name":"nix","version":"2","pin":1}}`)
		t.Environment.System = Object(fmt.Sprintf(`{"process":{"environment":{"THREADS":%d,"UNSET":null}}}`, t.Side))
		t.Provenance.BenchmarkDirty = events.Dirty
	})
	s := NewStore(t)
	doc := fight(s, d)
	assert.True(t, doc.LocalOnly)
	assert.JSONEq(t, `{"how_built":"make","activation":". env","shell":"bash%20-e","target_provider":{"name":"nix","version":"2"},"observed_env":{"THREADS":"1"}}`,
		s.JSON(doc.Sides.Contender))

	var schema map[string]any
	var produced any
	text, err := fs.ReadFile(schemas.Files(), "comparison-document.schema.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	require.NoError(t, json.Unmarshal([]byte(s.JSON(doc)), &produced))
	defs := schema["$defs"].(map[string]any)
	schema["properties"].(map[string]any)["units"] = map[string]any{"items": defs["runUnit"]}
	assert.ElementsMatch(t, []string{
		".estimator.inputs",  // cross-machine only
		".missing.series",    // history mode
		".units.provisional", // history mode
	}, Unproduced(defs, schema, "", []any{produced}))
}

// Whatever a run holds, its document is valid, and the same however the results arrive.
func TestRunDocumentIgnoresArrival(t *testing.T) {
	shared, count := NewStore(t), 0
	values := rapid.SampledFrom([]float64{0, 1, 1, 2, 3.5, -4, 1e-300, math.MaxFloat64, -math.MaxFloat64})
	faults := []func(*Turn){
		func(t *Turn) { t.Fail(events.StatusError) },
		func(t *Turn) { t.Protocol = Object(`{"gc":1}`) },
		func(t *Turn) { t.Procedure = Object(`{"round":1}`) },
		func(t *Turn) { t.Trace.Info = Object(`{"how_built":"` + t.IngestKey + `"}`) },
		func(t *Turn) { t.Environment.System = Object(`{"load":"` + t.IngestKey + `"}`) },
	}
	rapid.Check(t, func(t *rapid.T) {
		d := NewDuel(rapid.SampledFrom(events.Profiles()).Draw(t, "profile"))
		for _, name := range []string{"x", "y", "z"} {
			d.Measure(name, rapid.SliceOfN(values, 8, 8).Draw(t, name)...)
		}
		for _, fault := range rapid.SliceOfN(rapid.SampledFrom(faults), 0, 3).Draw(t, "faults") {
			fault(rapid.SampledFrom(d.Turns).Draw(t, "turn"))
		}
		count++
		// A project's name is in its fingerprints, so the second order needs a store of its own.
		name := fmt.Sprint("p", count)
		first, second := shared.In(t, name), NewStore(t).In(t, name)
		want := first.JSON(fight(first, d))
		shuffled := rapid.Permutation(d.Turns).Draw(t, "order")
		for d.Turns = range slices.Chunk(shuffled, 10) {
			second.Add(d)
		}
		require.Equal(t, want, second.JSON(&compareSides(second, d.RunOptions).Document))
	})
}
