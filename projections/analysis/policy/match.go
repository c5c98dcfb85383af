package policy

import (
	"slices"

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
