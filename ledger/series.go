package ledger

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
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

func seriesHistory(v *projections.View, q question[SeriesFilter]) ([]series.Series, error) {
	f := q.options
	reader, branch, err := onBranch(v, q.Project, f.Branch)
	if err != nil {
		return nil, err
	}
	return reader.History(f.Selector, branch, f.Limit, min(f.Last, 1<<30)), nil
}

func changePoints(v *projections.View, q question[changes.Options]) (*changes.Report, error) {
	reader, branch, err := onBranch(v, q.Project, q.options.Branch)
	if err != nil {
		return nil, err
	}
	return changes.Find(reader, q.Project, branch, q.options), nil
}

func seriesInRun(v *projections.View, run *runs.Run, pick series.Selector) (found []series.Stored, _ error) {
	reader := series.NewReader(v, run.Project)
	own := reader.InRun(run.Position)
	for _, number := range reader.Select(pick, 0) {
		if _, ok := slices.BinarySearch(own, number); ok {
			found = append(found, reader.Stored(number))
		}
	}
	return found, nil
}

// correctionAt says of another project's correction just what it says where there is none.
func correctionAt(ctx context.Context, l *Ledger, q question[none]) (corrections.Correction, error) {
	position, err := strconv.ParseUint(q.name, 10, 64)
	if err != nil {
		return corrections.Correction{}, invalid{fmt.Errorf("%.40q is not a position", q.name)}
	}
	return query(ctx, l, q.AsOf, func(v *projections.View) (corrections.Correction, error) {
		if c, ok := corrections.At(v, position); ok && admission.Sees(ctx, c.Project) {
			return c, nil
		}
		return corrections.Correction{}, notFoundf("there is no correction at position %d", position)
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
