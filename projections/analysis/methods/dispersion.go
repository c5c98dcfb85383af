package methods

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const dispersionScaledName = "benchx/dispersion-scaled"

// dispersionScaled is benchx/dispersion-scaled v1: a change is an effect beyond k
// standard deviations of the reference points. Its answers never change.
type dispersionScaled struct {
	K float64 `json:"k"`
	Reach
	// ProvisionalNoise, unless zero, stands in for the noise of a series that has
	// some points but fewer than MinPoints.
	ProvisionalNoise float64 `json:"provisional_noise"`
}

func (m *dispersionScaled) check() error {
	switch {
	case m.K < 0:
		return fmt.Errorf("k is %v; it must not be negative", m.K)
	case m.ProvisionalNoise < 0:
		return fmt.Errorf("provisional_noise is %v; it must not be negative", m.ProvisionalNoise)
	}
	return m.Reach.check()
}

func (m *dispersionScaled) judgeAll(all []*Series) {
	for _, t := range all {
		if least, _ := m.Needs(t.Deterministic); len(t.Past) >= least || m.ProvisionalNoise > 0 {
			t.Outcome = m.judge(t.Now.Value, t.values(), &t.Measure)
		}
	}
}

// judge compares a target with enough reference points for evidence or a provisional verdict, oldest first.
func (m *dispersionScaled) judge(target float64, points []float64, t *Measure) (o analysis.Outcome) {
	reference, spread := stats.MedianOf(points), stats.StdDev(points)
	effect, scale := stats.Finite(target/reference-1), math.Abs(reference)
	switch {
	case reference == 0 && target == 0:
		effect, scale = 0, max(math.Abs(slices.Min(points)), slices.Max(points), math.SmallestNonzeroFloat64)
	case reference == 0:
		// Scaling the noise like the effect keeps the rule: a change is beyond k deviations.
		effect = math.Copysign(m.ZeroReferenceEffect, target)
		scale = max(math.Abs(target)/m.ZeroReferenceEffect, math.SmallestNonzeroFloat64)
		o.Caveats = append(o.Caveats, zeroReference(effect))
	}
	noise, source := stats.Finite(spread/scale), "reference-points"
	o.Provisional = !t.Deterministic && len(points) < m.MinPoints
	if o.Provisional {
		noise, source = m.ProvisionalNoise, "provisional-rule"
		o.Caveats = append(o.Caveats, "There are too few points to estimate the noise, so it is the configured provisional_noise.")
	}
	threshold := stats.Finite(m.K * noise)
	o.ReferenceEstimate, o.Effect, o.Threshold = &reference, &effect, &threshold
	changed := math.Abs(effect) > threshold
	if t.Deterministic {
		changed = target != reference
	} else {
		o.Noise, o.NoiseSource = &noise, source
	}
	if changed && noise == 0 && !t.Deterministic {
		o.Caveats = append(o.Caveats, "The reference points are all equal, so any difference is a change.")
	}
	o.Verdict = analysis.VerdictOf(changed, target > reference, t.Direction)
	return o
}
