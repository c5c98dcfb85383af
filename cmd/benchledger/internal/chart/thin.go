package chart

import "slices"

// thin returns the indexes of the values to draw, in order. Of each of so many
// buckets it keeps the first, the last, the least and the greatest, which leaves a
// line as it looks whole (Jugel et al., "M4", VLDB 2014); and one that is NaN.
func thin(values []float64, buckets int) (kept []int) {
	buckets = min(buckets, len(values))
	for b := range buckets {
		from, to := b*len(values)/buckets, (b+1)*len(values)/buckets
		least, greatest, gap := from, from, from
		for i := from; i < to; i++ {
			if !finite(values[i]) {
				gap = i
				continue
			}
			if values[i] < values[least] || !finite(values[least]) {
				least = i
			}
			if values[i] > values[greatest] || !finite(values[greatest]) {
				greatest = i
			}
		}
		own := []int{from, least, greatest, gap, to - 1}
		slices.Sort(own)
		kept = append(kept, slices.Compact(own)...)
	}
	return kept
}
