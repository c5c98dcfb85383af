package history

import (
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
)

// retry is a target as it would be if its revision had not been measured before.
type retry struct {
	target *target
	first  methods.Series
}

// withoutOwnCode returns the targets that have such earlier runs, and others before them.
func withoutOwnCode(targets []*target) (retries []*retry) {
	for _, t := range targets {
		own := slices.IndexFunc(t.evidence.points, func(p point) bool { return !sameCode(t.origin, p[0].origin) })
		if own <= 0 {
			continue
		}
		r := &retry{t, t.judged}
		r.first.Past, r.first.Breaks = r.first.Past[own:], nil
		for _, after := range t.judged.Breaks {
			r.first.Breaks = append(r.first.Breaks, after-own)
		}
		retries = append(retries, r)
	}
	return retries
}

// keepDoubts keeps a job that is tried again from passing because it agrees with its own inconclusive run.
func (c *comparison) keepDoubts(retries []*retry) {
	var all []*methods.Series
	for _, r := range retries {
		all = append(all, &r.first)
	}
	c.Method.Judge(all)
	for _, r := range retries {
		if now := &r.target.judged; now.Outcome.Verdict == analysis.NoChangeDetected && r.first.Outcome.Doubted() != "" {
			now.Outcome, now.Basis = r.first.Outcome, r.first.Basis
			now.Basis.Evened = nil // it lacks the latest points
		}
	}
}
