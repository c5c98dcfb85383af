package predict

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// firstBeyond looks after every round, and returns the first at which the interval lies above a bound, or 0.
func firstBeyond(bound, alpha float64, rounds int, draw func() float64) int {
	var seen []float64
	for n := 1; n <= rounds; n++ {
		seen = append(seen, draw())
		if _, low, _, ok := Sequence(seen, alpha); ok && low > bound {
			return n
		}
	}
	return 0
}

func TestSequenceKeepsItsErrorRateHoweverOftenItIsLookedAt(t *testing.T) {
	const trials, alpha = 600, 0.05
	rng := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"normal": rng.NormFloat64,
		"Cauchy": func() float64 { return rng.NormFloat64() / rng.NormFloat64() },
		"bursts": func() float64 {
			return rng.NormFloat64() + 30*(math.Floor(1.2*rng.Float64())-math.Floor(1.2*rng.Float64()))
		},
		"uniform": func() float64 { return rng.Float64() - 0.5 },
	} {
		alarms := 0
		for range trials {
			alarms += min(1, firstBeyond(0, alpha, 60, draw))
		}
		t.Logf("%s noise: %.1f%% false alarms", name, 100*float64(alarms)/trials)
		assert.LessOrEqual(t, float64(alarms), alpha*trials, name)
	}
}

func TestSequenceFindsAShiftInFewRounds(t *testing.T) {
	const trials, alpha = 200, 0.015 / 6
	rng := rand.New(rand.NewPCG(3, 4))
	for name, c := range map[string]struct {
		draw   func() float64
		rounds int
	}{
		"a doubling":            {func() float64 { return 0.69 + 0.03*rng.NormFloat64() }, 6},
		"10% in 3% of noise":    {func() float64 { return 0.095 + 0.03*rng.NormFloat64() }, 18},
		"10% among wild rounds": {func() float64 { return 0.095 + 0.01*rng.NormFloat64()/rng.NormFloat64() }, 36},
	} {
		caught := 0
		for range trials {
			caught += min(1, firstBeyond(0.02, alpha, c.rounds, c.draw))
		}
		assert.Greater(t, caught, 95*trials/100, name)
	}
}

// Twelve signs alike have the evidence 2^12 Γ(12.5) Γ(0.5) / (π 12!), which is 660.2.
func TestSignSequenceAgreesWithItsFormula(t *testing.T) {
	assert.Equal(t, 0, signSequence(12, 1.0/660))
	assert.Equal(t, -1, signSequence(12, 1.0/661))
	assert.Equal(t, 1, signSequence(12, 23.0/660))
}
