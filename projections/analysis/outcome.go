package analysis

import (
	"cmp"
	"math"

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
