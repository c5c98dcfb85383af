package predict

import "slices"

// sortMiddle puts the four values around the median where sorting would, in linear time.
func sortMiddle(values []float64) {
	const tries = 64 // after which the pivots have been too unlucky
	sortBetween(values, len(values)/2-2, len(values)/2+1, tries)
}

// sortBetween does so for the indexes from first to last, which may lie outside values.
func sortBetween(values []float64, first, last, tries int) {
	for ; len(values) > 1 && last >= 0 && first < len(values); tries-- {
		end := len(values) - 1
		if end == 1 {
			values[0], values[1] = min(values[0], values[1]), max(values[0], values[1])
			return
		}
		if tries == 0 {
			slices.Sort(values)
			return
		}
		a, b, c := values[0], values[end/2], values[end]
		values[0], values[end/2], values[end] = min(a, b, c), max(a, b, c), max(min(a, b), min(max(a, b), c))
		pivot := values[end]
		below := partition(values[:end], pivot, 0)
		values[end], values[below] = values[below], pivot
		above := below + 1
		if below == 0 { // many may be equal
			above += partition(values[1:], pivot, 1)
		}
		if first < below {
			sortBetween(values[:below], first, last, tries-1)
		}
		values, first, last = values[above:], first-above, last-above
	}
}

// partition moves to the front the values below pivot, and with equal = 1 those equal to
// it, and counts them. It does not branch on values: noise makes every guess a coin toss.
func partition(values []float64, pivot float64, equal int) (front int) {
	for i, v := range values {
		values[i], values[front] = values[front], v
		front += count(v < pivot) | count(v <= pivot)&equal
	}
	return front
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
