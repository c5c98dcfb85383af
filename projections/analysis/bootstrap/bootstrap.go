package bootstrap

import (
	"math"
	"slices"
)

// Every operation here is in the order that Flyology_Bench has it, since another
// order would round differently.

// Method names the bootstrap.
const Method = "circular_block_mean_ratio"

// Estimate is a figure and its confidence interval. Where a count was or became
// zero, any of the three may be infinite.
type Estimate struct{ Value, Low, High float64 }

// Statistics compare a current measurement with a baseline.
type Statistics struct {
	BaselineMean, CurrentMean float64
	// Speedup is above 1 where the current measurement is better.
	Speedup Estimate
	// Change is in percent, and positive where it is worse. For a rate it is that of the time per unit.
	Change Estimate
}

func bootstrap(saved, current []float64, higherIsBetter bool, o *Options) *Statistics {
	speedup := func(saved, current float64) float64 {
		switch {
		case saved == current: // also when both are zero
			return 1
		case higherIsBetter:
			return current / saved
		}
		return saved / current
	}
	random := xorshift(0x94D049BB133111EB ^ uint64(o.Seed))
	ratios := make([]float64, o.Resamples)
	for i := range ratios {
		first := random.resampledMean(saved)
		ratios[i] = speedup(first, random.resampledMean(current))
	}
	slices.Sort(ratios)
	tail := (100 - o.Confidence) / 200
	s := &Statistics{BaselineMean: mean(saved), CurrentMean: mean(current)}
	s.Speedup = Estimate{speedup(s.BaselineMean, s.CurrentMean), quantile(ratios, tail), quantile(ratios, 1-tail)}
	s.Change = Estimate{timeChange(s.Speedup.Value), timeChange(s.Speedup.High), timeChange(s.Speedup.Low)}
	return s
}

type xorshift uint64

func (x *xorshift) next() uint64 {
	*x ^= *x << 13
	*x ^= *x >> 7
	*x ^= *x << 17
	return uint64(*x)
}

// resampledMean draws blocks of neighbours, which keeps the drift and the bursts of noise that they share.
func (x *xorshift) resampledMean(samples []float64) float64 {
	n := len(samples)
	block := max(2, int(math.Ceil(math.Sqrt(float64(n)))))
	var sum float64
	for left := n; left > 0; left -= block {
		at := int(x.next() % uint64(n))
		for range min(block, left) {
			sum += samples[at]
			at++
			if at == n {
				at = 0
			}
		}
	}
	return sum / float64(n)
}

func mean(samples []float64) float64 {
	var sum float64
	for _, v := range samples {
		sum += v
	}
	return sum / float64(len(samples))
}

// quantile counts positions from 1. The conversions keep a compiler from fusing a multiply and an add.
func quantile(sorted []float64, fraction float64) float64 {
	position := 1 + float64(fraction*float64(len(sorted)-1))
	floor := math.Floor(position)
	low, high := sorted[int(floor)-1], sorted[int(math.Ceil(position))-1]
	if low == high { // two infinities have no difference
		return low
	}
	return low + float64((high-low)*(position-floor))
}

func timeChange(speedup float64) float64 {
	if speedup >= 1 {
		return -100 * (1 - 1/speedup)
	}
	return 100/speedup - 100
}
