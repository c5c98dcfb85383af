package methods

import (
	"cmp"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// UsualMinEffect is the smallest change that counts, unless a policy says otherwise.
const UsualMinEffect = 0.02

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

// override is the part of a policy's rule that bears on verdicts.
type override struct {
	policy.Match
	// Rule counts the policy's rules from 1.
	Rule      int              `json:"rule,omitzero"`
	MinEffect *float64         `json:"min_effect,omitzero"`
	Direction events.Direction `json:"direction,omitzero"`
}

func overridesOf(rules []policy.Rule) (overrides []override) {
	for i, r := range rules {
		if r.MinEffect != nil || r.Direction != "" {
			overrides = append(overrides, override{r.Match, i + 1, r.MinEffect, r.Direction})
		}
	}
	return overrides
}

func checkOverrides(overrides []override) error {
	for i, o := range overrides {
		rule := policy.Policy{Rules: []policy.Rule{{MinEffect: o.MinEffect, Direction: o.Direction}}}
		if rule.Check() != nil {
			return fmt.Errorf("override %d needs a min_effect of 0 or more, or a direction", i+1)
		}
	}
	return nil
}

// apply gives a series its minimum effect and its direction.
func (s standard) apply(overrides []override, m *Measure) {
	if !m.Deterministic {
		m.Basis.MinEffect = s.MinEffect
	}
	for _, o := range overrides {
		if o.Covers(&m.Subject) {
			m.Basis.MinEffect, m.Basis.Rule = *cmp.Or(o.MinEffect, &m.Basis.MinEffect), o.Rule
			m.Direction = cmp.Or(o.Direction, m.Direction)
		}
	}
}
