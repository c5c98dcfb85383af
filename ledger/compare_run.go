package ledger

import (
	"context"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// CompareRun compares the two sides that a run measured, round by round. A failed
// invariant is part of the answer, and no error.
func (l *Ledger) CompareRun(ctx context.Context, s Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error) {
	return queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (*comparator.RunReport, error) {
		return comparator.Run(v, run, l.keptDocuments(ctx, v, run), o)
	})
}
