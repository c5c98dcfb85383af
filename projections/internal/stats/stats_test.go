package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

const huge = math.MaxFloat64

func TestCentresAndSpread(t *testing.T) {
	for _, c := range []struct {
		values                  []float64
		median, mean, deviation float64
	}{
		{[]float64{4}, 4, 4, 0},
		{[]float64{9, 1, 5}, 5, 5, 4},
		{[]float64{10, 2, 2, 2}, 2, 4, 4},
		{[]float64{0.1, 0.1, 0.1}, 0.1, 0.1, 0},
		{[]float64{0x1p1023, 0x1.8p1023, 0x1p1023, 0x1p1023}, 0x1p1023, 0x1.2p1023, 0x1p1021},
		{[]float64{0x1p-1000, 0x3p-1000, 0x2p-1000}, 0x2p-1000, 0x2p-1000, 0x1p-1000},
		{[]float64{-huge, huge}, 0, 0, huge},
	} {
		assert.Equal(t, []float64{c.median, c.mean, c.deviation}, []float64{MedianOf(c.values), Mean(c.values), StdDev(c.values)}, c.values)
	}
}

func TestRatioOfSums(t *testing.T) {
	assert.Equal(t, 0.8, RatioOfSums([]float64{1, 1, 2}, []float64{1, 2, 2}))
	assert.Equal(t, RatioOfSums([]float64{1}, []float64{0.1}), RatioOfSums([]float64{1, 1, 1}, []float64{0.1, 0.1, 0.1}))
	assert.Equal(t, 0.5, RatioOfSums([]float64{huge}, []float64{huge, huge}))
	assert.Equal(t, huge, RatioOfSums([]float64{1}, []float64{math.SmallestNonzeroFloat64}))
}

func TestMedianIntervalHoldsTheMedianAboutNineteenTimesInTwenty(t *testing.T) {
	var ranks []float64
	for n := 1; n <= 200; n++ {
		ranks = append(ranks, float64(n))
		low, high := MedianInterval(ranks)
		assert.Equal(t, float64(n+1), low+high)
		if n <= 8 {
			assert.Equal(t, 1.0, low)
			continue
		}
		// It misses when fewer than low of n fair coins fall on one side.
		missed, term := 0.0, math.Pow(0.5, float64(n))
		for k := range int(low) {
			missed, term = missed+2*term, term*float64(n-k)/float64(k+1)
		}
		assert.InDelta(t, 0.04, missed, 0.035, "%d values", n)
	}
}
