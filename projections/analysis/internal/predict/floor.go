package predict

import (
	"math"
	"slices"
)

const (
	// An excursion counts towards a floor if it is at most excursionReach times the
	// highest floor allowed. The floor is floorMargin times the second largest.
	excursionReach, floorMargin = 2, 1.5
)

// excursions yields each move, up or down, that came back: a level between two that
// are on one side of it, or a point beyond its threshold that started no level.
func (f *fit) excursions(t *Test, least, most float64, yield func(index int, size float64)) {
	counts := func(size float64) bool { return size > least && size <= excursionReach*most }
	levels := slices.AppendSeq(make([]stretch, 0, usualMoves), f.stretches)
	for i := 1; i+1 < len(levels); i++ {
		there, back := levels[i].mean-levels[i-1].mean, levels[i].mean-levels[i+1].mean
		if size := min(math.Abs(there), math.Abs(back)); there*back > 0 && counts(size) {
			yield(levels[i].from, size)
		}
	}
	for i, r := range f.residuals {
		squares, df := f.squares, f.plainDF
		if !f.spikes[i] {
			squares, df = squares-square(r), df-1
		}
		unsettled := f.spikes[i] && f.ends[i]
		if counts(math.Abs(r)) && df >= 1 && !unsettled && square(r) > squares/df*square(t.Deviations(df)) {
			yield(i, math.Abs(r))
		}
	}
}

// floorOf returns the effect that clears all but the largest of past false alarms.
func floorOf(largestByJob map[int]float64, most float64) float64 {
	if len(largestByJob) < 2 {
		return 0
	}
	sizes := make([]float64, 0, len(largestByJob))
	for _, size := range largestByJob {
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	return min(most, floorMargin*sizes[len(sizes)-2])
}
