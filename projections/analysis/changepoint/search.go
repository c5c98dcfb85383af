package changepoint

import "slices"

// sums are running totals: item i is the sum of the first i points. They are
// taken from the first point's level, so that a constant gives exact zeros.
type sums []float64

func sumsOf(x []float64) sums {
	s := make(sums, len(x)+1)
	for i, v := range x {
		s[i+1] = s[i] + (v - x[0])
	}
	return s
}

// gain is by how much a cut lessens the squared residuals between two bounds.
func (s sums) gain(from, cut, to int) float64 {
	left, right := float64(cut-from), float64(to-cut)
	return square(float64((s[to]-s[cut])*left)-float64((s[cut]-s[from])*right)) / (left * right * (left + right))
}

func (s sums) best(from, to int) (cut int, gain float64) {
	cut = from + Shortest
	for i := cut; i <= to-Shortest; i++ {
		if g := s.gain(from, i, to); g > gain {
			cut, gain = i, g
		}
	}
	return cut, gain
}

func bestCut(x []float64) int {
	cut, _ := sumsOf(x).best(0, len(x))
	return cut
}

// propose appends cuts between two bounds, in order, by binary segmentation. It
// errs towards too many. Overlapping windows of every scale are tried, because a
// change that was soon undone hardly moves the mean of a long series.
func (s *segmentation) propose(cuts []int, from, to int) []int {
	const deviations = 3.5
	x := s.x[from:to]
	totals, cut, gain := sumsOf(x), 0, 0.0
	for width := len(x); width >= 2*Shortest; width /= 2 {
		for start := 0; start+width/2 < len(x); start += width / 2 {
			start := min(start, len(x)-width)
			if c, g := totals.best(start, start+width); g > gain {
				cut, gain = c, g
			}
		}
	}
	jumps := 0.0
	for i := 1; i < len(x); i++ {
		if i != cut {
			jumps += square(x[i] - x[i-1])
		}
	}
	if gain == 0 || gain < square(deviations)*jumps/float64(2*(len(x)-2)) {
		return cuts
	}
	return s.propose(append(s.propose(cuts, from, from+cut), from+cut), from+cut, to)
}

// prune drops the most doubtful cut until all that are left pass their test. The
// cuts beside a dropped one have new neighbours, so they are placed and tested again.
func (s *segmentation) prune() {
	doubts := make([]float64, len(s.cuts)) // the two ends keep zero
	refresh := func(first, last int) {
		for i := max(1, first); i <= min(last, len(s.cuts)-2); i++ {
			s.cuts[i] = s.cuts[i-1] + bestCut(s.x[s.cuts[i-1]:s.cuts[i+1]])
		}
		for i := max(1, first-1); i <= min(last+1, len(s.cuts)-2); i++ {
			doubts[i] = s.doubt(s.cuts[i-1], s.cuts[i], s.cuts[i+1])
		}
	}
	for refresh(0, len(s.cuts)); slices.Max(doubts) > 1; {
		i := slices.Index(doubts, slices.Max(doubts))
		s.cuts, doubts = slices.Delete(s.cuts, i, i+1), slices.Delete(doubts, i, i+1)
		refresh(i-1, i)
	}
}
