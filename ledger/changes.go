package ledger

import (
	"context"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/changes"
)

// Changes searches the whole history of series for moves to a new level.
func (l *Ledger) Changes(ctx context.Context, s Scope, o changes.Options) (*changes.Report, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) (*changes.Report, error) {
		reader, branch, err := onBranch(v, s.Project, o.Branch)
		if err != nil {
			return nil, err
		}
		return changes.Find(reader, s.Project, branch, o), nil
	})
}
