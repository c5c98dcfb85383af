package comparator

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const pairedLogName = "benchledger/paired-log"

// pairedLog is benchledger/paired-log v1: a change is a mean log ratio outside a
// confidence interval that is wide enough for the whole run. Its answers never change.
type pairedLog struct {
	standard
	rounds
}

func (m *pairedLog) check() error { return cmp.Or(m.standard.check(), m.rounds.check()) }

// contest is a unit with enough rounds.
type contest struct {
	*pairedUnit
	scale
	predict.Pairs
	baseline float64
}

func newContest(u *pairedUnit) *contest {
	var baselines, contenders []float64
	for _, r := range u.rounds {
		baselines, contenders = append(baselines, r.Baseline), append(contenders, r.Contender)
	}
	c := &contest{pairedUnit: u, baseline: stats.MedianOf(baselines)}
	c.scale = newScale(slices.Concat([]float64{c.baseline}, baselines, contenders), "")
	for _, r := range u.rounds {
		c.Differences = append(c.Differences, c.to(r.Contender)-c.to(r.Baseline))
	}
	return c
}

func (m *pairedLog) judgeAll(units []*pairedUnit) {
	var contests []*contest
	noisy := 0
	for _, u := range units {
		if u.traits.Deterministic || len(u.rounds) < m.MinRounds { // there is no noise to estimate
			u.outcome = (&pairedRelative{rounds: m.rounds}).judge(u.rounds, u.traits)
			continue
		}
		c := newContest(u)
		if contests = append(contests, c); slices.Min(c.Differences) != slices.Max(c.Differences) {
			noisy++
		}
	}
	test, suites := predict.NewTest(m.FalseAlarms, noisy), map[string][]*predict.Pairs{}
	for _, c := range contests {
		if c.logarithmic {
			suites[c.quantity] = append(suites[c.quantity], &c.Pairs)
		} else {
			test.Paired([]*predict.Pairs{&c.Pairs})
		}
	}
	for _, suite := range suites {
		test.Paired(suite)
	}
	for _, c := range contests {
		c.outcome = m.conclude(c)
	}
}

func (m *pairedLog) conclude(c *contest) Outcome {
	j := judgement{
		value: c.from(c.to(c.baseline) + c.Mean), reference: c.baseline,
		minEffect: m.MinEffect, zeroEffect: 1, direction: c.traits.Direction,
	}
	j.noise, j.threshold = c.width(c.Noise, j.reference, math.Inf(1)), c.width(c.Threshold, j.reference, j.value)
	o := j.outcome("paired-rounds")
	if c.Spikes > 0 {
		o.Caveats = append(o.Caveats, fmt.Sprintf("The effect leaves out %d of %d rounds, which are far from the others.", c.Spikes, len(c.rounds)))
	}
	if o.Verdict == NoChangeDetected && *o.Threshold > m.MinEffect && j.reference != 0 {
		o.Caveats = append(o.Caveats, fmt.Sprintf("The rounds are too few or too noisy to resolve a change of %.3g%%; run 'benchledger ab' with more --rounds.", 100*m.MinEffect))
	}
	return o
}
