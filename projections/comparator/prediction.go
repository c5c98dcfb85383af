package comparator

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/policy"
)

const predictionName = "benchledger/prediction"

// standard is what our own methods ask of a change, in either mode.
type standard struct {
	// FalseAlarms is the chance that normal noise makes any series of a run a regression.
	FalseAlarms float64 `json:"false_alarms"`
	MinEffect   float64 `json:"min_effect"`
}

func (s standard) check() error {
	switch {
	case s.FalseAlarms < 1e-9 || s.FalseAlarms > 0.25:
		return fmt.Errorf("false_alarms is %v; it is a chance from 1e-9 to 0.25, so 1%% is 0.01", s.FalseAlarms)
	case s.MinEffect < 0 || s.MinEffect > 1:
		return fmt.Errorf("min_effect is %v; it is a fraction from 0 to 1, so 5%% is 0.05", s.MinEffect)
	}
	return nil
}

// prediction is benchledger/prediction v1: a change is a value outside a prediction
// interval that is wide enough for the whole run. Its answers never change.
type prediction struct {
	standard
	// MaxFloor bounds the threshold that the suite's past false alarms can set.
	MaxFloor float64 `json:"max_floor"`
	// ProvisionalEffect is the minimum effect while the noise is only that of one run's samples.
	ProvisionalEffect float64 `json:"provisional_effect"`
	reach
	Overrides []override `json:"overrides"`
}

// override is the part of a policy's rule that bears on verdicts.
type override struct {
	policy.Match
	// Rule counts the policy's rules from 1.
	Rule      int              `json:"rule,omitzero"`
	MinEffect *float64         `json:"min_effect,omitzero"`
	Direction events.Direction `json:"direction,omitzero"`
}

func overridesOf(p *policy.Policy) (overrides []override) {
	for i, r := range p.Rules {
		if r.MinEffect != nil || r.Direction != "" {
			overrides = append(overrides, override{r.Match, i + 1, r.MinEffect, r.Direction})
		}
	}
	return overrides
}

func newPrediction(overrides []override) *prediction {
	return &prediction{
		standard: standard{FalseAlarms: 0.005, MinEffect: 0.02}, MaxFloor: 0.15, ProvisionalEffect: 0.1, Overrides: overrides,
		reach: reach{Window: usualWindow, MinPoints: 4, Duplicates: "median", ZeroReferenceEffect: 1},
	}
}

func (m *prediction) check() error {
	if m.MaxFloor < 0 || m.ProvisionalEffect < 0 {
		return fmt.Errorf("max_floor is %v and provisional_effect %v; neither may be negative", m.MaxFloor, m.ProvisionalEffect)
	}
	for i, o := range m.Overrides {
		rule := policy.Policy{Rules: []policy.Rule{{MinEffect: o.MinEffect, Direction: o.Direction}}}
		if rule.Check() != nil {
			return fmt.Errorf("override %d needs a min_effect of 0 or more, or a direction", i+1)
		}
	}
	return cmp.Or(m.standard.check(), m.reach.check())
}

// Basis is what one of our own methods based a verdict on, beyond the document's figures.
type Basis struct {
	// MinEffect is the size of change that was asked for, and Rule, from 1, the policy's rule that set it or the direction.
	MinEffect float64 `json:"min_effect"`
	Rule      int     `json:"rule,omitzero"`
	// Unresolved says that no change was detected, but that one of that size would have been missed.
	Unresolved bool `json:"unresolved,omitzero"`
	// LevelPoints is how many of the latest points are at the reference's level.
	LevelPoints int `json:"level_points,omitzero"`
	// Shift is the effect that the run, or its shard, had on the whole suite. If it is not
	// SuiteWide, it is put down to the runner, and the reference allows for a Share of it.
	Shift     float64 `json:"shift,omitzero"`
	Share     float64 `json:"share,omitzero"`
	SuiteWide bool    `json:"suite_wide,omitzero"`
	// Floored says that the threshold comes from the suite's past false alarms.
	Floored bool `json:"floored,omitzero"`
}

// forecast is a target with enough points for a prediction.
type forecast struct {
	*target
	scale
	predict.Series
}

// cohort names the series that a runner slows together.
type cohort struct {
	machine, quantity string
	direction         events.Direction
}

func (c *comparison) cohortOf(t *target) cohort {
	return cohort{c.Machine(t.definition.Setting), t.definition.Quantity, t.traits.Direction}
}

func (m *prediction) judgeAll(c *comparison, targets []*target) {
	var forecasts []*forecast
	var short []*target
	noisy := 0 // a series that never moves raises no false alarm, and so is not counted
	for _, t := range targets {
		m.applyOverrides(c, t)
	}
	made := make([]*forecast, len(targets))
	parallel.Each(len(targets), func(i int) { made[i] = m.forecast(targets[i]) })
	for i, t := range targets {
		if t.traits.Deterministic {
			t.outcome = m.judgement(t, t.evidence.points[0].value()).outcome("")
		} else if f := made[i]; f != nil {
			if forecasts = append(forecasts, f); slices.ContainsFunc(f.Past, func(p predict.Point) bool { return p.Value != f.Past[0].Value }) {
				noisy++
			}
		} else if nearest := &t.evidence.points[0][0]; nearest.spreadDF > 0 {
			if short = append(short, t); nearest.spread > 0 {
				noisy++
			}
		}
	}
	test := predict.NewTest(m.FalseAlarms, noisy)
	suites := map[cohort][]*predict.Series{}
	for _, f := range forecasts {
		if key := c.cohortOf(f.target); f.logarithmic {
			suites[key] = append(suites[key], &f.Series)
		} else {
			test.Alone(&f.Series)
		}
	}
	for _, suite := range suites {
		test.Suite(suite, stats.Log(1+m.MaxFloor))
	}
	parallel.Each(len(forecasts), func(i int) {
		m.conclude(forecasts[i])
		m.preferSamples(test, forecasts[i].target)
	})
	for _, t := range short {
		m.judgeBySamples(test, t)
	}
}

func (m *prediction) applyOverrides(c *comparison, t *target) {
	if !t.traits.Deterministic {
		t.basis.MinEffect = m.MinEffect
	}
	for i := range m.Overrides {
		if o := &m.Overrides[i]; o.Covers(c.subject(t)) {
			t.basis.MinEffect, t.basis.Rule = *cmp.Or(o.MinEffect, &t.basis.MinEffect), o.Rule
			t.traits.Direction = cmp.Or(o.Direction, t.traits.Direction)
		}
	}
}

func (m *prediction) judgement(t *target, reference float64) judgement {
	return judgement{
		value: t.value, reference: reference, direction: t.traits.Direction,
		minEffect: t.basis.MinEffect, zeroEffect: m.ZeroReferenceEffect,
	}
}

// forecast returns nil if the points are too few to tell the noise.
func (m *prediction) forecast(t *target) *forecast {
	e := &t.evidence
	points, f := append(slices.Clip(e.points), e.earlier...), &forecast{target: t}
	for _, after := range slices.Compact(slices.Clone(e.breaks)) {
		if after < len(points) {
			f.Breaks = append(f.Breaks, len(points)-after)
		}
	}
	if t.traits.Deterministic || len(points)-len(f.Breaks) < m.MinPoints {
		return nil
	}
	values := make([]float64, len(points), len(points)+1)
	for i, p := range points {
		values[i] = p.value()
	}
	f.scale, f.Past = newScale(append(values, t.value), t.traits.Direction), make([]predict.Point, len(points))
	for i, p := range points {
		f.Past[len(points)-1-i] = predict.Point{Value: f.to(values[i]), Job: p[0].job}
	}
	f.Now, f.MinEffect = predict.Point{Value: f.to(t.value), Job: t.job}, stats.Log(1+t.basis.MinEffect)
	if !f.logarithmic {
		f.MinEffect = t.basis.MinEffect * math.Abs(f.to(values[0]))
	}
	return f
}

func (m *prediction) conclude(f *forecast) {
	t, e := f.target, &f.Expectation
	j := m.judgement(t, f.from(e.Level))
	j.noise = f.width(e.Noise, j.reference, math.Inf(1))
	if e.Threshold > f.MinEffect {
		j.threshold = f.width(e.Threshold, j.reference, j.value)
	}
	o := j.outcome("reference-points")
	b := &t.basis
	b.LevelPoints, b.Shift, b.Share = e.Points, stats.Finite(stats.Exp(f.sign*e.Shift)-1), e.Share
	b.SuiteWide, b.Floored = e.SuiteWide, e.Floored
	if o.Provisional = len(t.evidence.points) < m.MinPoints; o.Provisional {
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
	switch b.Unresolved = o.Verdict == NoChangeDetected && *o.Threshold > b.MinEffect && j.reference != 0; {
	case b.Unresolved && b.Floored:
		o.Caveats = append(o.Caveats, "The threshold is above two earlier runs of the suite that rose and came straight back, as false alarms do. "+
			"If those were real, retract them; 'benchledger ab' resolves smaller changes.")
	case b.Unresolved:
		o.Caveats = append(o.Caveats, unresolved(b.MinEffect))
	}
	t.outcome = o
}

// preferSamples keeps a few more points from making the gate blinder: t is wide for
// them, so while they agree as closely as one run's samples, the narrower verdict stands.
func (m *prediction) preferSamples(test *predict.Test, t *target) {
	o, nearest := &t.outcome, &t.evidence.points[0][0]
	if len(t.evidence.points) >= 2*m.MinPoints || nearest.spreadDF == 0 || o.Verdict != NoChangeDetected ||
		*o.Noise*math.Abs(*o.ReferenceEstimate) > 2*nearest.spread {
		return
	}
	other := *t
	other.basis = Basis{MinEffect: t.basis.MinEffect, Rule: t.basis.Rule}
	if m.judgeBySamples(test, &other); *other.outcome.Threshold < *o.Threshold {
		t.outcome, t.basis = other.outcome, other.basis
	}
}

func unresolved(minEffect float64) string {
	return fmt.Sprintf("The history is too noisy or too short to resolve a change of %.3g%%; 'benchledger ab' measures both revisions side by side.", 100*minEffect)
}

// judgeBySamples takes the scatter within the nearest run for that between runs.
// It is mostly less, which the higher minimum effect makes up for.
func (m *prediction) judgeBySamples(test *predict.Test, t *target) {
	points := t.evidence.points
	nearest := &points[0][0]
	judge := func(reference float64) Outcome {
		j := m.judgement(t, reference)
		j.minEffect, j.noise = max(j.minEffect, m.ProvisionalEffect), nearest.spread
		if t.value != 0 && reference != 0 {
			j.noise = max(j.noise, stats.Finite(t.spread/math.Abs(t.value)*math.Abs(reference)))
		}
		j.threshold = stats.Finite(j.noise * test.Deviations(float64(nearest.spreadDF)))
		return j.outcome("nearest-run-samples")
	}
	o := judge(points[0].value())
	if o.Verdict == Regressed && len(points) > 1 { // one better point may be luck
		if other := judge(points[1].value()); other.Verdict != Regressed && other.Verdict != Improved {
			o = other
		}
	}
	o.Provisional, t.basis.LevelPoints = true, 1
	o.Caveats = append(o.Caveats, "There are too few runs to know the noise between them, so it is that of the nearest run's samples.")
	if t.basis.Unresolved = o.Verdict == NoChangeDetected && *o.Threshold > t.basis.MinEffect && *o.ReferenceEstimate != 0; t.basis.Unresolved {
		o.Caveats = append(o.Caveats, unresolved(t.basis.MinEffect))
	}
	t.outcome = o
}
