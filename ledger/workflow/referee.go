package workflow

import (
	"math"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/runners"
)

// referee asks after each round the very method that will judge the recorded run.
type referee struct {
	comparator.Plan[methods.Paired]
	before func(name string, counted bool) runners.State
	after  func(*methods.Pairs) runners.State
}

// NewReferee returns one that ends each benchmark's rounds once the options' method has decided it.
// It is nil for a method whose verdicts would not be sound then.
func NewReferee(o comparator.Options) (runners.Referee, error) {
	r, err := newReferee(o)
	if err != nil || r.Method.Sequential == nil {
		return nil, err
	}
	return r, nil
}

func newReferee(o comparator.Options) (*referee, error) {
	plan, err := o.RunPlan(events.Settings{})
	r := &referee{Plan: plan, before: func(string, bool) runners.State { return runners.Unknown }}
	r.after = func(u *methods.Pairs) runners.State { return r.stateOf(u, 0) }
	return r, err
}

func (r *referee) FormerNames(name string) []string { return r.Policy.FormerNames(name) }

func (r *referee) Before(name string, counted bool) runners.State { return r.before(name, counted) }

func (r *referee) After(s *runners.Rounds, among int) runners.State {
	traits := series.TraitsOf(s.Pairs[0][1])
	u := &methods.Pairs{Measure: methods.Measure{Unit: s.Quantity.Unit, Direction: traits.Direction, Deterministic: traits.Deterministic}}
	u.Workload, u.Quantity = analysis.Workload{Name: s.Workload, Parameters: s.Parameters}, s.Quantity.Name
	u.Suite, u.Machine = s.Context.Subject.Name, s.Context.Environment.Name()
	for i, pair := range s.Pairs {
		baseline, contender := r.Estimator.Of(pair[0]), r.Estimator.Of(pair[1])
		if !math.IsNaN(baseline + contender) {
			u.Rounds = append(u.Rounds, analysis.NewRound(strconv.Itoa(i+1), baseline, contender))
		}
	}
	if len(u.Rounds) == 0 {
		return runners.Settled
	}
	r.Method.Sequential.Judge(u, among)
	return r.after(u)
}

// stateOf takes the change for the worse that history shows in the series, or 0.
func (r *referee) stateOf(u *methods.Pairs, suspicion float64) runners.State {
	o, b := &u.Outcome, &u.Basis
	switch {
	case r.Policy.MutedBy(&u.Subject) > 0 && b.Interval != nil, o.Doubted() != "":
		return runners.Settled
	case o.Verdict == analysis.Regressed:
		return runners.Regressed
	case u.Settled():
		return runners.Settled
	case b.Interval == nil && suspicion == 0:
		return runners.Unknown
	case b.Interval == nil, suspicion > 0 && b.Interval.Worst(u.Direction) >= suspicion:
		return runners.Suspected
	case (analysis.Band{Low: *o.Effect, High: *o.Effect}).Worst(u.Direction) > b.MinEffect:
		return runners.Suspected
	}
	return runners.Open
}
