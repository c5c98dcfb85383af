package methods

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

func (p Point) sameProcessor(other Point) bool { return p.Processor == other.Processor }

// evenOutProcessors moves each other model's points to where this run's model would have measured them. It
// compares neighbours in the history, so that a change in the code spoils only one of the differences.
// points are those of the fit, nearest first.
func (f *forecast) evenOutProcessors(points []Point) {
	own := f.Now
	if !slices.ContainsFunc(points, own.sameProcessor) { // so that a new model does not hide in the others' differences
		own = points[0]
	}
	var others []string
	alike := 0
	for _, p := range points {
		if p.sameProcessor(own) {
			alike++
		} else if !slices.Contains(others, p.Processor) {
			others = append(others, p.Processor)
		}
	}
	if !f.logarithmic || others == nil {
		return
	}
	value := func(i int) *float64 { return &f.fit.Past[len(points)-1-i].Value }
	f.fit.Alike, f.Basis.Processors = alike, map[string]float64{}
	for _, model := range others {
		var differences []float64
		previous := -1
		for i, p := range points {
			if p.Processor != model && !p.sameProcessor(own) {
				continue
			}
			if previous >= 0 && !p.sameProcessor(points[previous]) {
				difference := *value(i) - *value(previous)
				if p.Processor != model {
					difference = -difference
				}
				differences = append(differences, difference)
			}
			previous = i
		}
		offset := stats.MedianOf(differences)
		if len(differences) == 2 { // their mean would split a change in the code into two, which looks like noise
			offset = slices.MinFunc(differences, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
		}
		f.Basis.Processors[model] = stats.Finite(stats.Exp(f.sign * offset))
		for i, p := range points {
			if p.Processor == model {
				*value(i) -= offset
			}
		}
	}
}
