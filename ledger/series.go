package ledger

import (
	"context"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/series"
)

// SeriesFilter picks series, and says how much of each is wanted.
type SeriesFilter struct {
	series.Selector
	// Branch is the line of history to show: by default the default branch, and [series.AllBranches] for every run.
	Branch string
	// Limit is the most series to return, and Last the most points of each. Zero means all.
	Limit, Last int
}

// History returns series with their points, by workload name.
func (l *Ledger) History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) ([]series.Series, error) {
		reader, branch, err := onBranch(v, s.Project, f.Branch)
		if err != nil {
			return nil, err
		}
		return reader.History(f.Selector, branch, f.Limit, f.Last), nil
	})
}

func onBranch(v *projections.View, project, name string) (*series.Reader, *series.Branch, error) {
	reader := series.NewReader(v, project)
	branch := reader.Branch(name)
	if branch == nil {
		return nil, nil, notFoundf("no run was recorded on the branch %q", name)
	}
	return reader, branch, nil
}
