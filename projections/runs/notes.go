package runs

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Fault is a failure of the harness that no result stands for.
type Fault struct {
	events.RunFaulted
	Position uint64 `json:"position"`
	// Superseded says that a later attempt at its shard counts instead.
	Superseded bool `json:"superseded,omitzero"`
}

// Check is a gate's decision as it was logged.
type Check struct {
	events.RunChecked
	ID       events.ID   `json:"id"`
	Position uint64      `json:"position"`
	Time     events.Time `json:"time"`
	Author   string      `json:"author"`
}

// CheckOf returns the check that a record logs.
func CheckOf(r *events.Record, e *events.RunChecked) Check {
	return Check{*e, r.ID, r.Position, r.Time, r.Author}
}

func faultKey(number uint64, e *events.RunFaulted) projections.Key {
	return append(faults.Key().Uint(number), digest(e.Shard.String(), e.Attempt.String(), e.Message)...)
}

// FindFault returns the fault of a run that says the same as e, of the same attempt.
func FindFault(v *projections.View, number uint64, e *events.RunFaulted) (Fault, bool) {
	return projections.Fact[Fault](v, faultKey(number, e))
}

// Faults returns a run's faults, superseded ones too, in order of arrival.
func Faults(v *projections.View, run *Run) (found []Fault) {
	for row := range v.Facts(faults.Key().Uint(run.Position)) {
		fault := projections.Decode[Fault](v, row.Value)
		fault.Superseded = superseded(v, run, &fault.RunFaulted)
		found = append(found, fault)
	}
	slices.SortFunc(found, func(a, b Fault) int { return cmp.Compare(a.Position, b.Position) })
	return found
}

func superseded(v *projections.View, run *Run, e *events.RunFaulted) bool {
	return e.Shard.Count > 0 && PartAt(v, run.Position, run.Shards[e.Shard.Index-1]).Digest != e.Attempt
}

// Checks returns a run's logged decisions, oldest first.
func Checks(v *projections.View, number uint64) (found []Check) {
	for row := range v.Facts(checks.Key().Uint(number)) {
		found = append(found, projections.Decode[Check](v, row.Value))
	}
	SortChecks(found)
	return found
}

// SortChecks orders checks by time and not by position, so that merged ledgers agree on the newest.
func SortChecks(all []Check) {
	slices.SortStableFunc(all, func(a, b Check) int { return a.Time.Compare(b.Time) })
}

// note folds an event that embeds an [events.RunNote].
func (f *folder) note(tx *projections.Tx, r *events.Record, key string) {
	f.Settle(tx)
	f.load(tx, r, key)
	switch e := r.Body.(type) {
	case *events.RunFaulted:
		projections.SetFact(tx, faultKey(f.run.Position, e), Fault{RunFaulted: *e, Position: r.Position})
		if !superseded(&tx.View, &f.run, e) {
			f.run.FaultCount++
		}
	case *events.RunConfigured:
		if f.run.Seal == nil && r.Time.Compare(f.run.ConfiguredAt) >= 0 {
			f.run.Configured, f.run.ConfiguredAt = e.Settings, r.Time
		}
	case *events.RunConfirmed:
		f.confirm(tx, r, e)
	case *events.RunAttached:
		f.attach(tx, r, e)
	case *events.RunChecked:
		projections.SetFact(tx, checks.Key().Uint(f.run.Position).Uint(r.Position), CheckOf(r, e))
		if r.Time.Compare(f.run.DecidedAt) >= 0 {
			f.run.Decision, f.run.DecidedAt = e.Decision, r.Time
		}
	}
	f.count(r)
}

// dropFaults stops counting the faults of a part that is about to be superseded.
func (f *folder) dropFaults(tx *projections.Tx, old *Part) {
	for _, fault := range Faults(&tx.View, &f.run) {
		if fault.Shard == old.Shard && !fault.Superseded {
			f.run.FaultCount--
		}
	}
}
