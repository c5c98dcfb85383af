package changepoint

import "github.com/benchledger/benchledger/projections/internal/stats"

// drift is a slope that explains some neighbouring cuts.
type drift struct {
	// last is the number of its last cut. It climbs from the point at from to the one before to.
	last, from, to int
}

// driftAt returns the longest slope that starts with a cut, if there is one.
func (s *segmentation) driftAt(first int) (d drift, found bool) {
	d, found = s.slopeFor(first, first)
	for last := first + 1; last < len(s.cuts)-1; last++ {
		longer, fits := s.slopeFor(first, last)
		if !fits {
			break
		}
		d, found = longer, true
	}
	return d, found
}

// slopeFor reports whether a slope fits better than some cuts do. One cut must be
// clearly beaten. Each further one pays Schwarz's penalty for its place and size.
func (s *segmentation) slopeFor(first, last int) (d drift, fits bool) {
	const margin = 4 // in variances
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
	penalty := float64(float64(2*more) * stats.Log(float64(len(s.x))))
	best := explained + float64((margin-penalty)*(residual/float64(len(x)-more-2)))
	// The slope may span both outer levels, or reach only as far into them as the cuts are apart.
	reaches := []int{len(x)}
	if more > 0 {
		apart := (s.cuts[last] - s.cuts[first]) / more
		reaches = append(reaches, apart, (apart+1)/2)
	}
	for _, reach := range reaches {
		from, to := max(start, s.cuts[first]-reach), min(end, s.cuts[last]+reach)
		if gain := rampGain(x, mean, from-start, to-start); gain > best {
			d, best, fits = drift{last, from, to}, gain, true
		}
	}
	return d, fits
}

// rampGain is by how much the squared residuals fall under a line that is level outside two bounds.
func rampGain(x []float64, mean float64, from, to int) float64 {
	var sum, squares, moment float64
	for i, v := range x {
		height := float64(max(from, min(i, to-1)) - from)
		sum, squares, moment = sum+height, squares+square(height), moment+float64(height*(v-mean))
	}
	return square(moment) / (squares - square(sum)/float64(len(x)))
}
