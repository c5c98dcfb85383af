package methods

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// A young series is surely worse beyond sureJumps times the largest jump between its points. With under three
// points that says too little, and it takes sureEffect, which is more than shared runners commonly differ by.
const sureJumps, sureEffect = 5, 0.4

// judgeBySamples is for a series with too few points to tell the noise between runs. The
// scatter within a run is mostly less, so it can clear a value, but not blame it.
func (m *prediction) judgeBySamples(test *predict.Test, t *Series) {
	points := slices.DeleteFunc(slices.Clone(t.Past), func(p Point) bool { return !p.sameProcessor(t.Now) })
	if len(points) == 0 {
		points = t.Past
	}
	judge := func(reference float64) {
		j := m.judgement(t, reference)
		j.minEffect, j.noise, j.noiseSource = max(j.minEffect, m.ProvisionalEffect), t.Past[0].Spread, "nearest-run-samples"
		if t.Now.Value != 0 && reference != 0 {
			j.noise = max(j.noise, stats.Finite(t.Now.Spread/math.Abs(t.Now.Value)*math.Abs(reference)))
		}
		j.rise = stats.Finite(j.noise * test.Deviations(float64(t.Past[0].SpreadDF)))
		j.fall = j.rise
		j.give(&t.Measure)
	}
	o := &t.Outcome
	judge(points[0].Value)
	if o.Verdict == analysis.Regressed && len(points) > 1 { // one better point may be luck
		judge(points[1].Value)
		if o.Verdict != analysis.NoChangeDetected {
			judge(points[0].Value)
		}
	}
	o.Provisional, t.Basis.LevelPoints = true, 1
	sure := 0.0
	if len(points) < 3 && analysis.IsTiming(t.Unit) {
		sure = sureEffect
	}
	for i := 1; i < len(points); i++ {
		sure = max(sure, sureJumps*math.Abs(analysis.Effect(points[i].Value, points[i-1].Value)))
	}
	if o.Verdict == analysis.Regressed && *o.ReferenceEstimate > 0 && t.worseBy(*o.ReferenceEstimate) < min(sure, doubling) {
		o.Doubt("too-few-runs", "It is worse, but there are too few runs to know how much they differ anyway. "+
			"Record more runs of the earlier code, or measure both revisions with 'benchledger ab'.")
	}
}

// preferSamples keeps a few more points from making the gate blinder: t is wide for
// them, so while they agree as closely as one run's samples, the narrower verdict stands.
func (m *prediction) preferSamples(test *predict.Test, t *Series) {
	o, nearest := &t.Outcome, &t.Past[0]
	if len(t.Past) >= 2*m.MinPoints || nearest.SpreadDF == 0 || o.Verdict != analysis.NoChangeDetected ||
		*o.Noise*math.Abs(*o.ReferenceEstimate) > 3*nearest.Spread {
		return
	}
	other := *t
	other.Basis = analysis.Basis{MinEffect: t.Basis.MinEffect, Rule: t.Basis.Rule}
	m.judgeBySamples(test, &other)
	if *other.Outcome.Threshold < *o.Threshold {
		t.Outcome, t.Basis = other.Outcome, other.Basis
	}
}
