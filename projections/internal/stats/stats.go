// Package stats holds the arithmetic behind verdicts, as pure functions.
//
// Every node must reach the same verdict from the same log, so only operations
// that IEEE 754 defines exactly are used, and each product is converted
// explicitly, which stops the compiler fusing it into an addition.
package stats

import (
	"math"
	"math/big"
	"slices"
)

// Median returns the middle of sorted values, or the mean of the middle two.
func Median(sorted []float64) float64 {
	n := len(sorted)
	if n%2 == 1 {
		return sorted[n/2]
	}
	return Mean(sorted[n/2-1 : n/2+1])
}

// MedianOf returns the median of values in any order.
func MedianOf(values []float64) float64 {
	if len(values) == 1 {
		return values[0]
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return Median(sorted)
}

// Mean returns the arithmetic mean, summed from left to right.
func Mean(values []float64) float64 {
	sum, n, equal := 0.0, float64(len(values)), true
	for _, v := range values {
		sum += v
		equal = equal && v == values[0]
	}
	if equal { // rounding must not make a constant look as if it had moved
		return values[0]
	}
	if !math.IsInf(sum, 0) {
		return sum / n
	}
	sum = 0
	for _, v := range values {
		sum += v / n
	}
	return Finite(sum)
}

// RatioOfSums divides one sum by another that is not zero. It rounds only once,
// so equal ratios are equal numbers however their terms are split or ordered.
func RatioOfSums(above, below []float64) float64 {
	sum := func(values []float64) *big.Float {
		const exact = 2200 // bits: the whole range of a float64, and room for carries
		total, term := new(big.Float).SetPrec(exact), new(big.Float)
		for _, v := range values {
			total.Add(total, term.SetFloat64(v))
		}
		return total
	}
	ratio, _ := new(big.Float).Quo(sum(above), sum(below)).Float64()
	return Finite(ratio)
}

// StdDev returns the sample standard deviation, or 0 for a single value.
func StdDev(values []float64) float64 {
	mean, largest := Mean(values), 0.0
	for _, v := range values {
		largest = max(largest, math.Abs(Finite(v-mean)))
	}
	if largest == 0 {
		return 0
	}
	// Scaling by a power of two is exact, and keeps the squares within range.
	_, exponent := math.Frexp(largest)
	exponent = max(-1000, min(exponent, 1000))
	squares, factor := 0.0, math.Ldexp(1, -exponent)
	for _, v := range values {
		d := float64(Finite(v-mean) * factor)
		squares += float64(d * d)
	}
	return Finite(math.Ldexp(math.Sqrt(squares/float64(len(values)-1)), exponent))
}

// MedianInterval returns the two of the sorted values that hold the true median
// with about 95% confidence, whatever their distribution. Up to eight values,
// that is their whole range.
func MedianInterval(sorted []float64) (low, high float64) {
	n := float64(len(sorted))
	rank := max(1, int(math.Round(n/2-float64(0.98*math.Sqrt(n)))))
	return sorted[rank-1], sorted[len(sorted)-rank]
}

// Finite replaces an overflow by the largest number of its sign.
func Finite(v float64) float64 { return max(-math.MaxFloat64, min(v, math.MaxFloat64)) }
