// Package gate turns the outcomes of a comparison into a decision, under a policy.
// It is the same for a run against its history and for the two sides of a paired run.
//
// [Decide] goes through the [Evidence] and makes a finding of each thing that a user
// should know. The policy gives each finding an action, which a mute, an accept or a
// retire entry can replace. The worst action is the decision.
package gate

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// Evidence is all that a decision rests on.
type Evidence struct {
	Series []Series
	// Missing are the series that the run should have had, and New those that only its contender has.
	Missing, New []Named
	// Earlier are the regressions of earlier runs that were open before this one.
	Earlier []analysis.Regression
	// Faults are failures of the harness that no result stands for.
	Faults []string
	// Paired says that two sides were compared, and Invariants are those that they broke.
	Paired     bool
	Invariants []string
	// AbsentShards are those, of Shards, that have not arrived.
	AbsentShards []int
	Shards       int
	// Partial says that only some of the suite was run, on purpose.
	Partial bool
	// FellShort says that some of what was to be measured again beside the base could not be.
	FellShort bool
}

// Named is a series with its fingerprint.
type Named struct {
	analysis.Subject
	Fingerprint string
}

// Series is one that the run measured, or tried to.
type Series struct {
	Named
	*analysis.Outcome
	Basis analysis.Basis
	Unit  string
	Value *float64
	// Together says that it has no value since its sides shared a core.
	Together bool
	// RoundsAlone says that history gave it no verdict, and rounds beside the base did.
	RoundsAlone bool
	// HasPast says that it was measured before.
	HasPast bool
	// AcceptedBy counts from 1 to the policy's entry that accepts its change, or is 0.
	// Corrected says that a correction accepts this very run.
	AcceptedBy int
	Corrected  bool
}

// Decision is what a gate says of a run.
type Decision = events.Decision

// The decisions.
const (
	Pass      = events.Pass
	Reject    = events.Reject
	Undecided = events.Undecided
)

// Ruling is a decision with its reasons.
type Ruling struct {
	Decision Decision `json:"decision"`
	// Reasons are the findings that reject or leave undecided, in that order, and Notes the others.
	Reasons []Reason `json:"reasons"`
	Notes   []Reason `json:"notes"`
	// Policy is the one in force.
	Policy *policy.Policy `json:"policy"`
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
	Workload analysis.Workload `json:"workload,omitzero"`
	Quantity string            `json:"quantity,omitzero"`
	Series   string            `json:"series,omitzero"`
	// Value is beyond Limit, both in Unit.
	Value *float64 `json:"value,omitzero"`
	Limit *float64 `json:"limit,omitzero"`
	Unit  string   `json:"unit,omitzero"`
}

// What a rule or an entry does to a finding in place of the policy's action.
const (
	Muted    policy.Action = "muted"
	Accepted policy.Action = "accepted"
	Retired  policy.Action = "retired"
)

// Decide holds evidence to a policy.
func Decide(e *Evidence, p *policy.Policy) Ruling {
	var rejections, undecided, notes []Reason
	var actions []policy.Action
	for _, reason := range inspect(e, p) {
		actions = append(actions, reason.Action)
		switch reason.Action {
		case policy.Reject:
			rejections = append(rejections, reason)
		case policy.Undecided:
			undecided = append(undecided, reason)
		default:
			notes = append(notes, reason)
		}
	}
	return Ruling{Worst(actions), slices.Concat(rejections, undecided), notes, p}
}

// Worst returns the decision that some findings' actions make.
func Worst(actions []policy.Action) Decision {
	switch {
	case slices.Contains(actions, policy.Reject):
		return Reject
	case slices.Contains(actions, policy.Undecided):
		return Undecided
	}
	return Pass
}

// reasonFor gives a finding the policy's action.
func reasonFor(p *policy.Policy, f policy.Finding, rule, message string) Reason {
	setting := f
	if f == policy.Provisional && p.On[f] == "" {
		setting = policy.Regressed
	}
	return Reason{Finding: f, Action: p.Action(f), Rule: cmp.Or(rule, "check.on."+string(setting)), Message: message}
}

// NoteLoosening adds a note for each reason of the ruling under the base's policy that is none, or a lesser one, in this.
func (r *Ruling) NoteLoosening(base *Ruling) {
	type subject struct {
		series, message string
	}
	of := func(reason Reason) subject {
		if reason.Series != "" {
			return subject{series: reason.Series}
		}
		return subject{message: reason.Message}
	}
	worst := map[subject]policy.Action{}
	for _, reason := range slices.Backward(r.Reasons) {
		worst[of(reason)] = reason.Action
	}
	var notes []Reason
	for _, reason := range base.Reasons {
		if now := worst[of(reason)]; now == policy.Reject || now == reason.Action {
			continue
		}
		outcome := "rejected this"
		if reason.Action == policy.Undecided {
			outcome = "left this undecided"
		}
		reason.Finding, reason.Action, reason.Limit, reason.Value = policy.Loosened, policy.Warn, nil, nil
		reason.Message = "the base's policy would have " + outcome + ": " + reason.Message
		notes = append(notes, reason)
	}
	r.Notes = append(notes, r.Notes...)
}
