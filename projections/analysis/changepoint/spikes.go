package changepoint

import (
	"math"
	"slices"
)

const (
	// clipAt and spikeAt are distances from the neighbours, in standard deviations.
	clipAt, spikeAt = 3, 6
	// stretch is about how many points share one estimate of the noise.
	stretch = 50
)

// despike pulls each point to within clipAt deviations of the median of the five
// around it. That median follows a step exactly, and ignores one or two odd points.
func despike(x []float64) (clipped []float64, spikes []int) {
	const window = 2*Shortest - 1
	jumps := make([]float64, len(x)-1)
	// Counts and coarse timers mostly repeat a value. To move by one tick is their noise.
	tick, moves := math.Inf(1), 0
	for i := range jumps {
		jumps[i] = math.Abs(x[i+1] - x[i])
		if jumps[i] > 0 {
			tick, moves = min(tick, jumps[i]), moves+1
		}
	}
	if moves <= window {
		tick = 0
	}
	clipped = make([]float64, len(x))
	stretches := max(1, len(x)/stretch)
	for s := range stretches {
		from, to := s*len(x)/stretches, (s+1)*len(x)/stretches
		limit := max(float64(clipAt*deviation(jumps[from:to-1])), tick)
		for i := from; i < to; i++ {
			around := [window]float64(x[max(0, min(i-window/2, len(x)-window)):])
			slices.Sort(around[:])
			middle := around[window/2]
			clipped[i] = max(middle-limit, min(x[i], middle+limit))
			if math.Abs(x[i]-middle) > spikeAt/clipAt*limit {
				spikes = append(spikes, i)
			}
		}
	}
	return clipped, spikes
}

// deviation estimates the noise from the jumps between neighbours, which a step
// hardly touches. It takes a high quantile and not the median, so that the second
// mode of a benchmark that has two counts as noise.
func deviation(jumps []float64) float64 {
	const gaussian = 1.8124 // the 80th percentile of |a − b| for standard normal a and b
	sorted := slices.Clone(jumps)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)*4/5] / gaussian
}
