package methods

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const predictionName = "benchledger/prediction"

// prediction is benchledger/prediction v1: a change is a value outside a prediction
// interval that is wide enough for the whole run. Its answers never change.
type prediction struct {
	standard
	// MaxFloor bounds the threshold that the suite's past false alarms can set.
	MaxFloor float64 `json:"max_floor"`
	// ProvisionalEffect is the minimum effect while the noise is only that of one run's samples.
	ProvisionalEffect float64 `json:"provisional_effect"`
	Reach
	Overrides []override `json:"overrides"`
}

func newPrediction(overrides []override) *prediction {
	return &prediction{
		standard: standard{FalseAlarms: 0.005, MinEffect: 0.02}, MaxFloor: 0.15, ProvisionalEffect: 0.1, Overrides: overrides,
		Reach: Reach{Window: UsualWindow, MinPoints: 4, Duplicates: "median", ZeroReferenceEffect: 1},
	}
}

func (m *prediction) check() error {
	if m.MaxFloor < 0 || m.ProvisionalEffect < 0 {
		return fmt.Errorf("max_floor is %v and provisional_effect %v; neither may be negative", m.MaxFloor, m.ProvisionalEffect)
	}
	return cmp.Or(m.standard.check(), m.Reach.check(), checkOverrides(m.Overrides))
}

// forecast is a series with enough points for a prediction.
type forecast struct {
	*Series
	scale
	fit predict.Series
}

// cohort names the series that a runner slows together.
type cohort struct {
	machine, quantity string
	direction         events.Direction
}

func (m *prediction) judgeAll(all []*Series) {
	var forecasts []*forecast
	var short []*Series
	noisy := 0 // a series that never moves raises no false alarm, and so is not counted
	for _, t := range all {
		m.apply(m.Overrides, &t.Measure)
	}
	made := make([]*forecast, len(all))
	parallel.Each(len(all), func(i int) { made[i] = m.forecast(all[i]) })
	for i, t := range all {
		if t.Deterministic {
			t.Outcome = m.judgement(t, t.Past[0].Value).outcome("")
		} else if f := made[i]; f != nil {
			forecasts = append(forecasts, f)
			if slices.ContainsFunc(f.fit.Past, func(p predict.Point) bool { return p.Value != f.fit.Past[0].Value }) {
				noisy++
			}
		} else if nearest := &t.Past[0]; nearest.SpreadDF > 0 {
			short = append(short, t)
			if nearest.Spread > 0 {
				noisy++
			}
		}
	}
	test := predict.NewTest(m.FalseAlarms, noisy)
	suites := map[cohort][]*predict.Series{}
	for _, f := range forecasts {
		if key := (cohort{f.Machine, f.Quantity, f.Direction}); f.logarithmic {
			suites[key] = append(suites[key], &f.fit)
		} else {
			test.Alone(&f.fit)
		}
	}
	for _, suite := range suites {
		test.Suite(suite, stats.Log(1+m.MaxFloor))
	}
	parallel.Each(len(forecasts), func(i int) {
		m.conclude(forecasts[i])
		m.preferSamples(test, forecasts[i].Series)
	})
	for _, t := range short {
		m.judgeBySamples(test, t)
	}
}

func (m *prediction) judgement(t *Series, reference float64) judgement {
	return judgement{
		value: t.Now.Value, reference: reference, direction: t.Direction,
		minEffect: t.Basis.MinEffect, zeroEffect: m.ZeroReferenceEffect,
	}
}

// forecast returns nil if the points are too few to tell the noise.
func (m *prediction) forecast(t *Series) *forecast {
	points, f := slices.Concat(t.Past, t.Earlier), &forecast{Series: t}
	for _, after := range slices.Compact(slices.Clone(t.Breaks)) {
		if after < len(points) {
			f.fit.Breaks = append(f.fit.Breaks, len(points)-after)
		}
	}
	if t.Deterministic || len(points)-len(f.fit.Breaks) < m.MinPoints {
		return nil
	}
	values := make([]float64, len(points), len(points)+1)
	for i, p := range points {
		values[i] = p.Value
	}
	f.scale, f.fit.Past = newScale(append(values, t.Now.Value), t.Direction), make([]predict.Point, len(points))
	for i, p := range points {
		f.fit.Past[len(points)-1-i] = predict.Point{Value: f.to(values[i]), Job: p.Job}
	}
	f.fit.Now, f.fit.MinEffect = predict.Point{Value: f.to(t.Now.Value), Job: t.Now.Job}, stats.Log(1+t.Basis.MinEffect)
	if !f.logarithmic {
		f.fit.MinEffect = t.Basis.MinEffect * math.Abs(f.to(values[0]))
	}
	return f
}

func (m *prediction) conclude(f *forecast) {
	t, e := f.Series, &f.fit.Expectation
	j := m.judgement(t, f.from(e.Level))
	j.noise = f.width(e.Noise, j.reference, math.Inf(1))
	if e.Threshold > f.fit.MinEffect {
		j.threshold = f.width(e.Threshold, j.reference, j.value)
	}
	o := j.outcome("reference-points")
	b := &t.Basis
	b.LevelPoints, b.Shift, b.Share = e.Points, stats.Finite(stats.Exp(f.sign*e.Shift)-1), e.Share
	b.SuiteWide, b.Floored = e.SuiteWide, e.Floored
	o.Provisional = len(t.Past) < m.MinPoints
	if o.Provisional {
		o.Caveats = append(o.Caveats, "The level is that since the accepted change, and the noise that from before it.")
	}
	switch {
	case e.SuiteWide:
		o.Caveats = append(o.Caveats, fmt.Sprintf("The suite's median moved by %+.1f%%. That is beyond its past shifts, so it is not put down to the runner.", 100*b.Shift))
	case math.Abs(b.Shift) > m.MinEffect && e.Share > 0:
		o.Caveats = append(o.Caveats, fmt.Sprintf(
			"The suite's median moved by %+.1f%%. That is within its past shifts, so the reference allows for it as the runner's doing.", 100*b.Shift))
	}
	if e.PassedOver {
		o.Caveats = append(o.Caveats, "The run before was better. One point may be luck, so the reference is the level before it.")
	}
	b.Unresolved = o.Verdict == analysis.NoChangeDetected && *o.Threshold > b.MinEffect && j.reference != 0
	switch {
	case b.Unresolved && b.Floored:
		o.Caveats = append(o.Caveats, "The threshold is above two earlier runs of the suite that rose and came straight back, as false alarms do. "+
			"If those were real, retract them; 'benchledger ab' resolves smaller changes.")
	case b.Unresolved:
		o.Caveats = append(o.Caveats, unresolved(b.MinEffect))
	}
	t.Outcome = o
}

// preferSamples keeps a few more points from making the gate blinder: t is wide for
// them, so while they agree as closely as one run's samples, the narrower verdict stands.
func (m *prediction) preferSamples(test *predict.Test, t *Series) {
	o, nearest := &t.Outcome, &t.Past[0]
	if len(t.Past) >= 2*m.MinPoints || nearest.SpreadDF == 0 || o.Verdict != analysis.NoChangeDetected ||
		*o.Noise*math.Abs(*o.ReferenceEstimate) > 2*nearest.Spread {
		return
	}
	other := *t
	other.Basis = analysis.Basis{MinEffect: t.Basis.MinEffect, Rule: t.Basis.Rule}
	m.judgeBySamples(test, &other)
	if *other.Outcome.Threshold < *o.Threshold {
		t.Outcome, t.Basis = other.Outcome, other.Basis
	}
}

func unresolved(minEffect float64) string {
	return fmt.Sprintf("The history is too noisy or too short to resolve a change of %.3g%%; 'benchledger ab' measures both revisions side by side.", 100*minEffect)
}

// judgeBySamples takes the scatter within the nearest run for that between runs.
// It is mostly less, which the higher minimum effect makes up for.
func (m *prediction) judgeBySamples(test *predict.Test, t *Series) {
	points := t.Past
	nearest := &points[0]
	judge := func(reference float64) analysis.Outcome {
		j := m.judgement(t, reference)
		j.minEffect, j.noise = max(j.minEffect, m.ProvisionalEffect), nearest.Spread
		if t.Now.Value != 0 && reference != 0 {
			j.noise = max(j.noise, stats.Finite(t.Now.Spread/math.Abs(t.Now.Value)*math.Abs(reference)))
		}
		j.threshold = stats.Finite(j.noise * test.Deviations(float64(nearest.SpreadDF)))
		return j.outcome("nearest-run-samples")
	}
	o := judge(points[0].Value)
	if o.Verdict == analysis.Regressed && len(points) > 1 { // one better point may be luck
		if other := judge(points[1].Value); other.Verdict != analysis.Regressed && other.Verdict != analysis.Improved {
			o = other
		}
	}
	o.Provisional, t.Basis.LevelPoints = true, 1
	o.Caveats = append(o.Caveats, "There are too few runs to know the noise between them, so it is that of the nearest run's samples.")
	t.Basis.Unresolved = o.Verdict == analysis.NoChangeDetected && *o.Threshold > t.Basis.MinEffect && *o.ReferenceEstimate != 0
	if t.Basis.Unresolved {
		o.Caveats = append(o.Caveats, unresolved(t.Basis.MinEffect))
	}
	t.Outcome = o
}
