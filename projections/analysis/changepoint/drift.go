package changepoint

import (
	"math"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// shortestRamp is the fewest moves that make a slope. Fewer are told apart as steps.
const shortestRamp = 2 * Shortest

// ramp is a line that is level up to the point at from, climbs to the one at to, and is level again.
type ramp struct {
	from, to      int
	before, slope float64
	// gain is by how much it lessens the squared residuals about the mean.
	gain float64
}

func (r *ramp) at(i int) float64 {
	return r.before + float64(r.slope*float64(max(r.from, min(i, r.to))-r.from))
}

// bestRamp searches a coarse grid of bounds, and then ever closer around the best.
func bestRamp(x []float64) (best ramp) {
	n, mean := len(x), stats.Mean(x)
	totals, moments := make([]float64, n+1), make([]float64, n+1)
	for i, v := range x {
		totals[i+1], moments[i+1] = totals[i]+(v-mean), moments[i]+float64(float64(i)*(v-mean))
	}
	try := func(from, to int) {
		if from < 0 || to >= n || to-from < shortestRamp {
			return
		}
		w, after := float64(to-from), float64(n-to)
		sum, squares := float64(w*(w-1))/2+float64(w*after), float64(w*(w-1)*(2*w-1))/6+float64(w*w*after)
		moment := moments[to] - moments[from] - float64(float64(from)*(totals[to]-totals[from])) + float64(w*(totals[n]-totals[to]))
		slope := moment / (squares - square(sum)/float64(n))
		if gain := slope * moment; gain > best.gain {
			best = ramp{from, to, mean - float64(slope*sum)/float64(n), slope, gain}
		}
	}
	stride := 1 + n/24
	for from := 0; from < n; from += stride {
		for to := n - 1; to > from; to -= stride {
			try(from, to)
		}
	}
	for ; stride > 0; stride /= 2 {
		around := best
		for i := range 25 {
			try(around.from+(i/5-2)*stride, around.to+(i%5-2)*stride)
		}
	}
	return best
}

// climbs reports whether some points hold a slope that is beyond chance. Set against two
// levels, a slope leaves residuals that look like wandering noise, and would be explained away.
func (s *segmentation) climbs(x []float64) bool {
	r := bestRamp(x)
	var squares, products, previous float64
	for i, v := range x {
		residual := v - r.at(i)
		squares, products, previous = squares+square(residual), products+float64(residual*previous), residual
	}
	// What the slope leaves must not wander itself, unless it is next to nothing.
	// Its two bounds were chosen among all the points.
	df := float64(len(x) - 4)
	return r.gain > 0 && (products < squares/2 || squares < r.gain/1000) &&
		2*stats.StudentTail(math.Sqrt(r.gain/(squares/df*inflation(products, squares))), df)*square(float64(len(s.x))) <= falseAlarms
}

// driftAt returns the longest slope that starts with a cut, and the number of the last cut on it.
func (s *segmentation) driftAt(first int) (r ramp, last int, found bool) {
	r, found = s.slopeFor(first, first)
	for last = first; last+1 < len(s.cuts)-1; last++ {
		longer, fits := s.slopeFor(first, last+1)
		if !fits {
			break
		}
		r, found = longer, true
	}
	return r, last, found
}

// slopeFor reports whether a slope fits better than some cuts do. One cut must be
// clearly beaten. Each further one pays Schwarz's penalty for its place and size.
func (s *segmentation) slopeFor(first, last int) (r ramp, fits bool) {
	const margin = 8 // in variances
	start, end := s.cuts[first-1], s.cuts[last+1]
	x, more := s.x[start:end], last-first
	mean, explained, residual := stats.Mean(x), 0.0, 0.0
	for i := first - 1; i <= last; i++ {
		level := s.x[s.cuts[i]:s.cuts[i+1]]
		own := stats.Mean(level)
		explained += float64(square(own-mean) * float64(len(level)))
		for _, v := range level {
			residual += square(v - own)
		}
	}
	penalty := float64(float64(3*more) * stats.Log(float64(len(s.x))))
	r = bestRamp(x)
	r.from, r.to = start+r.from, start+r.to
	return r, r.gain > 0 && r.gain > explained+float64((margin-penalty)*(residual/float64(len(x)-more-2)))
}
