package methods

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const pairedRelativeName = "benchx/paired-relative"

// pairedRelative is benchx/paired-relative v1: a change is a mean ratio beyond k
// standard errors. Its answers never change.
type pairedRelative struct {
	K float64 `json:"k"`
	rounds
}

func (m *pairedRelative) check() error {
	if m.K < 0 {
		return fmt.Errorf("k is %v; it must not be negative", m.K)
	}
	return m.rounds.check()
}

func (m *pairedRelative) judgeAll(units []*Pairs) {
	for _, u := range units {
		u.Outcome = m.judge(u.Rounds, &u.Measure)
	}
}

// judge gives a verdict on a unit's rounds. An indeterminate one keeps the figures that exist.
func (m *pairedRelative) judge(rounds []analysis.Round, t *Measure) analysis.Outcome {
	o := analysis.Outcome{Verdict: analysis.Indeterminate, Reason: "insufficient-rounds"}
	if !t.Deterministic {
		o.NoiseSource = "paired-rounds"
	}
	if len(rounds) == 0 {
		return o
	}
	// A rise is an effect with the sign of the move, which a negative baseline turns round.
	var baselines, effects, rises []float64
	fromZero := false
	for _, r := range rounds {
		effect := math.Copysign(1, r.Contender)
		if r.Effect != nil {
			effect = *r.Effect
		}
		fromZero = fromZero || r.Effect == nil
		baselines, effects = append(baselines, r.Baseline), append(effects, effect)
		rises = append(rises, math.Copysign(effect, r.Contender-r.Baseline))
	}
	// Zero against zero is no change only if every round says so: among ratios, it would dilute them.
	fromZero = fromZero || (slices.Contains(baselines, 0) && slices.ContainsFunc(baselines, func(b float64) bool { return b != 0 }))
	effect := stats.Mean(effects)
	o.ReferenceEstimate = new(stats.MedianOf(baselines))
	if !fromZero || t.Deterministic {
		o.Effect = &effect
	}
	if len(rounds) < m.needs(t.Deterministic) {
		return o
	}
	if o.Effect == nil {
		o.Reason = "zero-baseline"
		return o
	}
	threshold := 0.0
	if t.Deterministic {
		o.Caveats = deterministicCaveats(rounds, fromZero)
	} else {
		noise := stats.StdDev(effects) / math.Sqrt(float64(len(effects)))
		o.Noise, threshold = &noise, stats.Finite(m.K*noise)
		if noise == 0 && effect != 0 {
			o.Caveats = []string{"Every round has the same ratio, so any difference is a change."}
		}
	}
	o.Threshold, o.Reason = &threshold, ""
	o.Verdict = analysis.VerdictOf(math.Abs(effect) > threshold, stats.Mean(rises) > 0, t.Direction)
	return o
}

func deterministicCaveats(rounds []analysis.Round, fromZero bool) (caveats []string) {
	if fromZero {
		caveats = append(caveats, "The baseline is zero, so no ratio exists; a move away from zero counts as an effect of ±1.")
	}
	if slices.ContainsFunc(rounds, func(r analysis.Round) bool {
		return r.Baseline != rounds[0].Baseline || r.Contender != rounds[0].Contender
	}) {
		caveats = append(caveats, "The quantity is declared deterministic, yet it differs between rounds.")
	}
	return caveats
}
