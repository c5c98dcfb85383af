package predict

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Sequence returns the median of independent differences, and an interval for their centre that may be looked
// at after every new one: the chance that it ever misses is at most alpha. ok is false while they are too few.
//
// It is where two confidence sequences agree, each with half of alpha. Both follow from Ville's inequality
// for a mixture of likelihood ratios. The one of signs holds for any noise, and wild rounds do not widen it.
// Student's holds for normal noise, and needs fewer rounds.
func Sequence(differences []float64, alpha float64) (centre, low, high float64, ok bool) {
	sorted := slices.Sorted(slices.Values(differences))
	centre, low, high = stats.Median(sorted), math.Inf(-1), math.Inf(1)
	if outside := signSequence(len(sorted), alpha/2); outside >= 0 {
		low, high = sorted[outside], sorted[len(sorted)-1-outside]
	}
	mean, radius := stats.Mean(sorted), studentSequence(sorted, alpha/2)
	if mean-radius <= high && mean+radius >= low { // otherwise the noise is not normal
		low, high = max(low, mean-radius), min(high, mean+radius)
	}
	return min(max(centre, low), high), low, high, !math.IsInf(high, 0)
}

// signSequence returns the most of n values that may lie on one side of a point that is still
// rejected as their median, or -1. It mixes the chance of a sign over Jeffreys' prior.
func signSequence(n int, alpha float64) (outside int) {
	evidence := 0.0 // its logarithm, if all lie on the other side
	for i := range n {
		evidence += stats.Log(float64(2*i+1) / float64(i+1))
	}
	for outside = 0; evidence >= -stats.Log(alpha); outside++ {
		evidence += stats.Log(float64(2*outside+1) / float64(2*(n-outside)-1))
	}
	return outside - 1
}

// studentSequence returns the radius of Lai's sequence for the mean. It mixes the effect over a normal prior of about three deviations.
func studentSequence(values []float64, alpha float64) (radius float64) {
	const priorPrecision = 0.09
	n := float64(len(values))
	r := (n + priorPrecision) / priorPrecision
	q := stats.Exp(stats.Log(alpha*alpha/r) / n)
	excess := float64(q*r) - 1 // the conversion forbids a fused multiply and add
	if n < 2 || excess <= 0 {
		return math.Inf(1)
	}
	return stats.StdDev(values) * math.Sqrt((n-1)/n*r*(1-q)/excess)
}
