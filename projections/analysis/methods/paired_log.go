package methods

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const pairedLogName = "benchledger/paired-log"

// pairedLog is benchledger/paired-log v1: a change is a mean log ratio outside a
// confidence interval that is wide enough for the whole run.
type pairedLog struct {
	standard
	rounds
	// Overrides come from the policy, and are no setting.
	Overrides []override `json:"overrides,omitempty"`
}

func (m *pairedLog) check() error {
	return cmp.Or(m.standard.check(), m.rounds.check(), checkOverrides(m.Overrides))
}

// logRatios is a unit with enough rounds.
type logRatios struct {
	*Pairs
	scale
	fit      predict.Pairs
	baseline float64
}

func newLogRatios(u *Pairs) *logRatios {
	var baselines, contenders []float64
	for _, r := range u.Rounds {
		baselines, contenders = append(baselines, r.Baseline), append(contenders, r.Contender)
	}
	c := &logRatios{Pairs: u, baseline: stats.MedianOf(baselines)}
	c.scale = newScale(slices.Concat([]float64{c.baseline}, baselines, contenders), "")
	for _, r := range u.Rounds {
		c.fit.Differences = append(c.fit.Differences, c.to(r.Contender)-c.to(r.Baseline))
	}
	return c
}

func (m *pairedLog) judgeAll(all []*Pairs) {
	var units []*logRatios
	noisy := 0
	for _, u := range all {
		m.apply(m.Overrides, &u.Measure)
		if u.Deterministic || len(u.Rounds) < m.MinRounds { // there is no noise to estimate
			u.Outcome = (&pairedRelative{rounds: m.rounds}).judge(u.Rounds, &u.Measure)
			if o := &u.Outcome; o.Threshold != nil && u.Basis.MinEffect > 0 {
				o.Threshold = &u.Basis.MinEffect
				if math.Abs(*o.Effect) <= *o.Threshold {
					o.Verdict = analysis.NoChangeDetected
				}
			}
			continue
		}
		c := newLogRatios(u)
		units = append(units, c)
		if slices.Min(c.fit.Differences) != slices.Max(c.fit.Differences) {
			noisy++
		}
	}
	test, suites := predict.NewTest(m.FalseAlarms, noisy), map[string][]*predict.Pairs{}
	for _, c := range units {
		if c.logarithmic {
			suites[c.Quantity] = append(suites[c.Quantity], &c.fit)
		} else {
			test.Paired([]*predict.Pairs{&c.fit})
		}
	}
	for _, suite := range suites {
		test.Paired(suite)
	}
	for _, c := range units {
		m.conclude(c)
	}
}

func (m *pairedLog) conclude(c *logRatios) {
	j := judgement{value: c.from(c.to(c.baseline) + c.fit.Mean), reference: c.baseline, minEffect: c.Basis.MinEffect, zeroEffect: 1, noiseSource: "paired-rounds"}
	j.noise = c.rise(c.fit.Noise, j.reference)
	j.fall, j.rise = c.fall(c.fit.Threshold, j.reference), c.rise(c.fit.Threshold, j.reference)
	j.give(&c.Measure)
	if c.fit.Spikes > 0 {
		c.note("The effect leaves out %d of %d rounds, which are far from the others.", c.fit.Spikes, len(c.Rounds))
	}
	if c.Basis.Coarse() {
		c.note("The rounds are too few or too noisy to show a change of %.3g%%; run 'benchledger ab' with more --rounds.", 100*c.Basis.CoarseFrom())
	}
}
