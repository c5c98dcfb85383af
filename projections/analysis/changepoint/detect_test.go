package changepoint

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const onePercent = 0.01

func generate(n int, value func(i int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// between is size from one index up to another, and 0 elsewhere.
func between(i, from, to int, size float64) float64 {
	if i >= from && i < to {
		return size
	}
	return 0
}

func indexes(r Result) (found []int) {
	for _, step := range r.Steps {
		found = append(found, step.Index)
	}
	return found
}

func TestUnchangedSeriesAreLeftAlone(t *testing.T) {
	const trials, points = 500, 300
	random := rand.New(rand.NewPCG(1, 2))
	sometimes := func(chance, size float64) float64 { return size * math.Floor(random.Float64()+chance) }
	var memory float64
	for _, kind := range []struct {
		name  string
		most  int
		noise func() float64
	}{
		{"gaussian", 2, func() float64 { return 5 * random.NormFloat64() }},
		{"spikes", 5, func() float64 { return random.NormFloat64() + sometimes(0.03, 30) }},
		{"two modes", 5, func() float64 { return random.NormFloat64() + sometimes(0.15, 30) }},
		{"a coarse timer", 5, func() float64 { return sometimes(0.1, 10) }},
		{"heavy tails", 5, func() float64 { return math.Exp(1.5 * random.NormFloat64()) }},
		{"autocorrelated", 15, func() float64 { memory = 0.7*memory + 2*random.NormFloat64(); return memory }},
	} {
		flagged := 0
		for range trials {
			flagged += min(1, len(Noisy(generate(points, func(int) float64 { return 100 + kind.noise() }), onePercent).Steps))
		}
		t.Logf("%s: %d of %d flagged", kind.name, flagged, trials)
		assert.LessOrEqual(t, flagged, kind.most, kind.name)
	}
}

func TestStepsAreLocated(t *testing.T) {
	const trials = 500
	random := rand.New(rand.NewPCG(3, 4))
	for _, kind := range []struct {
		name               string
		points, at, margin int
		shape              func(i int) float64
	}{
		{"clear", 400, 150, 1, func(i int) float64 { return between(i, 150, 400, 5) }},
		{"recent", 200, 196, 1, func(i int) float64 { return between(i, 196, 200, -6) }},
		{"small", 120, 50, 5, func(i int) float64 { return between(i, 50, 120, 2) }},
		{"soon undone", 600, 300, 1, func(i int) float64 { return between(i, 300, 308, 6) }},
		{"beside a large one", 200, 110, 1, func(i int) float64 { return between(i, 90, 200, 200) + between(i, 110, 200, 5) }},
		{"among spikes", 200, 100, 2, func(i int) float64 { return between(i, 100, 200, 4) + between(i%23, 0, 1, 80) }},
	} {
		located, inRange := 0, 0
		for range trials {
			steps := Noisy(generate(kind.points, func(i int) float64 { return 100 + random.NormFloat64() + kind.shape(i) }), onePercent).Steps
			if slices.ContainsFunc(steps, func(s Step) bool { return max(s.Index-kind.at, kind.at-s.Index) <= kind.margin && !s.Gradual }) {
				located++
			}
			if slices.ContainsFunc(steps, func(s Step) bool { return s.Earliest <= kind.at && kind.at <= s.Latest }) {
				inRange++
			}
		}
		t.Logf("%s: %d of %d located, %d in range", kind.name, located, trials, inRange)
		assert.GreaterOrEqual(t, min(located, inRange), trials*95/100, kind.name)
	}
}

func TestSeriesWithoutNoise(t *testing.T) {
	for name, c := range map[string]struct {
		values      []float64
		steps       []int
		spikes      int
		unconfirmed int
	}{
		"constant":      {values: []float64{0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}},
		"zero":          {values: make([]float64, 9)},
		"too short":     {values: []float64{1, 1, 9, 9, 9}},
		"from zero":     {values: []float64{0, 0, 0, 0, 1, 1, 1}, steps: []int{4}},
		"across zero":   {values: []float64{-5, -5, -5, 2, 2, 2, -9, -9, -9}, steps: []int{3, 6}},
		"huge":          {values: []float64{-1e308, -1e308, -1e308, 1e308, 1e308, 1e308}, steps: []int{3}},
		"too small":     {values: []float64{1000, 1000, 1000, 1001, 1001, 1001}},
		"a spike":       {values: []float64{3, 3, 3, 3, 3, 30, 3, 3, 3, 3, 3}, spikes: 1},
		"a wide spike":  {values: []float64{3, 3, 3, 3, 3, 3, 3, 3, 30, 30, 3, 3, 3}, spikes: 2},
		"a late move":   {values: []float64{3, 3, 3, 3, 3, 30}, unconfirmed: 5},
		"two late ones": {values: []float64{3, 3, 3, 3, 3, 30, 30}, unconfirmed: 5},
	} {
		r := Noisy(c.values, onePercent)
		assert.Equal(t, c.steps, indexes(r), name)
		assert.Equal(t, c.spikes, r.Spikes, name)
		if assert.Equal(t, c.unconfirmed > 0, r.Unconfirmed != nil, name) && r.Unconfirmed != nil {
			assert.Equal(t, c.unconfirmed, r.Unconfirmed.Index, name)
		}
	}
}

func TestDriftsAreToldFromStairs(t *testing.T) {
	const trials = 200
	random := rand.New(rand.NewPCG(5, 6))
	for _, kind := range []struct {
		name    string
		noise   float64
		gradual []bool
		shape   func(i int) float64
	}{
		{"a line", 0, []bool{true}, func(i int) float64 { return float64(i) / 10 }},
		{"a drift", 1, []bool{true}, func(i int) float64 { return float64(i) / 10 }},
		{"stairs", 1, []bool{false, false, false}, func(i int) float64 { return float64(i / 50 * 5) }},
	} {
		right := 0
		for range trials {
			steps := Noisy(generate(200, func(i int) float64 { return 100 + kind.shape(i) + kind.noise*random.NormFloat64() }), onePercent).Steps
			require.NotEmpty(t, steps, kind.name)
			if slices.EqualFunc(steps, kind.gradual, func(s Step, gradual bool) bool { return s.Gradual == gradual }) {
				right++
			}
		}
		t.Logf("%s: %d of %d", kind.name, right, trials)
		assert.GreaterOrEqual(t, right, trials*9/10, kind.name)
	}
}

func TestExactCallsEveryDifferenceAStep(t *testing.T) {
	assert.Equal(t, []Step{
		{Index: 2, Earliest: 2, Latest: 2, End: 3, Before: 1000, After: 1001},
		{Index: 3, Earliest: 3, Latest: 3, Start: 2, End: 4, Before: 1001, After: 1000},
	}, Exact([]float64{1000, 1000, 1001, 1000}).Steps)
}

func TestStepsAreWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.OneOf(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), rapid.Float64Range(1, 2), rapid.Just(0.0))
		var values []float64
		for _, v := range rapid.SliceOfN(level, 0, 30).Draw(t, "levels") {
			values = append(values, slices.Repeat([]float64{v}, rapid.IntRange(1, 8).Draw(t, "length"))...)
		}
		given, previous := slices.Clone(values), 0
		for _, s := range Noisy(values, onePercent).Steps {
			require.True(t, slices.IsSorted([]int{s.Start + 1, s.Earliest, s.Index, s.Latest, s.End - 1, len(values) - 1}), "%+v", s)
			require.Greater(t, s.Index, previous)
			require.NotEqual(t, s.Before, s.After)
			previous = s.Index
		}
		require.Equal(t, given, values)
	})
}

func TestACleanDriftIsOneFindingOfItsWholeSize(t *testing.T) {
	const trials = 50
	for _, c := range []struct {
		flat, length  int
		factor, noise float64
	}{{0, 30, 2, 0.005}, {10, 30, 2, 0}, {0, 30, 2, 0}, {0, 30, 10, 0.005}, {0, 15, 1.2, 0.005}, {10, 15, 1.2, 0.01}, {0, 30, 1.2, 0.01}, {20, 60, 1.2, 0.005}, {0, 60, 1.2, 0.02}, {10, 30, 0.5, 0.02}} {
		random, whole := rand.New(rand.NewPCG(7, 8)), 0
		for trial := range trials {
			var values []float64
			for i := -c.flat; i <= c.length+c.flat; i++ {
				part := float64(max(0, min(i, c.length))) / float64(c.length)
				level := []float64{math.Pow(c.factor, part), 1 + part*(c.factor-1)}[trial%2] // by a factor or by an amount
				values = append(values, 100*level*(1+c.noise*random.NormFloat64()))
			}
			steps := Noisy(values, 0.02).Steps
			assert.NotEmpty(t, steps, "%+v", c)
			if len(steps) == 1 && steps[0].Gradual && math.Abs(steps[0].After/steps[0].Before/c.factor-1) < 0.02+max(3*c.noise, math.Abs(math.Log(c.factor))/12) {
				whole++
			}
		}
		t.Logf("%+v: whole in %d of %d", c, whole, trials)
		assert.GreaterOrEqual(t, whole, trials*9/10, "%+v", c)
	}
}
