// Package gate turns a comparison in history mode into a decision, under a policy. It
// only reads projections.
package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/runs"
)

// Decision is what a gate says of a run.
type Decision string

// The decisions.
const (
	Pass      Decision = "pass"
	Reject    Decision = "reject"
	Undecided Decision = "undecided"
)

// Result is a decision and all that is behind it.
type Result struct {
	Decision Decision `json:"decision"`
	// Reasons are the findings that reject or leave undecided, in that order, and Notes the others.
	Reasons []Reason `json:"reasons"`
	Notes   []Reason `json:"notes"`
	// Policy is the one in force.
	Policy *policy.Policy `json:"policy"`
	// Report lists the open regressions, less those that are muted or accepted now.
	*comparator.Report `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
}

// Reason is one finding and what became of it.
type Reason struct {
	Finding policy.Finding `json:"finding"`
	// Action is the policy's, or Muted, Accepted or Retired. Rule is the setting that
	// chose it, by its key in benchledger.toml; lists count from 1.
	Action  policy.Action `json:"action"`
	Rule    string        `json:"rule"`
	Message string        `json:"message"`

	// The series, if the finding is about one.
	Workload comparator.Workload `json:"workload,omitzero"`
	Quantity string              `json:"quantity,omitzero"`
	Series   string              `json:"series,omitzero"`
	// Value is beyond Limit, both in Unit.
	Value *float64 `json:"value,omitzero"`
	Limit *float64 `json:"limit,omitzero"`
	Unit  string   `json:"unit,omitzero"`
}

// What a rule or a line does to a finding in place of the policy's action.
const (
	Muted    policy.Action = "muted"
	Accepted policy.Action = "accepted"
	Retired  policy.Action = "retired"
)

// Check compares a run with its history and decides. Without [comparator.Options.Policy],
// the policy is the one that the run logged.
func Check(v *projections.View, run *runs.Run, o comparator.Options) (*Result, error) {
	if run.Paired {
		return nil, fmt.Errorf("run %s measured two sides, so it has no one value to check; 'benchledger compare run' compares them", run.Key)
	}
	p := cmp.Or(o.Policy, policy.Logged(run.Seal))
	if err := p.Check(); err != nil {
		return nil, err
	}
	o.Open = true
	report, err := comparator.History(v, run, o)
	if err != nil {
		return nil, err
	}
	return Decide(report, p), nil
}

// Decide holds a report to the policy that it was made under.
func Decide(report *comparator.Report, p *policy.Policy) *Result {
	r := &Result{Decision: Pass, Policy: p, Report: report}
	r.inspect()
	return r
}

// Add takes in a finding about the run as a whole, such as that its harness failed.
func (r *Result) Add(f policy.Finding, message string) {
	r.add(r.found(f, Reason{Message: message}))
}

// found gives a reason the policy's action for a finding.
func (r *Result) found(f policy.Finding, reason Reason) Reason {
	reason.Finding, reason.Action = f, r.Policy.Action(f)
	if f == policy.Provisional && r.Policy.On[f] == "" {
		f = policy.Regressed
	}
	reason.Rule = cmp.Or(reason.Rule, "check.on."+string(f))
	return reason
}

func (r *Result) add(reason Reason) {
	switch reason.Action {
	case policy.Reject:
		at, _ := slices.BinarySearchFunc(r.Reasons, 0, func(other Reason, _ int) int {
			if other.Action == policy.Reject {
				return -1
			}
			return 1
		})
		r.Decision, r.Reasons = Reject, slices.Insert(r.Reasons, at, reason)
	case policy.Undecided:
		if r.Reasons = append(r.Reasons, reason); r.Decision == Pass {
			r.Decision = Undecided
		}
	default:
		r.Notes = append(r.Notes, reason)
	}
}
