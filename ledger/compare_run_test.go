package ledger_test

import (
	"fmt"
	"io/fs"
	"maps"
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
)

func TestPairedRelative(t *testing.T) {
	const huge = math.MaxFloat64
	none, rule := math.NaN(), projects(t)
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
		rule(c.name, func(t *testing.T, s *store) {
			d := newDuel(events.Variants).measure("w", c.values...)
			d.Method = "paired-relative"
			if c.quantity != nil {
				d.change(everyTurn, func(t *turn) { c.quantity(&t.Measurement.Quantity) })
			}
			doc := s.fight(d)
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
	s, d := newStore(t), newDuel(events.Revisions).measure("w", 10, 12, 10, 13)
	s.add(d.change(contenders, func(t *turn) { t.Measurement.Observations.Values = append(t.Measurement.Observations.Values, 5, 20) }))
	o := comparator.RunOptions{Profile: events.Revisions, Baseline: "aaa", Options: pairedSetting("min_rounds", "2")}
	doc := &s.compareSides(o).Document
	assert.Equal(t, "w regressed", findings(doc))
	assert.JSONEq(t, `{"k":3,"min_rounds":2}`, doc.Method.Configuration.String())
	o.Estimator = "min"
	assert.Equal(t, "w improved", findings(&s.compareSides(o).Document))
	o.Baseline = "commit1"
	assert.Equal(t, `"`+treeOf("b")+`"`, string(s.compareSides(o).Document.Baseline))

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
		_, err := s.CompareRun(background, s.scope, "duel", o)
		assert.ErrorContains(t, err, want)
	}
}

func TestSidesOfAnyShape(t *testing.T) {
	rule := projects(t)
	for _, c := range []struct{ name, given, baseline, contender string }{
		{"n", "8.0", `8`, `16`},
		{"jvm.opts.gc", "true", `true`, `false`},
		{"a/b c", "[1, 2]", `[1,2]`, `"x"`},
		{"n", "8", `"8"`, `8`},
	} {
		rule(c.name, func(t *testing.T, s *store) {
			d := usualDuel(events.Variants).change(everyTurn, func(t *turn) {
				t.Workload.Parameters = object(fmt.Sprintf(`{%q:%s,"jvm":1}`, c.name, []string{c.baseline, c.contender}[t.side]))
			})
			d.Varying, d.Baseline = "coordinates.workload.parameters."+c.name, c.given
			doc := s.fight(d)
			assert.Equal(t, bothStay, findings(doc))
			assert.Equal(t, []string{c.baseline, c.contender}, []string{string(doc.Baseline), string(doc.Contender)})
			assert.Equal(t, `{"jvm":1}`, doc.Units[0].Workload.Parameters.String())
		})
	}
	rule("a nested label", func(t *testing.T, s *store) {
		d := usualDuel(events.Environments).change(everyTurn, func(t *turn) {
			t.Provenance.Labels = object(`{"ci":{"job":1},"ci.job":` + t.Provenance.Labels.String() + `}`)
		})
		d.Varying = "provenance.labels.ci.job.impl"
		assert.Equal(t, bothStay, findings(s.fight(d)))
	})
}

func TestAnchorsCancelTheMachine(t *testing.T) {
	d := usualDuel(events.CrossMachine).change(contenders, func(t *turn) { t.Measurement.Observations.Values[0] *= 4 })
	d.change(everyTurn, func(t *turn) { t.Measurement.Observations.Values[0] *= 2 }).Baseline = `{ "name": "m1" }`
	doc := newStore(t).fight(d)
	require.Equal(t, bothStay, findings(doc))
	assert.Equal(t, []float64{4, 0.5}, []float64{*doc.Units[1].ReferenceEstimate, *doc.Units[1].Effect})
	assert.JSONEq(t, `{"name":"m2"}`, string(doc.Contender))
	assert.Equal(t, []events.Object{object(`{"role":"anchor","quantity":"wall-time"}`)}, doc.Estimator.Inputs)
}

// In harness output each attempt is a context with many results, whose keys are derived.
func TestRunFromHarnessOutput(t *testing.T) {
	s := newStore(t)
	part := func(shardIndex int, workload string, slower float64) []events.Event {
		pairing := &events.Pairing{Profile: events.Environments, Varying: "provenance.labels.impl", Baseline: "old"}
		all := eventsOf(&events.PartOpened{Run: "duel", Shard: shard(shardIndex, 2), Pairing: pairing})
		for _, t := range newDuel(events.Environments).measure(workload, 1, slower, 1, slower, 1, slower).turns {
			t.IngestKey, t.AttemptKey, t.Provenance.RunKey = "", "", ""
			heat := *t.Result
			heat.Measurement.Quantity.Name, heat.Measurement.Kind = "temperature", events.Condition
			all = append(all, eventsOf(t.Context, &heat, t.Result)...)
		}
		return all
	}
	s.add(part(1, "calm", 9))
	s.add(part(1, "calm", 1), part(2, "slow", 2), &events.RunSealed{Run: "duel", Estimator: "benchx/min/v1"})
	doc := &s.compareSides(comparator.RunOptions{}).Document
	assert.Equal(t, bothStay, findings(doc))
	assert.Equal(t, "typical", doc.Estimator.Name, "a seal is for history mode")
	assert.Len(t, doc.Inputs, 18)
	assert.Equal(t, slices.Repeat([]string{"superseded"}, 6), each(doc.Exclusions, func(e comparator.Exclusion) string { return e.Reason }))
	assert.Equal(t, calmStays+", slow improved", findings(&s.compareSides(comparator.RunOptions{Baseline: "new"}).Document))
}

func TestRunModeFollowsCorrections(t *testing.T) {
	s, d := newStore(t), usualDuel(events.Revisions)
	position := s.add(d).Position
	before := s.compareSides(d.RunOptions).Document
	slow := events.SeriesRef{Workload: "slow", Quantity: "wall-time"}
	require.NoError(t, slow.Series.UnmarshalText([]byte(before.Units[1].Series.Baseline)))

	s.add(&events.ResultsRetracted{Selection: events.Selection{Run: "duel", Series: []events.SeriesRef{slow}, Reason: "wrong input"}})
	doc := &s.compareSides(d.RunOptions).Document
	assert.Equal(t, calmStays, findings(doc))
	assert.Len(t, doc.Exclusions, 6)

	s.add(retract("duel"))
	doc = &s.compareSides(d.RunOptions).Document
	assert.Equal(t, "calm indeterminate insufficient-rounds, slow indeterminate insufficient-rounds", findings(doc))
	assert.Len(t, doc.Exclusions, 12)

	s.rebuild()
	assert.Equal(t, s.json(&before), s.json(&s.at(position).compareSides(d.RunOptions).Document))
}

func TestEveryRunModePropertyIsProduced(t *testing.T) {
	d := usualDuel(events.Variants).measure("broken", 1, 1, 1, 1).measure("uneven", 1, 1, 1, 1).measure("lone", 1, 1)
	d.drop(contenderIn("uneven", 2)).drop(contendersOf("lone")).change(contenderIn("broken", 1), func(t *turn) { t.fail(events.StatusError) })
	d.change(everyTurn, func(t *turn) {
		t.Workload.Parameters = object(strings.Replace(t.Workload.Parameters.String(), "{", `{"n":1,`, 1))
		t.Trace.Info = object(`{"how_built":"make","activation":". env","shell":"bash -e","target_provider":{"name":"nix","version":"2","pin":1}}`)
		t.Environment.System = object(fmt.Sprintf(`{"process":{"environment":{"THREADS":%d,"UNSET":null}}}`, t.side))
		t.Provenance.BenchmarkDirty = events.Dirty
	})
	s := newStore(t)
	doc := s.fight(d)
	assert.True(t, doc.LocalOnly)
	assert.JSONEq(t, `{"how_built":"make","activation":". env","shell":"bash%20-e","target_provider":{"name":"nix","version":"2"},"observed_env":{"THREADS":"1"}}`,
		s.json(doc.Sides.Contender))

	var schema map[string]any
	var produced any
	text, err := fs.ReadFile(schemas.Files(), "comparison-document.schema.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &schema))
	require.NoError(t, json.Unmarshal([]byte(s.json(doc)), &produced))
	defs := schema["$defs"].(map[string]any)
	schema["properties"].(map[string]any)["units"] = map[string]any{"items": defs["runUnit"]}
	assert.ElementsMatch(t, []string{
		".estimator.inputs",  // cross-machine only
		".missing.series",    // history mode
		".units.provisional", // history mode
	}, unproduced(defs, schema, "", []any{produced}))
}

// unproduced lists the properties under a schema that none of the values has.
func unproduced(defs, schema map[string]any, path string, values []any) (lacking []string) {
	if ref, ok := schema["$ref"].(string); ok {
		lacking = unproduced(defs, defs[strings.TrimPrefix(ref, "#/$defs/")].(map[string]any), path, values)
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		var found []any
		inner := properties[name].(map[string]any)
		for _, v := range values {
			switch member := v.(map[string]any)[name].(type) {
			case nil:
			case []any:
				found = append(found, member...)
			default:
				found = append(found, member)
			}
		}
		if items, ok := inner["items"].(map[string]any); ok {
			inner = items
		}
		if found == nil {
			lacking = append(lacking, path+"."+name)
		} else {
			lacking = append(lacking, unproduced(defs, inner, path+"."+name, found)...)
		}
	}
	return lacking
}

// Whatever a run holds, its document is valid, and the same however the results arrive.
func TestRunDocumentIgnoresArrival(t *testing.T) {
	shared, count := newStore(t), 0
	values := rapid.SampledFrom([]float64{0, 1, 1, 2, 3.5, -4, 1e-300, math.MaxFloat64, -math.MaxFloat64})
	faults := []func(*turn){
		func(t *turn) { t.fail(events.StatusError) },
		func(t *turn) { t.Protocol = object(`{"gc":1}`) },
		func(t *turn) { t.Procedure = object(`{"round":1}`) },
		func(t *turn) { t.Trace.Info = object(`{"how_built":"` + t.IngestKey + `"}`) },
		func(t *turn) { t.Environment.System = object(`{"load":"` + t.IngestKey + `"}`) },
	}
	rapid.Check(t, func(t *rapid.T) {
		d := newDuel(rapid.SampledFrom(events.Profiles()).Draw(t, "profile"))
		for _, name := range []string{"x", "y", "z"} {
			d.measure(name, rapid.SliceOfN(values, 8, 8).Draw(t, name)...)
		}
		for _, fault := range rapid.SliceOfN(rapid.SampledFrom(faults), 0, 3).Draw(t, "faults") {
			fault(rapid.SampledFrom(d.turns).Draw(t, "turn"))
		}
		count++
		// A project's name is in its fingerprints, so the second order needs a store of its own.
		name := fmt.Sprint("p", count)
		first, second := shared.in(t, name), newStore(t).in(t, name)
		want := first.json(first.fight(d))
		shuffled := rapid.Permutation(d.turns).Draw(t, "order")
		for d.turns = range slices.Chunk(shuffled, 10) {
			second.add(d)
		}
		require.Equal(t, want, second.json(&second.compareSides(d.RunOptions).Document))
	})
}
