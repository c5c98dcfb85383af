package diff

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// The arithmetic here is portable, as in package stats.

// tTest is a difference of two means, with its standard error.
type tTest struct {
	shift, standardError float64
	// df is rounded down, which errs on the safe side and lets quantiles be shared.
	df int
}

func (t tTest) p() float64 {
	if t.shift == 0 {
		return 1
	}
	return 2 * stats.StudentTail(math.Abs(t.shift)/t.standardError, float64(t.df))
}

// evidence is the tests of one benchmark. Welch's is the more powerful on clean
// samples, and Yuen's, which trims them, is not blinded by an outlier. They share
// the benchmark's level equally, so it is enough that one of them passes.
type evidence struct {
	tests []tTest
	// unit is what 1 is worth on the tests' scale, or 0 for logarithms.
	unit float64
}

// tester tests one benchmark after another, reusing its buffers.
type tester struct {
	scaled    [2][]float64
	merged    []float64
	quantiles map[[2]int]float64
}

// test takes sorted samples that are not both constant.
func (t *tester) test(before, after []float64) (e evidence) {
	const fewestToTrim = 5
	low, high := min(before[0], after[0]), max(before[len(before)-1], after[len(after)-1])
	if low <= 0 {
		e.unit = max(-low, high)
	}
	for side, values := range [...][]float64{before, after} {
		scaled := t.scaled[side][:0]
		for i, v := range values {
			switch {
			case i > 0 && v == values[i-1]:
				scaled = append(scaled, scaled[i-1])
			case e.unit == 0:
				scaled = append(scaled, stats.Log(v))
			default:
				scaled = append(scaled, v/e.unit)
			}
		}
		t.scaled[side] = scaled
	}
	x, y, rounding := t.scaled[0], t.scaled[1], t.roundingVariance()
	e.tests = append(make([]tTest, 0, 2), yuen(x, y, 0, 0, rounding))
	if len(x) >= fewestToTrim || len(y) >= fewestToTrim {
		e.tests = append(e.tests, yuen(x, y, len(x)/fewestToTrim, len(y)/fewestToTrim, rounding))
	}
	return e
}

// roundingVariance is added to that of samples on a grid. Without it, a coarse
// timer's repeated values would pass for certainty. Where no value repeats it is 0.
func (t *tester) roundingVariance() float64 {
	t.merged = append(append(t.merged[:0], t.scaled[0]...), t.scaled[1]...)
	slices.Sort(t.merged)
	tick, repeats := 0.0, false
	for i, v := range t.merged[1:] {
		if gap := v - t.merged[i]; gap == 0 {
			repeats = true
		} else if tick == 0 || gap < tick {
			tick = gap
		}
	}
	if !repeats {
		return 0
	}
	return float64(tick*tick) / 4 // that of a value halfway between two ticks
}

// yuen is Yuen's test on sorted samples, less so many at each end. With none trimmed it is Welch's.
func yuen(x, y []float64, trimX, trimY int, rounding float64) tTest {
	meanX, errorX, dfX := trimmed(x, trimX, rounding)
	meanY, errorY, dfY := trimmed(y, trimY, rounding)
	return welch(meanY-meanX, errorX, errorY, dfX, dfY)
}

// welch joins two squared standard errors.
func welch(shift, errorX, errorY, dfX, dfY float64) tTest {
	total := errorX + errorY
	if total == 0 { // the values differ by less than their logarithms can show
		return tTest{df: 1}
	}
	shareX, shareY := errorX/total, errorY/total
	df := 1 / (float64(shareX*shareX)/dfX + float64(shareY*shareY)/dfY)
	return tTest{shift, math.Sqrt(total), int(df + 1e-9)}
}

// trimmed returns a trimmed mean, its squared standard error and its degrees of freedom.
func trimmed(sorted []float64, trim int, rounding float64) (mean, squaredError, df float64) {
	kept := sorted[trim : len(sorted)-trim]
	low, high, n, h := kept[0], kept[len(kept)-1], float64(len(sorted)), float64(len(kept))
	mean = stats.Mean(kept)
	centre := mean + float64(float64(trim)*((low-mean)+(high-mean)))/n
	squares := 0.0
	for _, v := range sorted {
		d := max(low, min(v, high)) - centre
		squares += float64(d * d)
	}
	return mean, (squares + float64(rounding*(n-1))) / (h * (h - 1)), h - 1
}

// p is the chance of such evidence for a move in the given direction, were there none.
func (e *evidence) p(rose bool) float64 {
	p := 1.0
	for _, t := range e.tests {
		if (t.shift > 0) == rose {
			p = min(p, t.p()*float64(len(e.tests)))
		}
	}
	return p
}

// resolution is the smallest rise, relative to a level, whose p would be at most alpha.
// A tester is asked about one alpha only.
func (t *tester) resolution(e *evidence, alpha, level float64) float64 {
	least := math.Inf(1)
	for _, test := range e.tests {
		key := [2]int{test.df, len(e.tests)}
		if t.quantiles[key] == 0 {
			t.quantiles[key] = stats.StudentQuantile(alpha/float64(2*len(e.tests)), float64(test.df))
		}
		least = min(least, t.quantiles[key]*test.standardError)
	}
	switch {
	case e.unit == 0:
		return stats.Finite(stats.Exp(least) - 1)
	case level == 0:
		return 1 // as every move away from zero is
	}
	return stats.Finite(least * e.unit / math.Abs(level))
}

// holm returns the level at or under which p-values pass Holm's step-down test at alpha.
func holm(ps []float64, alpha float64) float64 {
	sorted := slices.Sorted(slices.Values(ps))
	for i, p := range sorted {
		if level := alpha / float64(len(sorted)-i); p > level {
			return level
		}
	}
	return alpha
}
