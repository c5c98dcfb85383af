package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// noises give the standard deviation of each of 100 benchmarks. The first always has 1%.
var noises = map[string]func(i int) float64{
	"1% each":        func(int) float64 { return 0.01 },
	"10% each":       func(i int) float64 { return 0.01 + 0.09*float64(min(i, 1)) },
	"from 1% to 30%": func(i int) float64 { return 0.01 * math.Pow(30, float64(i)/100) },
	"a noisy few":    func(i int) float64 { return 0.01 + 0.2*float64(i/95) },
}

func TestPairedBoundsFalseAlarmsAndCatchesASlowdown(t *testing.T) {
	const trials, benchmarks, rounds = 1000, 100, 5
	for name, noise := range noises {
		random, test := rand.New(rand.NewPCG(1, 2)), NewTest(0.015, benchmarks)
		alarms, caught := 0, 0
		for range trials {
			suite := make([]*Pairs, benchmarks)
			for i := range suite {
				suite[i] = &Pairs{}
				for range rounds {
					suite[i].Differences = append(suite[i].Differences, noise(i)*(random.NormFloat64()-random.NormFloat64()))
				}
			}
			test.Paired(suite)
			for _, p := range suite {
				if math.Abs(p.Mean) > max(p.Threshold, math.Log(1.02)) {
					alarms++
					break
				}
			}
			if suite[0].Mean+math.Log(1.1) > suite[0].Threshold { // a shift changes no variance
				caught++
			}
		}
		t.Logf("%s: a change either way in %d of %d trials; 10%% caught in %d", name, alarms, trials, caught)
		assert.LessOrEqual(t, alarms, trials/20, name)
		if name == "1% each" {
			assert.GreaterOrEqual(t, caught, trials*95/100)
		}
	}
}

func TestSuiteBoundsFalseAlarmsAtAnyLengthOfHistory(t *testing.T) {
	const trials, benchmarks = 200, 40
	for _, points := range []int{4, 6, 12, 50} {
		random, test := rand.New(rand.NewPCG(3, 4)), NewTest(0.005, benchmarks)
		alarms := 0
		for range trials {
			suite := make([]*Series, benchmarks)
			for i := range suite {
				suite[i] = &Series{MinEffect: math.Log(1.02)}
			}
			for job := points; job >= 0; job-- {
				runner := 0.1 * random.NormFloat64()
				for _, s := range suite {
					s.Now = (Point{runner + 0.05*random.NormFloat64(), job})
					if job > 0 {
						s.Past = append(s.Past, s.Now)
					}
				}
			}
			test.Suite(suite, math.Log(1.15))
			for _, s := range suite {
				if s.effect() > s.Threshold {
					alarms++
					break
				}
			}
		}
		t.Logf("%d points: a regression in %d of %d trials", points, alarms, trials)
		assert.LessOrEqual(t, alarms, trials/20, "%d points", points)
	}
}

func TestSortMiddle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, kinds := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 1000).Draw(t, "kinds")
		values := make([]float64, rapid.IntRange(1, 300).Draw(t, "length"))
		for i := range values {
			values[i] = float64(random.IntN(kinds))
		}
		sorted, from, to := slices.Sorted(slices.Values(values)), max(0, len(values)/2-2), min(len(values), len(values)/2+2)
		sortMiddle(values)
		assert.Equal(t, sorted[from:to], values[from:to])
		assert.Equal(t, sorted, slices.Sorted(slices.Values(values)), "values were lost")
	})
}

func TestPastFalseAlarmsRaiseTheFloorOnlySoFar(t *testing.T) {
	for size, want := range map[float64]float64{0.06: 0.09, 0.2: 0.14, 2: 0.02} {
		suite := make([]*Series, 5)
		for i := range suite {
			suite[i] = &Series{MinEffect: 0.02}
			for job := 40; job > 0; job-- {
				p := Point{0.001 * float64((job+i)%2), job}
				if i > 2 && job == 5*i {
					p.Value = size
				}
				suite[i].Past = append(suite[i].Past, p)
			}
		}
		NewTest(0.005, len(suite)).Suite(suite, 0.14)
		assert.InDelta(t, want, suite[0].Threshold, 0.005, "after two excursions of %v in other series", size)
	}
}
