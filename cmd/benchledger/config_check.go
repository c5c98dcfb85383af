package main

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// checkSection is a policy as people write it. A scalar may be a TOML string or number.
type checkSection struct {
	Preset    policy.Preset                    `toml:"preset"`
	Method    string                           `toml:"method"`
	Estimator string                           `toml:"estimator"`
	MinEffect *scalar                          `toml:"min_effect"`
	Set       map[string]scalar                `toml:"set"`
	On        map[policy.Finding]policy.Action `toml:"on"`
	Rules     []struct {
		matchKeys
		MinEffect *scalar `toml:"min_effect"`
		Direction string  `toml:"direction"`
		Max       *scalar `toml:"max"`
		Min       *scalar `toml:"min"`
		Mute      bool    `toml:"mute"`
	} `toml:"rule"`
	Accept []matchKeys `toml:"accept"`
	Retire []matchKeys `toml:"retire"`
	Rename []struct {
		From string `toml:"from"`
		To   string `toml:"to"`
	} `toml:"rename"`
}

type matchKeys struct {
	Pattern    string            `toml:"pattern"`
	Quantity   string            `toml:"quantity"`
	Suite      string            `toml:"suite"`
	Machine    string            `toml:"machine"`
	Parameters map[string]scalar `toml:"parameters"`
	Reason     string            `toml:"reason"`
}

// scalar is a value as it was written.
type scalar struct{ text string }

var _ encoding.TextUnmarshaler = (*scalar)(nil)

func (s *scalar) UnmarshalText(text []byte) error {
	s.text = string(text)
	if bare := strings.ReplaceAll(s.text, "_", ""); strings.Trim(bare, "0123456789.") == "" { // as in 1_000
		s.text = bare
	}
	return nil
}

func texts(scalars map[string]scalar) map[string]string {
	all := map[string]string{}
	for key, s := range scalars {
		all[key] = s.text
	}
	return all
}

func (s *scalar) effect() (*float64, error) {
	if s == nil {
		return nil, nil
	}
	value, err := parseEffect(s.text)
	if err != nil {
		return nil, fmt.Errorf(`%.40q is not an effect; write a percentage such as "5%%", or a fraction below 1`, s.text)
	}
	return &value, nil
}

func (s *scalar) limit() (*policy.Limit, error) {
	if s == nil {
		return nil, nil
	}
	value, unit, err := runners.ParseAmount(s.text)
	return &policy.Limit{Value: value, Unit: unit}, err
}

func (m *matchKeys) line() policy.Line {
	match := policy.Match{Pattern: m.Pattern, Quantity: m.Quantity, Suite: m.Suite, Machine: m.Machine, Parameters: texts(m.Parameters)}
	return policy.Line{Match: match, Reason: m.Reason}
}

func lines(entries []matchKeys) (all []policy.Line) {
	for _, m := range entries {
		all = append(all, m.line())
	}
	return all
}

func (c *checkSection) policy() (*policy.Policy, error) {
	p := &policy.Policy{Preset: c.Preset, Method: c.Method, Estimator: c.Estimator, Set: texts(c.Set), On: c.On}
	if effect, err := c.MinEffect.effect(); err != nil {
		return nil, &policy.Error{Key: "min_effect", Cause: err.Error()}
	} else if effect != nil {
		p.Set["min_effect"] = strconv.FormatFloat(*effect, 'g', -1, 64)
	}
	for i, r := range c.Rules {
		rule := policy.Rule{Match: r.line().Match, Direction: runners.ParseDirection(r.Direction), Mute: r.Mute, Reason: r.Reason}
		var errs [3]error
		rule.MinEffect, errs[0] = r.MinEffect.effect()
		rule.Max, errs[1] = r.Max.limit()
		rule.Min, errs[2] = r.Min.limit()
		for j, key := range []string{"min_effect", "max", "min"} {
			if errs[j] != nil {
				return nil, &policy.Error{Key: fmt.Sprintf("rule[%d].%s", i+1, key), Cause: errs[j].Error()}
			}
		}
		p.Rules = append(p.Rules, rule)
	}
	p.Accept, p.Retire = lines(c.Accept), lines(c.Retire)
	for _, r := range c.Rename {
		p.Rename = append(p.Rename, policy.Rename(r))
	}
	return p, nil
}

func (c *checkSection) checkedPolicy() (*policy.Policy, error) {
	p, err := c.policy()
	if err == nil {
		_, err = comparator.Options{Policy: p}.HistorySettings()
	}
	return p, err
}

// policy returns that of the config file, checked, or nil if the file has none.
func (a *app) policy(ctx context.Context) (*policy.Policy, error) {
	c, err := a.config(ctx)
	if err != nil || c.Check == nil {
		return nil, err
	}
	p, err := c.Check.checkedPolicy()
	if wrong, ok := errors.AsType[*policy.Error](err); ok {
		return nil, fmt.Errorf("%s: check.%w", c.path, wrong)
	} else if err != nil {
		return nil, fmt.Errorf("%s: check: %w", c.path, err)
	}
	return p, nil
}
