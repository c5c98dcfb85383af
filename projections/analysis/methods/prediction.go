package methods

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/changepoint"
	"github.com/benchledger/benchledger/projections/analysis/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const predictionName = "benchledger/prediction"

// prediction is benchledger/prediction: a change is a value outside a prediction interval that is wide enough for the whole run.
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
		standard: standard{FalseAlarms: 0.01, MinEffect: UsualMinEffect}, MaxFloor: 0.14, ProvisionalEffect: 0.1, Overrides: overrides,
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
			m.judgement(t, t.Past[0].Value).give(&t.Measure)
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
		f := forecasts[i]
		m.conclude(f)
		m.preferSamples(test, f.Series)
		doubtNoise(f.Series)
		f.findDrift()
	})
	for _, t := range short {
		m.judgeBySamples(test, t)
		doubtNoise(t)
	}
}

func (m *prediction) judgement(t *Series, reference float64) judgement {
	return judgement{value: t.Now.Value, reference: reference, minEffect: t.Basis.MinEffect, zeroEffect: m.ZeroReferenceEffect}
}

// forecast returns nil if the points are too few to tell the noise.
func (m *prediction) forecast(t *Series) *forecast {
	points, f := append(slices.Clip(t.Past), t.Earlier...), &forecast{Series: t}
	for _, after := range slices.Compact(slices.Clone(t.Breaks)) {
		if after < len(points) {
			f.fit.Breaks = append(f.fit.Breaks, len(points)-after)
		}
	}
	if t.Deterministic || len(points)-len(f.fit.Breaks) < m.MinPoints {
		return nil
	}
	values := make([]float64, 0, UsualWindow+1)
	for i := range points {
		values = append(values, points[i].Value)
	}
	values = append(values, t.Now.Value)
	f.scale, f.fit.Past = newScale(values, t.Direction), make([]predict.Point, len(points))
	scaled := f.eachTo(make([]float64, 0, UsualWindow+1), values)
	for i := range points {
		f.fit.Past[len(points)-1-i] = predict.Point{Value: scaled[i], Job: points[i].Job}
	}
	f.evenOutProcessors(points)
	f.fit.Now, f.fit.MinEffect = predict.Point{Value: scaled[len(points)], Job: t.Now.Job}, stats.Log(1+t.Basis.MinEffect)
	if !f.logarithmic {
		f.fit.MinEffect = t.Basis.MinEffect * math.Abs(f.to(values[0]))
	}
	return f
}

func (m *prediction) conclude(f *forecast) {
	t, e := f.Series, &f.fit.Expectation
	j := m.judgement(t, f.from(e.Level))
	j.noiseSource = "reference-points"
	j.noise = f.rise(e.Noise, j.reference)
	if e.Threshold > f.fit.MinEffect {
		j.fall, j.rise = f.fall(e.Threshold, j.reference), f.rise(e.Threshold, j.reference)
	}
	j.give(&t.Measure)
	b := &t.Basis
	b.LevelPoints, b.Shift, b.Share = e.Points, stats.Finite(stats.Exp(f.sign*e.Shift)-1), e.Share
	b.SuiteWide, b.Floored, t.Outcome.Provisional = e.SuiteWide, e.Floored, len(t.Past) < m.MinPoints
	b.Evened = scaled{f.scale, e.Evened[len(t.Earlier):], e.Offset}
	switch {
	case e.Peers < predict.ManySeries || math.Abs(b.Shift) <= m.MinEffect: // among so few, the median may be one benchmark's doing
	case e.SuiteWide:
		t.note("The suite's median moved by %+.1f%%. That is beyond its past shifts, so it is not put down to the runner.", 100*b.Shift)
	case e.Share > 0:
		t.note("The suite's median moved by %+.1f%%. That is within its past shifts, so the reference allows for it as the runner's doing.", 100*b.Shift)
	}
	if e.PassedOver {
		t.note("The run before was better. One point may be luck, so the reference is the level before it.")
	}
	if b.Coarse() {
		t.note("The history is too noisy to show a change of %.3g%%; 'benchledger ab' measures both revisions side by side.", 100*b.CoarseFrom())
	}
}

// doubtNoise takes back a verdict where the history cannot stand for this run's noise.
func doubtNoise(t *Series) {
	o, value := &t.Outcome, t.Now.Value
	asBad := func(p Point) bool { return cmp.Compare(p.Value, value) != cmp.Compare(*o.ReferenceEstimate, value) }
	nearlyAsSlow := func(p Point) bool { return p.Value > 0 && t.worseBy(p.Value) < doubling }
	switch before := t.Past[0].Processor; {
	case o.Verdict == analysis.Indeterminate:
	case o.Verdict == analysis.Regressed && t.Unit == "s" && *o.ReferenceEstimate <= 0 && slices.ContainsFunc(t.Past, nearlyAsSlow):
		o.Doubt("no-time", "The runs before had a time of zero or less, which is no measurement. Retract them, or accept this run once it is recorded.")
	case o.Verdict != analysis.NoChangeDetected:
		if analysis.IsTiming(t.Unit) && before != "" && t.Now.Processor != "" && !slices.ContainsFunc(slices.Concat(t.Past, t.Earlier), t.Now.sameProcessor) {
			o.Doubt("new-processor", fmt.Sprintf("The processor is %s, and the history has only others, lately %s. "+
				"Run the job on one of those, or measure both revisions on this one with 'benchledger ab'.", t.Now.Processor, before))
		} else if t.Basis.Processors != nil && t.Now.Processor != "" && slices.ContainsFunc(t.Past, t.Now.sameProcessor) {
			t.note("The processor is %s. The reference allows for the usual difference of the other models in the history.", t.Now.Processor)
		}
	case t.Basis.Unresolved && t.worseBy(*o.ReferenceEstimate) >= doubling && !slices.ContainsFunc(t.Past, asBad):
		o.Doubt("too-noisy", "It is twice as bad as its reference, and worse than every earlier point, but the history is too noisy to be sure. "+
			"Measure both revisions side by side with 'benchledger ab'.")
	}
}

// doubling is the effect that never passes for noise.
const doubling = 1

// worseBy returns how much worse this run's value is than a positive one: 1 for twice the time, or for half the rate.
func (t *Series) worseBy(reference float64) float64 {
	switch {
	case reference <= 0 || t.Direction == "":
		return 0
	case t.Direction == events.HigherIsBetter:
		return reference/max(t.Now.Value, 0) - 1
	}
	return t.Now.Value/reference - 1
}

// findDrift looks for a slope in the points since the last accepted change. The level
// follows one, and so no run on it need be beyond its threshold.
func (f *forecast) findDrift() {
	past, now := f.fit.Past[len(f.Earlier):], f.fit.Now.Value
	stands := func(p predict.Point) bool { return now-p.Value > f.fit.Threshold }
	if f.Direction == "" || !slices.ContainsFunc(past, stands) { // as most do not, which spares them the search
		return
	}
	values := make([]float64, 0, len(past)+1)
	for _, p := range past {
		values = append(values, f.from(p.Value))
	}
	found := changepoint.Noisy(append(values, f.Now.Value), f.Basis.MinEffect)
	if len(found.Steps) == 0 {
		return
	}
	last := found.Steps[len(found.Steps)-1]
	from, to := f.to(last.Before), f.to(last.After)
	if !last.Gradual || to <= from || now < (from+to)/2 {
		return
	}
	if found.Unconfirmed != nil { // a jump at the end is a regression of its own
		last.Latest = min(last.Latest, found.Unconfirmed.Index-1)
		last.After = stats.MedianOf(values[last.Latest:found.Unconfirmed.Index])
	}
	f.Basis.Drift = &analysis.Drift{From: last.Before, To: last.After, Began: len(past) - last.Earliest, Ended: len(past) - last.Latest}
}
