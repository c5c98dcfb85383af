package predict

import (
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// RunnerShifts follows a suite through its whole history, each series oldest first,
// and returns what each job owes to its runner. A jump far beyond the suite's usual
// ones is the code's doing, and is left out of that; whole has it, and is oldest
// first. A job of under four series has no shift.
func RunnerShifts(suite [][]Point) (shifts map[int]float64, whole []Point) {
	const learning, farBeyond = 0.25, 9 // in median jumps: six standard deviations
	type sample struct {
		series int
		value  float64
	}
	byJob := map[int][]sample{}
	for i, points := range suite {
		for _, p := range points {
			samples := byJob[p.Job]
			if i == 0 {
				samples = slices.Grow(samples, len(suite))
			}
			byJob[p.Job] = append(samples, sample{i, p.Value})
		}
	}
	jobs := slices.Sorted(maps.Keys(byJob))
	slices.Reverse(jobs)
	levels, known := make([]float64, len(suite)), make([]bool, len(suite))
	jumps, sizes := make([]float64, len(jobs)), make([]float64, len(jobs))
	var votes []float64
	shift := 0.0
	for k, job := range jobs {
		votes = votes[:0]
		for _, s := range byJob[job] {
			if known[s.series] {
				votes = append(votes, s.value-levels[s.series])
			}
		}
		if len(votes) >= ManySeries {
			sortMiddle(votes)
			jumps[k] = stats.Median(votes) - shift
			shift, sizes[k] = shift+jumps[k], math.Abs(jumps[k])
		}
		whole = append(whole, Point{shift, job})
		for _, s := range byJob[job] {
			gap := s.value - shift - levels[s.series]
			if known[s.series] {
				gap = float64(gap * learning)
			}
			levels[s.series], known[s.series] = levels[s.series]+gap, true
		}
	}
	shifts, total := map[int]float64{}, 0.0
	if len(jobs) == 0 {
		return shifts, nil
	}
	limit := farBeyond * stats.MedianOf(sizes)
	for k, job := range jobs {
		if sizes[k] <= limit {
			total += jumps[k]
		}
		shifts[job] = total
	}
	return shifts, whole
}

// Rises lists the points at which values rose and never came back for two points
// running. It is a loose and quick screen: whatever a method calls a lasting
// regression is among them, with much else.
func Rises(values []float64) (at []int) {
	const recent = 20
	lowest := math.Inf(1) // of the later pairs' higher values
	var before, jumps []float64
	for i := len(values) - 1; i > 0; i-- {
		if i+2 < len(values) {
			lowest = min(lowest, max(values[i+1], values[i+2]))
		}
		if low := slices.Min(values[max(0, i-5):i]); values[i] <= low || lowest <= low {
			continue
		}
		before = append(before[:0], values[max(0, i-5):i]...)
		slices.Sort(before)
		level := stats.Median(before)
		clears := func(level, noise float64) int {
			return count(values[i] > level+float64(2*noise)) & count(lowest > level+noise/2)
		}
		least, cleared := min(level, values[i-1]), 0
		if clears(least, 0) == 0 {
			continue
		}
		jumps = jumps[:0]
		for j := max(1, i-recent); j < i; j++ {
			jump := math.Abs(values[j] - values[j-1])
			jumps, cleared = append(jumps, jump), cleared+clears(least, jump)
		}
		if len(jumps) >= 3 && 2*cleared < len(jumps) { // nor then their median
			continue
		}
		noise := 0.0
		if sortMiddle(jumps); len(jumps) >= 3 {
			noise = stats.Median(jumps)
		}
		if values[i-1] < level-float64(3*noise) { // a step down, just before
			level = values[i-1]
		}
		if clears(level, noise) == 1 {
			at = append(at, i)
		}
	}
	return at
}

// Nears reports whether the value at an index comes near to being a regression that
// lasts, as the values are or less their share of the shifts, which may be nil.
// It is a closer screen than [Rises], and still needs no other series.
func (t *Test) Nears(values, shifts []float64, at int) bool {
	const near = 0.75
	nears := func(values []float64) bool {
		f := newFit(values[:at], nil)
		rise, threshold := values[at]-min(f.level, f.latest()), near*f.noise(0)*t.Deviations(f.df)
		if rise <= threshold {
			return false
		}
		recovery := Recovery(values[at:], rise, threshold)
		return recovery < 0 || at+recovery == len(values)-1
	}
	if plain := nears(values); plain || shifts == nil {
		return plain
	}
	share, _ := following(values[:at], shifts[:at])
	adjusted := make([]float64, len(values))
	for i, v := range values {
		adjusted[i] = v - float64(share*shifts[i])
	}
	return nears(adjusted)
}

// Recovery returns the index of the value at which a regression is over, or -1.
// The first of values brought it, by a rise beyond threshold. A value is back if it
// is within the threshold of the old level and nearer to that than to the new. It
// ends the regression if it is the last, or clearly lower, or the next is back too.
func Recovery(values []float64, rise, threshold float64) int {
	line := values[0] - rise + min(threshold, rise/2) + rise/(1<<30) // the last term absorbs rounding
	for i := 1; i < len(values); i++ {
		if values[i] <= line && (i == len(values)-1 || values[i] < values[0]-threshold || values[i+1] <= line) {
			return i
		}
	}
	return -1
}
