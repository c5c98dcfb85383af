package changepoint

import (
	"math"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

const (
	// falseAlarms is the chance allowed for a step in a series that has none.
	falseAlarms = 0.001
	// mostCorrelation bounds how much of a change can be explained away as noise that wanders.
	mostCorrelation = 0.8
	// mostStreaks is the chance allowed for odd points in a row to pass for a level.
	mostStreaks = 0.01
)

// fit is two levels laid over some points.
type fit struct {
	x   []float64
	cut int
	// shift is the difference of the means, and squares are each side's squared residuals.
	shift   float64
	squares [2]float64
	// inflation is how many points are worth one independent point.
	inflation float64
}

func fitStep(x []float64, cut int) fit {
	f, products := fit{x: x, cut: cut}, 0.0
	for side, points := range [][]float64{x[:cut], x[cut:]} {
		mean, previous := stats.Mean(points), 0.0
		for _, v := range points {
			f.squares[side] += square(v - mean)
			products += float64((v - mean) * previous)
			previous = v - mean
		}
		f.shift = mean - f.shift
	}
	f.inflation = inflation(products, f.squares[0]+f.squares[1])
	return f
}

// inflation takes the sums of the products of neighbouring residuals and of their squares.
func inflation(products, squares float64) float64 {
	if products <= 0 {
		return 1
	}
	correlation := min(products/squares, mostCorrelation)
	return (1 + correlation) / (1 - correlation)
}

func (f *fit) variance() float64 { return (f.squares[0] + f.squares[1]) / float64(len(f.x)-2) }

// t is the shift in standard errors. The error is the larger of the pooled one
// and Welch's, so that a short level is trusted neither for being quiet by luck
// nor for having a quiet neighbour.
func (f *fit) t() float64 {
	left, right := float64(f.cut), float64(len(f.x)-f.cut)
	pooled := f.variance()/left + f.variance()/right
	welch := f.squares[0]/(left*(left-1)) + f.squares[1]/(right*(right-1))
	if f.shift == 0 {
		return 0
	}
	return math.Abs(f.shift) / math.Sqrt(max(pooled, welch)*f.inflation)
}

// doubt is above 1 for a cut that fails its test, and the higher the less there is to say for it.
func (s *segmentation) doubt(start, cut, end int) float64 {
	f := fitStep(s.x[start:end], cut-start)
	// The cut was chosen among all the points, so each gets a share of the false alarms.
	// A drift may go by a factor or by an amount.
	if doubt := 2 * stats.StudentTail(f.t(), float64(end-start-2)) * float64(len(s.x)) / falseAlarms; doubt > 1 && !s.climbs(f.x) && !s.climbs(s.values[start:end]) {
		return 2 + doubt
	}
	before, after := stats.MedianOf(s.values[start:cut]), stats.MedianOf(s.values[cut:end])
	size, least := math.Abs(stats.Finite(after-before)), float64(s.minEffect*math.Abs(before))
	switch {
	case size == 0 || (after > before) != (f.shift > 0),
		streakChance(s.values[start:cut], s.values[cut:end], before, after)*float64(len(s.x)) > mostStreaks:
		return 2
	case size < least:
		return 2 - size/least
	}
	return 0
}

// streakChance bounds the chance that the shorter of two levels is only a streak
// of the longer one's odd points, which t underrates where they are common. It
// counts points beyond the middle of the two medians, and takes Chernoff's bound.
func streakChance(long, short []float64, longMedian, shortMedian float64) float64 {
	if len(long) < len(short) {
		return streakChance(short, long, shortMedian, longMedian)
	}
	middle := stats.Mean([]float64{longMedian, shortMedian})
	share := func(values []float64) float64 {
		beyond := 0.0
		for _, v := range values {
			if v != middle && (v > middle) == (shortMedian > longMedian) {
				beyond++
			}
		}
		return beyond / float64(len(values))
	}
	seen, usual := share(short), share(long)
	if usual == 0 {
		return 0
	} else if seen <= usual {
		return 1
	}
	divergence := float64(seen * stats.Log(seen/usual))
	if seen < 1 {
		divergence += float64((1 - seen) * stats.Log((1-seen)/(1-usual)))
	}
	return stats.Exp(float64(-divergence * float64(len(short))))
}

// plausible returns the first and last cuts in the 95% likelihood-ratio confidence set.
func (f *fit) plausible() (first, last int) {
	const critical = 7.35 // Siegmund, Confidence sets in change-point problems, 1988
	totals, n := sumsOf(f.x), len(f.x)
	least := totals.gain(0, f.cut, n) - float64(critical*f.variance()*f.inflation)
	first, last = f.cut, f.cut
	for i := 1; i < n; i++ {
		if totals.gain(0, i, n) >= least {
			first, last = min(first, i), max(last, i)
		}
	}
	return first, last
}
