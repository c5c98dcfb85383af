package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
)

// Match picks series. Pattern is one of package pattern, and the other texts are globs. An empty one matches all.
type Match struct {
	Pattern    string            `json:"pattern,omitzero"`
	Quantity   string            `json:"quantity,omitzero"`
	Suite      string            `json:"suite,omitzero"`
	Machine    string            `json:"machine,omitzero"`
	Parameters map[string]string `json:"parameters,omitempty"`
}

// Covers reports whether a series is among those picked.
func (m *Match) Covers(s *analysis.Subject) bool {
	is := func(glob, text string) bool { return glob == "" || pattern.Glob(glob, text) }
	if !is(m.Quantity, events.Untoken(s.Quantity)) || !is(m.Suite, events.Untoken(s.Suite)) || !is(m.Machine, s.Machine) {
		return false
	}
	for name, glob := range m.Parameters {
		if !slices.ContainsFunc(s.Workload.Parameters.Members(), func(p events.Member) bool { return p.Name == name && pattern.Glob(glob, p.Text()) }) {
			return false
		}
	}
	return pattern.Parse(m.Pattern).Covers(s.Workload.Name, s.Workload.Parameters)
}

// MutedBy counts from 1 to the last rule that mutes a series, or is 0.
func (p *Policy) MutedBy(s *analysis.Subject) int {
	for i, rule := range slices.Backward(p.Rules) {
		if rule.Mute && rule.Covers(s) {
			return i + 1
		}
	}
	return 0
}

// RetiredBy counts from 1 to the first entry that retires a series, or is 0.
func (p *Policy) RetiredBy(s *analysis.Subject) int {
	return slices.IndexFunc(p.Retire, func(line Line) bool { return line.Covers(s) }) + 1
}

// FormerNames lists what a benchmark was called before, the latest first. Names are tokens.
func (p *Policy) FormerNames(token string) (former []string) {
	left := slices.Clone(p.Rename)
	for i := 0; i < len(left); i++ {
		if below, ok := strings.CutPrefix(events.Untoken(token), left[i].To); ok && (below == "" || below[0] == '/') {
			token = events.Token(left[i].From + below)
			former, left, i = append(former, token), slices.Delete(left, i, i+1), -1
		}
	}
	return former
}

// AcceptedBy counts from 1 to the first entry that accepts a change in a series, or is 0.
// An entry that is among the earlier ones, or in the base, has had its effect.
func AcceptedBy(entries, earlier []Line, s *analysis.Subject) int {
	return slices.IndexFunc(entries, func(line Line) bool {
		return !line.InBase && !slices.ContainsFunc(earlier, line.Equal) && line.Covers(s)
	}) + 1
}

// MarkBase notes which entries that accept a change are among those of the code that is compared against.
func (p *Policy) MarkBase(inBase []Line) {
	for i := range p.Accept {
		p.Accept[i].InBase = slices.ContainsFunc(inBase, p.Accept[i].Equal)
	}
}

// SetBase takes in the policy of the code that is compared against.
func (p *Policy) SetBase(base Policy) {
	p.MarkBase(base.Accept)
	p.Base = events.Object{}
	if own, other := p.rules(), base.rules(); own != other {
		p.Base = other
	}
}

// rules returns a policy without its lists of entries, which are reported where they apply.
func (p *Policy) rules() events.Object {
	rules, _ := events.NewObject(&Policy{ // what cannot be written is refused when it is checked
		Preset: cmp.Or(p.Preset, Default), Method: p.Method, Estimator: p.Estimator, Set: p.Set, On: p.On, Rules: p.Rules,
	})
	return rules
}

// AsInBase returns the policy with the rules that its base has.
func (p *Policy) AsInBase() *Policy {
	base := Logged(events.Settings{Policy: p.Base})
	base.Accept, base.Retire, base.Rename = p.Accept, p.Retire, p.Rename
	return base
}
