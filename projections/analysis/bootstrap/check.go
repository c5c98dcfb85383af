// Package bootstrap holds a measurement to a baseline, with the arithmetic and the records
// of Flyology_Bench, to the last digit.
//
// It is a pure function of two [Source] values and [Options], so it serves files as well as a
// ledger: a [Collector] turns results into series, and [Check] pairs and judges them.
package bootstrap

import (
	"context"
	"errors"

	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// Source is one side of a check.
type Source struct {
	Series []*Series `json:"series"`
	// Single marks a Flyology file. It speaks of one benchmark, so the other side's others are not missed.
	Single bool `json:"single,omitzero"`
	// Partial says that only some of the suite was run, on purpose.
	Partial bool `json:"partial,omitzero"`
	// Fault, on the baseline's side, is why it could not be loaded.
	Fault *Fault `json:"-"`
}

// Fault stands in for a baseline that is [Missing], [Invalid] or has [Failed].
type Fault struct {
	Status Status
	Reason string
}

// Report is the outcome of a check.
type Report struct {
	// Gates has the current series in their order, and then those that only the baseline has.
	Gates []Gate
	// Uncovered counts the series left out because the other side is Single or Partial.
	Uncovered int
	Decision  gate.Decision
}

// Check gates each series of a measurement against the baseline's. Every gate starts
// from the same seed, so none depends on what else was measured.
func Check(ctx context.Context, baseline, current *Source, o Options) (*Report, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	r := pair(baseline, current)
	if len(r.Gates) == 0 {
		return nil, errors.New("there is nothing to check: every series was skipped or left out")
	}
	for i := range r.Gates {
		g := &r.Gates[i]
		g.Issue = NoIssue
		if baseline.Fault != nil {
			g.Status, g.Reason = baseline.Fault.Status, baseline.Fault.Reason
			continue
		}
		g.screen()
		if g.Status == "" {
			if err := g.checkWork(o.Resamples); err != nil {
				return nil, err
			}
		}
	}
	var actions []policy.Action
	for i := range r.Gates {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g := &r.Gates[i]
		if g.Status == "" {
			g.compare(&o)
		}
		g.Rejected, actions = o.action(g.Status) == Reject, append(actions, policy.Action(o.action(g.Status)))
	}
	r.Decision = gate.Worst(actions)
	return r, nil
}

func pair(baseline, current *Source) *Report {
	saved, r := counterparts(baseline.Series, current.Series), &Report{}
	// A Flyology baseline, recorded or not, meets a lone series whatever its name, to be found incompatible.
	if len(baseline.Series) == 1 && len(current.Series) == 1 && baseline.Series[0].Clock != "" {
		saved[current.Series[0]] = baseline.Series[0]
	}
	taken := map[*Series]bool{}
	for _, s := range current.Series {
		taken[saved[s]] = true
		switch {
		case saved[s] == nil && baseline.Single:
			r.Uncovered++
		case s.Skipped && (saved[s] == nil || saved[s].Skipped):
		default:
			r.Gates = append(r.Gates, Gate{Baseline: saved[s], Current: s})
		}
	}
	for _, s := range baseline.Series {
		switch {
		case taken[s] || s.Unusable != "": // what never had a value cannot vanish
		case current.Single || current.Partial:
			r.Uncovered++
		default:
			r.Gates = append(r.Gates, Gate{Baseline: s})
		}
	}
	return r
}

// counterparts matches series by name. Suite and fingerprint choose among those
// that share one; a sole candidate on another machine is matched, to be found incompatible.
func counterparts(baseline, current []*Series) map[*Series]*Series {
	saved, taken := map[*Series]*Series{}, map[*Series]bool{}
	for _, key := range []func(*Series) [3]string{
		func(s *Series) [3]string { return [3]string{s.Name, s.Suite, s.Fingerprint} },
		func(s *Series) [3]string { return [3]string{s.Name, s.Suite} },
		func(s *Series) [3]string { return [3]string{s.Name, s.Fingerprint} },
		func(s *Series) [3]string { return [3]string{s.Name} },
	} {
		free := map[[3]string][]*Series{}
		for _, s := range baseline {
			if !taken[s] {
				free[key(s)] = append(free[key(s)], s)
			}
		}
		for _, s := range current {
			if candidates := free[key(s)]; saved[s] == nil && len(candidates) > 0 {
				saved[s], taken[candidates[0]], free[key(s)] = candidates[0], true, candidates[1:]
			}
		}
	}
	return saved
}
