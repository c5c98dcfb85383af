package comparator

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
)

// Remeasured is what a series showed when it was measured again beside the base.
type Remeasured struct {
	// Outcome has a reference that is worked back from the run's own value, since times taken together are about doubled.
	analysis.Outcome
	Basis  analysis.Basis `json:"basis"`
	Rounds int            `json:"rounds"`
	// Hidden is the largest change for the worse that the rounds allow.
	Hidden float64 `json:"hidden"`
	// Counts says that this outcome takes the place of history's.
	Counts bool `json:"counts"`
}

// Standing returns the outcome that counts for a unit, and its basis: history's, unless the series was measured again to more purpose.
func (r *Report) Standing(unit int) (*analysis.Outcome, *analysis.Basis) {
	d := &r.Details[unit]
	if d.Remeasured != nil && d.Remeasured.Counts {
		return &d.Remeasured.Outcome, &d.Remeasured.Basis
	}
	return &r.Document.Units[unit].Outcome, &d.Basis
}

// Suspicion is the change for the worse that history shows in a unit, or 0.
func (u *Unit) Suspicion() float64 {
	if u.Verdict == analysis.Regressed || u.Verdict == analysis.Changed || u.Doubted() != "" {
		return max(*u.Effect, -*u.Effect)
	}
	return 0
}

// ID names the unit's benchmark.
func (u *Unit) ID() events.WorkloadID {
	return events.WorkloadID{Workload: u.Workload.Name, Parameters: u.Workload.Parameters}
}

// Confirming returns the options by which to measure again what a plan compared with history: they ask for the same minimum effect.
func Confirming(p Plan[methods.History]) Options {
	o := Options{Method: methods.SequentialName, Estimator: p.Estimator.String(), Policy: p.Policy, Set: map[string]string{}}
	for _, m := range p.Method.Declared.Configuration.Members() {
		if m.Name == "min_effect" {
			o.Set[m.Name] = m.JSON
		}
	}
	return o
}

// TakenTogether reports whether a result's procedure says that it shared a core with the other side.
func TakenTogether(procedure events.Object) bool {
	return slices.ContainsFunc(procedure.Members(), func(m events.Member) bool { return m.Name == "schedule" && m.JSON == `"together"` })
}
