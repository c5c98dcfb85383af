package ledger

import (
	"context"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// SeriesFilter picks series, and says how much of each is wanted.
type SeriesFilter struct {
	series.Selector
	// Limit is the most series to return, and Last the most points of each. Zero means all.
	Limit, Last int
}

// History returns series with their points, by workload name.
func (l *Ledger) History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) ([]series.Series, error) {
		return series.NewReader(v, s.Project).History(f.Selector, f.Limit, f.Last), nil
	})
}

// CompareHistory compares each series of a run with the points that precede it.
func (l *Ledger) CompareHistory(ctx context.Context, s Scope, ref string, o comparator.Options) (*comparator.Report, error) {
	return queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (*comparator.Report, error) {
		return comparator.History(v, run, o)
	})
}
