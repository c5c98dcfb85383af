package analysis

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Verdict is what a comparison found.
type Verdict string

// The verdicts. A change in a quantity that has no direction is only Changed.
const (
	Regressed        Verdict = "regressed"
	Changed          Verdict = "changed"
	Indeterminate    Verdict = "indeterminate"
	Improved         Verdict = "improved"
	NoChangeDetected Verdict = "no-change-detected"
)

// VerdictOf names a move up or down, which may be too small to count as a change.
func VerdictOf(changed, rose bool, direction events.Direction) Verdict {
	switch {
	case !changed:
		return NoChangeDetected
	case direction == "":
		return Changed
	case rose == (direction == events.HigherIsBetter):
		return Improved
	}
	return Regressed
}

// Effect returns a move relative to the size of where it began. Away from zero it is ±1.
func Effect(before, after float64) float64 {
	if before == 0 {
		return float64(cmp.Compare(after, 0))
	}
	return stats.Finite(stats.Finite(after-before) / math.Abs(before))
}

// Method states the rule that gave the verdicts, with its whole configuration.
type Method struct {
	Name          string        `json:"name"`
	Version       string        `json:"version"`
	EffectMeasure string        `json:"effect_measure"`
	Configuration events.Object `json:"configuration"`
}

// Outcome is a verdict and the figures behind it.
type Outcome struct {
	ReferenceEstimate *float64 `json:"reference_estimate,omitzero"`
	Effect            *float64 `json:"effect,omitzero"`
	Noise             *float64 `json:"noise,omitzero"`
	NoiseSource       string   `json:"noise_source,omitzero"`
	// Provisional says that the noise came from a rule and not from evidence.
	Provisional bool     `json:"provisional,omitzero"`
	Threshold   *float64 `json:"threshold,omitzero"`
	Verdict     Verdict  `json:"verdict"`
	// Reason says why the verdict is indeterminate.
	Reason               string   `json:"reason,omitzero"`
	UnmatchedDifferences []string `json:"unmatched_differences,omitempty"`
	Caveats              []string `json:"caveats,omitempty"`
}

// Doubt takes back a verdict that the figures gave, and keeps them. why is a sentence that says what to do.
func (o *Outcome) Doubt(reason, why string) {
	o.Verdict, o.Reason, o.Caveats = Indeterminate, reason, slices.Insert(o.Caveats, 0, why)
}

// Doubted returns what was given to [Outcome.Doubt], or "".
func (o *Outcome) Doubted() (why string) {
	if o.Verdict != Indeterminate || o.Effect == nil || len(o.Caveats) == 0 {
		return ""
	}
	return o.Caveats[0]
}

// IsTiming reports whether a canonical unit is a time or a rate.
func IsTiming(unit string) bool { return unit == "s" || strings.HasSuffix(unit, "/s") }

// Band holds the effects that are no change, or those that the rounds allow. A method that works on ratios lets a value rise farther than it may fall.
type Band struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Worst returns the end of an interval of effects that is worse, as a change for the worse.
func (b Band) Worst(direction events.Direction) float64 {
	switch direction {
	case events.LowerIsBetter:
		return b.High
	case events.HigherIsBetter:
		return -b.Low
	}
	return max(b.High, -b.Low)
}

// Drift is a slow move for the worse.
type Drift struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Began and Ended count back from the run that is judged, which is 0, to the first and the last that took part.
	Began int `json:"began"`
	Ended int `json:"ended"`
}

// Basis is what one of our own methods based a verdict on, beyond the document's figures.
type Basis struct {
	// MinEffect is the size of change that was asked for, and Rule, from 1, the policy's rule that set it or the direction.
	MinEffect float64 `json:"min_effect"`
	Rule      int     `json:"rule,omitzero"`
	Band      Band    `json:"band,omitzero"`
	// Interval, which only the sequential method gives, surely holds the true effect.
	Interval *Band `json:"interval,omitzero"`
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
	// Processors has, for each other model in the history, its values as a multiple of this run's model's.
	Processors map[string]float64 `json:"processors,omitempty"`
	// Evened has the points, oldest first, as this run's runner and processor would have measured them.
	Evened Points `json:"-"`
	// Drift is set if the latest change in the history is one, and has not been undone.
	Drift *Drift `json:"drift,omitzero"`
}

// Coarse reports whether nothing was detected with a threshold so wide that users should hear of it.
func (b Basis) Coarse() bool { return b.Unresolved && b.Band.High > b.CoarseFrom() }

// CoarseFrom is the threshold above which that is so.
func (b Basis) CoarseFrom() float64 { return max(0.1, min(10*b.MinEffect, 1)) }

// OnUsualRunner takes out of a value what the verdict put down to the runner.
func (b Basis) OnUsualRunner(value float64) float64 {
	if b.Share == 0 || b.Shift <= -1 {
		return value
	}
	return stats.Finite(value / stats.Exp(b.Share*stats.Log(1+b.Shift)))
}

// Round is the two estimates of one round.
type Round struct {
	Round     string  `json:"round"`
	Baseline  float64 `json:"baseline"`
	Contender float64 `json:"contender"`
	// Effect is contender / baseline − 1, or nil for a move away from zero.
	Effect *float64 `json:"effect"`
}

// NewRound works out the effect.
func NewRound(name string, baseline, contender float64) Round {
	r := Round{Round: name, Baseline: baseline, Contender: contender}
	switch {
	case baseline != 0:
		r.Effect = new(stats.Finite(contender/baseline - 1))
	case contender == 0:
		r.Effect = new(0.0)
	}
	return r
}

// Points are values that are worked out when asked for, since few ever are.
type Points interface {
	Len() int
	At(i int) float64
}
