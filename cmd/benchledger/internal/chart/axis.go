package chart

import (
	"math"
	"regexp"
	"slices"

	"github.com/benchledger/benchledger/events/figure"
)

const (
	plotHeight = 280
	axisHeight = 44
)

// axis places values between 0 and 1.
type axis struct {
	low, high   float64
	logarithmic bool
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// newAxis spans values with a margin. It is logarithmic if all are positive, and
// the largest is at least logFrom times the smallest.
func newAxis(values []float64, logFrom float64) axis {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
	if len(values) == 0 {
		return axis{high: 1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if low > 0 && high/low >= logFrom {
		low, high = math.Log10(low), math.Log10(high)
		margin := max((high-low)*0.06, 0.05)
		return axis{low - margin, high + margin, true}
	}
	margin := max((high/2-low/2)*0.16, math.Abs(high)*0.005)
	if margin == 0 {
		margin = 1
	}
	a := axis{low: max(low-margin, -math.MaxFloat64), high: min(high+margin, math.MaxFloat64)}
	if low >= 0 {
		a.low = max(a.low, 0)
	}
	return a
}

// share holds what is beyond the axis to its ends.
func (a axis) share(v float64) float64 {
	if a.logarithmic {
		v = math.Log10(max(v, 0))
	}
	share := (v/2 - a.low/2) / (a.high/2 - a.low/2) // halves cannot overflow
	if math.IsNaN(share) {
		return 0
	}
	return min(max(share, 0), 1)
}

func (a axis) y(v float64) float64 { return plotHeight * (1 - a.share(v)) }

// ticks returns a handful of round values.
func (a axis) ticks() (ticks []float64) {
	const most = 7
	if !a.logarithmic {
		rough := (a.high/2 - a.low/2) / 3
		step := math.Pow(10, math.Floor(math.Log10(rough)))
		for _, multiple := range []float64{1, 2, 2.5, 5, 10} {
			if step*multiple >= rough {
				step *= multiple
				break
			}
		}
		for n := math.Ceil(a.low / step); n*step <= a.high && len(ticks) < most; n++ {
			ticks = append(ticks, n*step)
		}
		return ticks
	}
	if a.high-a.low < 1 {
		return axis{low: math.Pow(10, a.low), high: math.Pow(10, a.high)}.ticks()
	}
	multiples := []float64{1}
	if a.high-a.low < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	for decade := math.Floor(a.low); decade <= a.high; decade += math.Ceil((a.high - a.low) / most) {
		for _, multiple := range multiples {
			if at := decade + math.Log10(multiple); at >= a.low && at <= a.high {
				ticks = append(ticks, multiple*math.Pow(10, decade))
			}
		}
	}
	return ticks
}

var idleZeros = regexp.MustCompile(`^(-?\d+)(?:\.0*|(\.\d*?[1-9])0*)(\D|$)`)

// begin opens a plot, and draws its grid.
func (c *canvas) begin(a axis, unit, label string) {
	c.add(`<svg class="chart" width="100%%" height="%d" overflow="visible" role="group" aria-label="%s">`, plotHeight+axisHeight, label)
	for _, tick := range a.ticks() {
		c.add(`<line class="grid" x2="100%%" y1="%.1f" y2="%.1[1]f"/><text x="-8" y="%.1[1]f" dy="4" text-anchor="end">%s</text>`,
			a.y(tick), clip(idleZeros.ReplaceAllString(figure.Quantity(tick, unit), "$1$2$3"), 12))
	}
	c.add(`<line class="axis" x2="100%%" y1="%d" y2="%[1]d"/>`, plotHeight)
	if a.logarithmic {
		c.add(`<text x="-20" y="%d" text-anchor="end">log scale</text>`, plotHeight+34) // on a phone, the first label across juts out
	}
}

// tick labels a place across. A narrow page hides the minor ones.
func (c *canvas) tick(x float64, minor bool, first, second string) {
	anchor, class := "middle", "major"
	if x < 8 {
		anchor = "start"
	} else if x > 92 {
		anchor = "end"
	}
	if minor {
		class = "minor"
	}
	c.add(`<g class="%s" text-anchor="%s"><line class="axis" x1="%.2f%%" x2="%.2[3]f%%" y1="%d" y2="%d"/>`, class, anchor, x, plotHeight, plotHeight+5)
	c.add(`<text x="%.2f%%" y="%d">%s</text><text x="%.2[1]f%%" y="%[4]d">%s</text></g>`, x, plotHeight+19, clip(first, 12), plotHeight+34, clip(second, 12))
}
