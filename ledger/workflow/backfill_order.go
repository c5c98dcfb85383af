package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
)

// This file says which commit a backfill measures next. It judges nothing: a wrong guess only costs a step.

const (
	// coarseParts is how many parts a range is cut into before any move is followed.
	coarseParts = 4
	// A level has moved if it differs by so many times its noise, and by leastMove.
	noiseTimes, leastMove = 3, 0.01
	// madToDeviation turns the median of normal errors' sizes into their standard deviation.
	madToDeviation = 1.4826
)

// level is the median of a series' samples at a commit, and about its standard error.
type level struct{ value, noise float64 }

// levels are by series.
type levels map[[2]string]level

func levelsOf(all []*bootstrap.Series) levels {
	found := levels{}
	for _, s := range all {
		if len(s.Samples) == 0 || s.Unusable != "" {
			continue
		}
		value, errors := lowMedian(slices.Clone(s.Samples)), make([]float64, len(s.Samples))
		for i, sample := range s.Samples {
			errors[i] = math.Abs(sample - value)
		}
		found[[2]string{s.Name, s.Quantity}] = level{value, madToDeviation * lowMedian(errors) / math.Sqrt(float64(len(errors)))}
	}
	return found
}

// lowMedian sorts the values. Of two differences it takes the smaller, since the larger may be a move.
func lowMedian(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// change is the difference of two levels, and the part of it that their own samples explain, as shares of the larger.
func change(a, b level) (size, noise float64) {
	scale := cmp.Or(max(math.Abs(a.value), math.Abs(b.value)), 1)
	return math.Abs(a.value-b.value) / scale, math.Hypot(a.noise, b.noise) / scale
}

// moves says for each commit how far the levels move from the measured commit before it to the one after it,
// in units of what noise explains, or 0 if no further. A series' noise is its usual change between measured commits.
func moves(commits []pastCommit) []float64 {
	var measured []int
	changes := map[[2]string][]float64{}
	eachChange := func(visit func(n int, series [2]string, size, noise float64)) {
		for n := 1; n < len(measured); n++ {
			for series, after := range commits[measured[n]].levels {
				if before, both := commits[measured[n-1]].levels[series]; both {
					size, noise := change(before, after)
					visit(n, series, size, noise)
				}
			}
		}
	}
	for i := range commits {
		if commits[i].levels != nil {
			measured = append(measured, i)
		}
	}
	eachChange(func(_ int, series [2]string, size, _ float64) { changes[series] = append(changes[series], size) })
	usual := map[[2]string]float64{}
	for series, sizes := range changes {
		usual[series] = madToDeviation * lowMedian(sizes)
	}
	largest, moved := make([]float64, len(measured)), make([]float64, len(commits))
	eachChange(func(n int, series [2]string, size, noise float64) {
		if times := size / max(noiseTimes*max(noise, usual[series]), leastMove); times > 1 {
			largest[n] = max(largest[n], times)
		}
	})
	for n := 1; n < len(measured); n++ {
		for i := measured[n-1]; i < measured[n]; i++ {
			moved[i] = largest[n]
		}
	}
	return moved
}

// nextCommit returns the index of an untried commit, or -1: the newest, the oldest, and then the middle of the
// most promising stretch. Of equals it takes the newest.
func nextCommit(commits []pastCommit) int {
	last := len(commits) - 1
	for _, end := range []int{last, 0} {
		if commits[end].untried() {
			return end
		}
	}
	next, moved := -1, moves(commits)
	var best []float64
	for from, to := 0, 1; to <= last; to++ {
		if commits[to].untried() {
			continue
		}
		if width := to - from; width > 1 {
			rank := []float64{1, 0, moved[from], float64(width)}
			if commits[from].failed && commits[to].failed { // those between are likely to fail as well
				rank[0] = 0
			}
			if width > (last+coarseParts-1)/coarseParts {
				rank[1] = float64(width)
			}
			if slices.Compare(rank, best) >= 0 {
				next, best = (from+to)/2, rank
			}
		}
		from = to
	}
	return next
}
