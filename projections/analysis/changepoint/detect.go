// Package changepoint finds the points at which a series of numbers moves to a new
// level. docs/methods.md explains the method. The arithmetic is portable, as in
// package stats.
package changepoint

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Shortest is the fewest points that make a level. A shorter excursion is a spike.
const Shortest = 3

// Step is a move from one level to the next.
type Step struct {
	// Index is the likeliest first point of the new level. Any from Earliest to
	// Latest would fit the data nearly as well. A slope climbs over those, and Index is its end.
	Index, Earliest, Latest int
	// Start and End bound the two levels: values[Start:Index] and values[Index:End].
	Start, End int
	// Before and After are their medians or, for a slope, those of the points before it and from its end on.
	Before, After float64
	// Gradual says that a slope fits better than a jump.
	Gradual bool
}

// Result is what a series did.
type Result struct {
	Steps []Step
	// Spikes counts the points that stand far from their neighbours.
	Spikes int
	// Unconfirmed is set if the series ends in such points, which may yet become a level.
	Unconfirmed *Step
}

// Noisy finds the steps of at least a relative size in finite values.
func Noisy(values []float64, minEffect float64) Result {
	if len(values) < 2*Shortest {
		return Result{}
	}
	x := rescale(values)
	s := &segmentation{values: values, minEffect: minEffect}
	var spikes []int
	s.x, spikes = despike(x)
	s.cuts = append(s.propose([]int{0}, 0, len(x)), len(x))
	s.prune()
	r := Result{Steps: s.steps(), Spikes: len(spikes), Unconfirmed: s.unconfirmed(spikes)}
	if r.Unconfirmed != nil {
		r.Spikes -= len(x) - r.Unconfirmed.Index
	}
	return r
}

// Exact finds the steps of a quantity that has no noise: every difference is one.
func Exact(values []float64) (r Result) {
	start := 0
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] {
			continue
		}
		if n := len(r.Steps); n > 0 {
			r.Steps[n-1].End = i
		}
		r.Steps = append(r.Steps, Step{Index: i, Earliest: i, Latest: i, Start: start, End: len(values), Before: values[i-1], After: values[i]})
		start = i
	}
	return r
}

// rescale takes logarithms, since the noise of a timing grows with its level.
// Where it cannot, it brings the values near 1, so that no square overflows.
func rescale(values []float64) []float64 {
	low, high := slices.Min(values), slices.Max(values)
	_, exponent := math.Frexp(max(-low, high))
	x := make([]float64, len(values))
	for i, v := range values {
		if low > 0 {
			x[i] = stats.Log(v)
		} else {
			x[i] = math.Ldexp(v, -exponent)
		}
	}
	return x
}

// segmentation is a series cut into levels.
type segmentation struct {
	// x is values, rescaled and without spikes.
	values, x []float64
	minEffect float64
	// cuts are the first points of the levels, and then the series' length.
	cuts []int
}

// steps describes the cuts. Those that climb one slope are one step.
func (s *segmentation) steps() (steps []Step) {
	for i := 1; i < len(s.cuts)-1; i++ {
		start, cut, end := s.cuts[i-1], s.cuts[i], s.cuts[i+1]
		step := Step{Index: cut, Start: start, End: end, Before: s.level(i - 1), After: s.level(i)}
		if r, last, found := s.driftAt(i); found {
			step.Gradual, step.Index, step.Earliest, step.Latest = true, r.to, r.from+1, r.to
			step.End, i = s.cuts[last+1], last
			step.Before, step.After = stats.MedianOf(s.values[start:r.from+1]), stats.MedianOf(s.values[r.to:step.End])
		} else {
			f := fitStep(s.x[start:end], cut-start)
			first, last := f.plausible()
			step.Earliest, step.Latest = start+first, start+last
		}
		steps = append(steps, step)
	}
	return steps
}

// level is the median of the points from a cut to the next.
func (s *segmentation) level(cut int) float64 {
	return stats.MedianOf(s.values[s.cuts[cut]:s.cuts[cut+1]])
}

// unconfirmed describes the spikes at the very end as the step that they may be.
func (s *segmentation) unconfirmed(spikes []int) *Step {
	start, end := s.cuts[len(s.cuts)-2], len(s.values)
	first := end
	for end-first < Shortest-1 && slices.Contains(spikes, first-1) {
		first--
	}
	if first == end {
		return nil
	}
	before, after := stats.MedianOf(s.values[start:first]), stats.MedianOf(s.values[first:])
	if after == before || math.Abs(after-before) < s.minEffect*math.Abs(before) {
		return nil
	}
	return &Step{Index: first, Earliest: first, Latest: first, Start: start, End: end, Before: before, After: after}
}

func square(v float64) float64 { return float64(v * v) }
