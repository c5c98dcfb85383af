package methods

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// scale turns a series' values into those of package predict, where up is worse,
// and back. Positive values become logarithms, and others are only scaled.
type scale struct {
	logarithmic bool
	// anchor is a value that comes back exactly.
	anchor   float64
	exponent int
	sign     float64
}

// newScale suits values, and is anchored at the first.
func newScale(values []float64, direction events.Direction) scale {
	s := scale{logarithmic: slices.Min(values) > 0, anchor: values[0], sign: 1}
	if direction == events.HigherIsBetter {
		s.sign = -1
	}
	_, s.exponent = math.Frexp(max(-slices.Min(values), slices.Max(values)))
	return s
}

func (s scale) to(value float64) float64 {
	switch ratio := value / s.anchor; {
	case !s.logarithmic:
		return s.sign * math.Ldexp(value, -s.exponent)
	case ratio > 1e-300 && ratio < 1e300:
		return s.sign * stats.Log(ratio)
	}
	return s.sign * (stats.Log(value) - stats.Log(s.anchor))
}

func (s scale) from(x float64) float64 {
	if s.logarithmic {
		return stats.Finite(s.anchor * stats.Exp(s.sign*x))
	}
	return stats.Finite(s.sign*math.Ldexp(x, s.exponent)) + 0 // never a negative zero
}

// width returns how far a value moves from reference towards value when it moves by x on the scale.
func (s scale) width(x, reference, value float64) float64 {
	switch {
	case !s.logarithmic:
		return stats.Finite(math.Ldexp(x, s.exponent))
	case value < reference:
		return reference * (1 - stats.Exp(-x))
	}
	return stats.Finite(reference * (stats.Exp(x) - 1))
}

// judgement is a value and its reference, with the noise and the threshold in their unit.
type judgement struct {
	value, reference, noise, threshold float64
	minEffect, zeroEffect              float64
	direction                          events.Direction
}

// outcome takes the verdict from the very figures that it reports.
func (j judgement) outcome(noiseSource string) (o analysis.Outcome) {
	effect, size, least := stats.Finite(j.value/j.reference-1), math.Abs(j.reference), j.minEffect
	switch {
	case j.reference == 0 && j.value == 0:
		effect, size = 0, max(j.threshold, math.SmallestNonzeroFloat64)
	case j.reference == 0: // scaling the threshold like the effect keeps the rule
		effect, least = math.Copysign(j.zeroEffect, j.value), 0
		size = max(math.Abs(j.value)/j.zeroEffect, math.SmallestNonzeroFloat64)
		o.Caveats = []string{zeroReference(effect)}
	}
	o.ReferenceEstimate, o.Effect, o.Threshold = &j.reference, &effect, new(max(least, stats.Finite(j.threshold/size)))
	o.NoiseSource = noiseSource
	if noiseSource != "" {
		o.Noise = new(stats.Finite(j.noise / size))
	}
	changed := math.Abs(effect) > *o.Threshold || (*o.Threshold == 0 && j.value != j.reference)
	o.Verdict = analysis.VerdictOf(changed, j.value > j.reference, j.direction)
	return o
}
