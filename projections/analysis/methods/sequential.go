package methods

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/internal/predict"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// SequentialName names the one method whose verdicts stay sound if measuring stops as soon as they are clear.
const SequentialName = "benchledger/paired-sequential"

// Sequential is benchledger/paired-sequential v1: a change is an effect whose whole interval lies beyond the minimum effect.
type Sequential struct {
	standard
	rounds
	// Overrides come from the policy, and are no setting.
	Overrides []override `json:"overrides,omitempty"`
}

func (m *Sequential) check() error {
	return cmp.Or(m.standard.check(), m.rounds.check(), checkOverrides(m.Overrides))
}

func (m *Sequential) judgeAll(all []*Pairs) {
	measured := 0
	for _, u := range all {
		if len(u.Rounds) > 0 {
			measured++
		}
	}
	for _, u := range all {
		m.Judge(u, measured)
	}
}

// Judge gives an outcome to one series, which shares the chance of a false alarm with the others that it is among.
func (m *Sequential) Judge(u *Pairs, among int) {
	m.apply(m.Overrides, &u.Measure)
	u.Outcome = analysis.Outcome{Verdict: analysis.Indeterminate, Reason: "insufficient-rounds", NoiseSource: "paired-rounds"}
	if len(u.Rounds) == 0 {
		return
	}
	c := newLogRatios(u)
	effectOf := func(x float64) float64 { return analysis.Effect(c.baseline, c.from(c.to(c.baseline)+x)) }
	d := c.fit.Differences
	centre, low, high, sure := predict.Sequence(d, m.FalseAlarms/float64(among))
	sure = sure && len(d) >= m.MinRounds
	if least, most := effectOf(slices.Min(d)), effectOf(slices.Max(d)); u.Deterministic || u.repeats(least, most) {
		centre, low, high, sure = stats.MedianOf(d), slices.Min(d), slices.Max(d), true
	}
	if !sure {
		u.Outcome.ReferenceEstimate, u.Outcome.Effect = &c.baseline, new(effectOf(centre))
		return
	}
	u.conclude(c.baseline, effectOf(centre), analysis.Band{Low: effectOf(low), High: effectOf(high)})
	if u.Unit == "s" && c.baseline > 0 && *u.Outcome.Effect <= -1 {
		u.doubtNoTime()
	}
}

// repeats reports whether a series is a count whose rounds, which range from least to most, can be taken as exact.
// One that shows no change is enough. A change must come three times alike.
func (u *Pairs) repeats(least, most float64) bool {
	const rounds = 3
	within := u.Basis.MinEffect
	return u.Unit == events.Instructions && ((least >= -within && most <= within) || (len(u.Rounds) >= rounds && most-least <= within/2))
}

// Weigh gives a series the outcome that it would get for rounds with this effect and interval.
func (m *Sequential) Weigh(t *Measure, reference, effect float64, interval analysis.Band) {
	m.apply(m.Overrides, t)
	t.conclude(reference, effect, interval)
}

func (m *Measure) conclude(reference, effect float64, interval analysis.Band) {
	b, least := &m.Basis, m.Basis.MinEffect
	b.Interval, b.Band = &interval, analysis.Band{Low: stats.Finite(effect - interval.High - least), High: stats.Finite(effect - interval.Low + least)}
	threshold, changed := b.Band.High, interval.Low > least || interval.High < -least
	if effect < 0 {
		threshold = -b.Band.Low
	}
	b.Unresolved = !changed && interval.Worst(m.Direction) > least
	m.Outcome = analysis.Outcome{
		ReferenceEstimate: &reference, Effect: &effect, Threshold: &threshold, NoiseSource: "paired-rounds",
		Noise: new(interval.High/2 - interval.Low/2), Verdict: analysis.VerdictOf(changed, effect > 0, m.Direction),
	}
	if reference == 0 && effect != 0 {
		m.Outcome.Caveats = []string{zeroReference(effect)}
	}
}

// Settled reports whether more rounds could tell nothing that was asked. The series has changed, or
// else is surely no worse by the minimum effect and does not seem better by it.
func (m *Measure) Settled() bool {
	o := &m.Outcome
	return m.Basis.Interval != nil && (o.Verdict != analysis.NoChangeDetected || (!m.Basis.Unresolved && math.Abs(*o.Effect) <= m.Basis.MinEffect))
}
