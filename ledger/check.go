package ledger

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
	"github.com/benchledger/benchledger/projections/runs"
)

// Check decides on a run by its history and a policy.
func (l *Ledger) Check(ctx context.Context, s Scope, ref string, o comparator.Options) (*gate.Result, error) {
	return queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (*gate.Result, error) { return gate.Check(v, run, o) })
}

// CheckUnrecorded answers as [Ledger.Check] would for the last run of a batch, had
// the batch been appended. It stores nothing.
func (l *Ledger) CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (result *gate.Result, receipt Receipt, err error) {
	receipt, err = l.dryRun(ctx, b, func(v *projections.View, receipt *Receipt) (err error) {
		if len(receipt.Refused) > 0 {
			return receipt.Refused[0]
		}
		if len(receipt.Runs) == 0 {
			return notFoundf("the batch has no run to check")
		}
		key := receipt.Runs[len(receipt.Runs)-1]
		run, ok := runs.Find(v, project, key)
		if !ok {
			return notFoundf("project %s has no run %q", project, key)
		}
		result, err = gate.Check(v, &run, o)
		return err
	})
	return result, receipt, err
}
