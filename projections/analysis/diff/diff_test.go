package diff_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/diff"
)

func object(text string) events.Object {
	o, err := events.ParseObject([]byte(text))
	if err != nil {
		panic(err)
	}
	return o
}

func on(machine, suite string) *events.Context {
	return &events.Context{Subject: events.Subject{Name: suite}, Environment: events.Environment{Identity: object(`{"name":"` + machine + `"}`)}}
}

func timed(name string, values ...float64) *events.Result {
	return &events.Result{Workload: events.Workload{Name: name}, Measurement: events.Measurement{
		Quantity: events.Quantity{Name: "wall-time", Unit: "s", Direction: events.LowerIsBetter},
		Status:   events.StatusSuccess, Observations: events.Observations{Values: values},
	}}
}

func side(t require.TestingT, bodies ...events.Body) *diff.Side {
	var s diff.Side
	if _, placed := bodies[0].(*events.Context); !placed {
		bodies = slices.Insert(bodies, 0, events.Body(on("m", "core")))
	}
	for _, body := range bodies {
		require.NoError(t, s.Add(events.Event{Body: body}))
	}
	return &s
}

func outcome(b diff.Benchmark) string { return cmp.Or(string(b.Reason), string(b.Verdict)) }

// trial compares 100 benchmarks, of which the first is slower by a factor. It
// reports whether that one regressed, and whether any of the others changed.
func trial(t *testing.T, samples int, factor float64, noise func() float64) (caught, alarmed bool) {
	var sides [2][]events.Body
	for i := range sides {
		for b := range 100 {
			values := make([]float64, samples)
			for j := range values {
				values[j] = 100 + noise()
				if i == 1 && b == 0 {
					values[j] *= factor
				}
			}
			sides[i] = append(sides[i], timed(fmt.Sprint(b), values...))
		}
	}
	found := diff.Compare(side(t, sides[0]...), side(t, sides[1]...), 0).Benchmarks
	return found[0].Verdict == analysis.Regressed, slices.ContainsFunc(found[1:], func(b diff.Benchmark) bool {
		return b.Verdict == analysis.Regressed || b.Verdict == analysis.Improved
	})
}

// The trials have no minimum effect, which would hide most of their false alarms.
func TestFalseAlarmsAndPower(t *testing.T) {
	const trials = 200
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		name  string
		noise func() float64
		// caught is the least percentage of 10% slowdowns, with 5, 10 and 30 samples.
		caught [3]int
	}{
		{"gaussian", random.NormFloat64, [...]int{95, 99, 99}},
		{"skewed", random.ExpFloat64, [...]int{80, 99, 99}},
		{"outliers", func() float64 { return random.NormFloat64() + 50*math.Floor(random.Float64()+0.05) }, [...]int{55, 95, 99}},
		{"coarse timer", func() float64 { return math.Round(random.NormFloat64()) }, [...]int{90, 99, 99}},
	} {
		for i, samples := range []int{5, 10, 30} {
			alarms, catches := 0, 0
			for range trials {
				caught, alarmed := trial(t, samples, 1.1, kind.noise)
				if caught {
					catches++
				}
				if alarmed {
					alarms++
				}
			}
			t.Logf("%s, %d samples: false alarms in %.1f%%, caught %.1f%%", kind.name, samples, 100*float64(alarms)/trials, 100*float64(catches)/trials)
			assert.LessOrEqual(t, alarms, trials*5/100, "%s, %d samples", kind.name, samples)
			assert.GreaterOrEqual(t, catches, trials*kind.caught[i]/100, "%s, %d samples", kind.name, samples)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []float64
		want          string
		effect        float64
	}{
		"slower":         {[]float64{99, 100, 101}, []float64{149, 150, 151}, "regressed", 0.5},
		"faster":         {[]float64{99, 100, 101}, []float64{49, 50, 51}, "improved", -0.5},
		"the same":       {[]float64{99, 100, 101}, []float64{100, 101, 102}, "no-change-detected", 0.01},
		"an outlier":     {[]float64{99, 100, 100, 101, 900}, []float64{119, 120, 120, 121, 122}, "regressed", 0.2},
		"only outliers":  {[]float64{99, 100, 100, 101, 101}, []float64{99, 100, 100, 101, 900}, "no-change-detected", 0},
		"too small":      {[]float64{1000, 1000.1, 1000.2}, []float64{1010, 1010.101, 1010.2}, "no-change-detected", 0.01},
		"two samples":    {[]float64{100, 100}, []float64{200, 200}, "too-few-samples", 1},
		"noisy":          {[]float64{50, 100, 200}, []float64{60, 130, 220}, "too-noisy", 0.3},
		"counts":         {[]float64{3, 3, 3}, []float64{4, 4, 4}, "regressed", 1.0 / 3},
		"from zero":      {[]float64{0, 0, 0}, []float64{7, 7, 7}, "regressed", 1},
		"always zero":    {[]float64{0, 0, 0}, []float64{0, 0, 0}, "no-change-detected", 0},
		"negative":       {[]float64{-101, -100, -99}, []float64{-51, -50, -49}, "regressed", 0.5},
		"a tick's worth": {[]float64{30, 30, 30, 30, 31}, []float64{30, 31, 31, 31, 31}, "no-change-detected", 1.0 / 30},
	} {
		b := diff.Compare(side(t, timed("w", c.before...)), side(t, timed("w", c.after...)), 0.02).Benchmarks[0]
		assert.Equal(t, c.want, outcome(b), name)
		assert.InDelta(t, c.effect, *b.Effect, 1e-9, name)
	}
}

func TestWelchByHand(t *testing.T) {
	// The means differ by 4 and each variance is 1, so t = 4/√(2/3) with 4 degrees of freedom.
	b := diff.Compare(side(t, timed("w", -1, 0, 1)), side(t, timed("w", 3, 4, 5)), 0).Benchmarks[0]
	x := math.Sqrt(24.0 / 28) // t/√(t²+4)
	assert.InEpsilon(t, 1-x*(3-x*x)/2, *b.P, 1e-9)
}

func TestADeterministicQuantityNeedsOneSample(t *testing.T) {
	exact := func(v float64) *diff.Side {
		r := timed("w", v)
		r.Measurement.Quantity.Deterministic = new(true)
		return side(t, r)
	}
	assert.Equal(t, "regressed", outcome(diff.Compare(exact(1000), exact(1001), 0.02).Benchmarks[0]))
	assert.Equal(t, "no-change-detected", outcome(diff.Compare(exact(1000), exact(1000), 0.02).Benchmarks[0]))
}

func TestFiguresThatAHarnessReports(t *testing.T) {
	summarized := func(mean float64, procedure string, spread events.Summary) *events.Result {
		r := timed("w")
		r.Measurement.Summaries = []events.Summary{{Type: events.SummaryEstimate, Name: "mean", Value: &mean}, spread}
		r.Procedure = object(procedure)
		return r
	}
	deviation := func(mean, stddev float64, count int) *events.Result {
		return summarized(mean, fmt.Sprintf(`{"completed_repetitions":%d}`, count), events.Summary{Type: events.SummaryStatistic, Name: "stddev", Value: &stddev})
	}
	interval := func(kind events.SummaryType, low, high float64) *events.Result {
		return summarized((low+high)/2, `{}`, events.Summary{Type: kind, Statistic: "mean", Lower: &low, Upper: &high})
	}
	const confidence, bounds = events.SummaryConfidenceInterval, events.SummarySourceBounds
	for i, c := range []struct {
		before, after *events.Result
		want          string
	}{
		{deviation(100, 10, 100), deviation(105, 10, 100), "regressed"},
		{deviation(100, 10, 20), deviation(105, 10, 20), "no-change-detected"},
		{deviation(100, 1, 2), deviation(150, 1, 2), "too-few-samples"},
		{interval(confidence, 99, 101), interval(confidence, 94, 96), "improved"},
		{interval(confidence, 96, 104), interval(confidence, 91, 99), "no-change-detected"},
		{interval(bounds, 99, 101), interval(bounds, 94, 96), "too-few-samples"},
		{timed("w", 99, 100, 101), deviation(120, 1, 10), "regressed"},
		{timed("w", 100), deviation(120, 1, 10), "too-few-samples"},
	} {
		assert.Equal(t, c.want, outcome(diff.Compare(side(t, c.before), side(t, c.after), 0.02).Benchmarks[0]), i)
	}
}

func TestPairing(t *testing.T) {
	procs := func(n int, v float64) *events.Result {
		r := timed("w", v)
		r.Workload.Parameters = object(fmt.Sprintf(`{"gomaxprocs":%d}`, n))
		return r
	}
	type bodies = []events.Body
	for want, c := range map[string][2]bodies{
		"[1→2] machines settings": {{on("laptop", "a"), procs(8, 1)}, {on("server", "b"), procs(64, 2)}},
		"[2→3 1→4]":               {{procs(1, 1), procs(4, 2)}, {procs(4, 3), procs(1, 4)}},
		"[2→3 →4 1→]":             {{procs(1, 1), procs(4, 2)}, {procs(4, 3), procs(8, 4)}},
		"[2→3 1→] machines":       {{on("m", "a"), timed("w", 1), on("m", "b"), timed("w", 2)}, {on("n", "b"), timed("w", 3)}},
		"[→3 1→ 2→]":              {{on("m", "a"), timed("w", 1), on("n", "a"), timed("w", 2)}, {on("o", "a"), timed("w", 3)}},
		"[2→5]":                   {{timed("w", 1), timed("w", 2, 3)}, {timed("w", 5)}},
	} {
		r := diff.Compare(side(t, c[0]...), side(t, c[1]...), 0)
		median := func(s *diff.Summary) string {
			if s == nil {
				return ""
			}
			return fmt.Sprint(*s.Median)
		}
		var pairs []string
		for _, b := range r.Benchmarks {
			pairs = append(pairs, median(b.Old)+"→"+median(b.New))
		}
		assert.Equal(t, want, fmt.Sprint(pairs)+map[bool]string{true: " machines"}[r.MachinesDiffer]+map[bool]string{true: " settings"}[r.SettingsDiffer])
	}
}

func TestGeomeanIsOverPartners(t *testing.T) {
	means := diff.Compare(side(t, timed("a", 1), timed("b", 4), timed("zero", 0), timed("gone", 9)),
		side(t, timed("a", 2), timed("b", 18), timed("zero", 5)), 0).Geomeans
	require.Len(t, means, 1)
	g := means[0]
	assert.InDeltaSlice(t, []float64{2, 6, 2}, []float64{g.Old, g.New, g.Effect}, 1e-12)
	assert.Equal(t, []int{2, 2}, []int{g.Benchmarks, g.LeftOut})
}

func TestAnySamplesGiveFiniteFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), rapid.Float64Range(0, 1e-300), rapid.Float64Range(1, 2))
		x, y := rapid.SliceOfN(value, 1, 12).Draw(t, "x"), rapid.SliceOfN(value, 1, 12).Draw(t, "y")
		given := slices.Concat(x, y)
		_, err := json.Marshal(diff.Compare(side(t, timed("w", x...)), side(t, timed("w", y...)), 0))
		require.NoError(t, err) // JSON refuses NaN and the infinities
		require.Equal(t, given, slices.Concat(x, y))
		same := diff.Compare(side(t, timed("w", x...)), side(t, timed("w", x...)), 0).Benchmarks[0]
		require.Contains(t, []analysis.Verdict{analysis.NoChangeDetected, analysis.Indeterminate}, same.Verdict)
	})
}
