package methods

import (
	"math"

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
	low, high := values[0], values[0]
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	s := scale{logarithmic: low > 0, anchor: values[0], sign: 1}
	if direction == events.HigherIsBetter {
		s.sign = -1
	}
	_, s.exponent = math.Frexp(max(-low, high))
	return s
}

func (s scale) to(value float64) float64 {
	switch ratio := value / s.anchor; {
	case !s.logarithmic:
		return s.sign * math.Ldexp(value, -s.exponent)
	case isTame(ratio):
		return s.sign * stats.Log(ratio)
	}
	return s.sign * (stats.Log(value) - stats.Log(s.anchor))
}

func isTame(ratio float64) bool { return ratio > 1e-300 && ratio < 1e300 }

// eachTo is [scale.to] for many values, whose results it appends.
func (s scale) eachTo(dst, values []float64) []float64 {
	together := s.logarithmic
	for _, v := range values {
		ratio := v / s.anchor
		dst, together = append(dst, ratio), together && isTame(ratio)
	}
	results := dst[len(dst)-len(values):]
	if together {
		stats.LogEach(results)
	}
	for i, v := range values {
		if together {
			results[i] *= s.sign
		} else {
			results[i] = s.to(v)
		}
	}
	return dst
}

func (s scale) from(x float64) float64 {
	if s.logarithmic {
		return stats.Finite(s.anchor * stats.Exp(s.sign*x))
	}
	return stats.Finite(s.sign*math.Ldexp(x, s.exponent)) + 0 // never a negative zero
}

// scaled is points on a scale, all moved by an offset.
type scaled struct {
	scale
	points []float64
	offset float64
}

func (s scaled) Len() int         { return len(s.points) }
func (s scaled) At(i int) float64 { return s.from(s.points[i] + s.offset) }

// rise returns how far a value rises from a reference when it moves by x on the scale.
func (s scale) rise(x, reference float64) float64 {
	if !s.logarithmic {
		return stats.Finite(math.Ldexp(x, s.exponent))
	}
	return stats.Finite(reference * (stats.Exp(x) - 1))
}

// fall is the same the other way.
func (s scale) fall(x, reference float64) float64 {
	if !s.logarithmic {
		return s.rise(x, reference)
	}
	return reference * (1 - stats.Exp(-x))
}

// judgement is a value and its reference. The noise, and the fall and the rise that it explains, are in their unit.
type judgement struct {
	value, reference, noise, fall, rise float64
	minEffect, zeroEffect               float64
	noiseSource                         string
}

// give takes a series' verdict from the very figures that it reports.
func (j judgement) give(m *Measure) {
	var o analysis.Outcome
	effect, size, least := stats.Finite(j.value/j.reference-1), math.Abs(j.reference), j.minEffect
	switch {
	case j.reference == 0 && j.value == 0:
		effect, size = 0, max(j.rise, math.SmallestNonzeroFloat64)
	case j.reference == 0: // scaling the threshold like the effect keeps the rule
		effect, least = math.Copysign(j.zeroEffect, j.value), 0
		size = max(math.Abs(j.value)/j.zeroEffect, math.SmallestNonzeroFloat64)
		o.Caveats = []string{zeroReference(effect)}
	}
	band := analysis.Band{Low: -max(least, stats.Finite(j.fall/size)), High: max(least, stats.Finite(j.rise/size))}
	o.ReferenceEstimate, o.Effect, o.Threshold, o.NoiseSource = &j.reference, &effect, new(band.High), j.noiseSource
	if j.value < j.reference {
		*o.Threshold = -band.Low
	}
	if j.noiseSource != "" {
		o.Noise = new(stats.Finite(j.noise / size))
	}
	changed := math.Abs(effect) > *o.Threshold || (*o.Threshold == 0 && j.value != j.reference)
	o.Verdict = analysis.VerdictOf(changed, j.value > j.reference, m.Direction)
	m.Basis.Band, m.Basis.Unresolved = band, !changed && band.High > m.Basis.MinEffect && j.reference != 0
	m.Outcome = o
	if m.Unit == "s" && j.value <= 0 && j.reference > 0 && (changed || j.value < 0) {
		m.doubtNoTime()
	}
}

func (m *Measure) doubtNoTime() {
	m.Outcome.Doubt("no-time", "A time of zero or less is no measurement: see that the benchmark still does its work.")
}
