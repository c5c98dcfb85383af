package checks

import (
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// Event returns the decision as the log keeps it. base is the one that the check was given, or nil.
func (r *Result) Event(base *events.Base) (e *events.RunChecked, err error) {
	const longestMessage = 500 // in characters
	e = &events.RunChecked{RunNote: events.RunNote{Run: r.Checked().Key}, Decision: r.Decision}
	kept := r.Reasons[:min(len(r.Reasons), events.MaxReasons)]
	e.MoreReasons = uint64(len(r.Reasons) - len(kept))
	for _, reason := range kept {
		logged := events.Reason{
			Finding: string(reason.Finding), Action: string(reason.Action), Rule: reason.Rule, Message: fmt.Sprintf("%.*s", longestMessage, reason.Message),
			Workload: reason.Workload.Name, Quantity: reason.Quantity, Series: reason.Series,
		}
		if len(reason.Workload.Parameters.String()) <= events.MaxNameBytes { // otherwise the series' fingerprint must do
			logged.Parameters = reason.Workload.Parameters
		}
		e.Reasons = append(e.Reasons, logged)
	}
	if r.Sides != nil {
		e.Settings, err = comparator.SettingsOf(r.Sides.Document.Method, r.Sides.Document.Estimator.MethodVersion, r.Policy)
		return e, err
	}
	if n := len(r.Confirmations); n > 0 {
		e.ConfirmedBy = r.Confirmations[n-1].By
	}
	if base != nil {
		e.Base = base.Revision
	}
	e.Settings, err = comparator.SettingsOf(r.Document.Method, r.Document.Estimator.MethodVersion, r.Policy)
	return e, err
}

// AsChecked returns the options under which a run is judged as the newest of its logged checks did.
func AsChecked(run *runs.Run, logged []runs.Check) (o comparator.Options) {
	if len(logged) == 0 {
		return o
	}
	newest := &logged[len(logged)-1]
	if newest.Base != "" {
		o.Base = &events.Base{Revision: newest.Base}
	}
	if newest.Settings != run.Settings() {
		o.Policy, o.Method, o.Estimator, o.Set = policy.Logged(newest.Settings), newest.Method, newest.Estimator, map[string]string{}
		for _, m := range newest.Configuration.Members() {
			o.Set[m.Name] = m.JSON
		}
	}
	return o
}
