package ledger

import (
	"context"
	"slices"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// A correction is made by appending its event. The queries here resolve patterns
// into the series that such an event lists, and show the corrections made.

// SeriesInRun returns the series of a run that a selector picks, by workload name.
func (l *Ledger) SeriesInRun(ctx context.Context, s Scope, ref string, pick series.Selector) ([]series.Stored, error) {
	return queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (found []series.Stored, _ error) {
		reader := series.NewReader(v, run.Project)
		own := reader.InRun(run.Position)
		for _, number := range reader.Select(pick, 0) {
			if _, ok := slices.BinarySearch(own, number); ok {
				found = append(found, reader.Stored(number))
			}
		}
		return found, nil
	})
}

// PairSeries matches old series with the new ones that would continue them.
func (l *Ledger) PairSeries(ctx context.Context, s Scope, from, to series.Selector) ([]series.Pair, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) ([]series.Pair, error) {
		return series.NewReader(v, s.Project).Pairs(from, to)
	})
}

// Corrections lists a project's corrections, revoked ones too, oldest first.
func (l *Ledger) Corrections(ctx context.Context, s Scope) ([]corrections.Correction, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) ([]corrections.Correction, error) {
		return corrections.All(v, s.Project), nil
	})
}

// CorrectionAt returns the correction at a position, whatever its project.
func (l *Ledger) CorrectionAt(ctx context.Context, asOf AsOf, position uint64) (corrections.Correction, error) {
	return query(ctx, l, asOf, func(v *projections.View) (corrections.Correction, error) {
		c, ok := corrections.At(v, position)
		if !ok {
			return c, notFoundf("there is no correction at position %d", position)
		}
		return c, nil
	})
}

// IdentityPolicy returns the declaration of the policy in force. That of a project
// which has declared none has the default policy's name and nothing else.
func (l *Ledger) IdentityPolicy(ctx context.Context, s Scope) (corrections.Correction, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) (corrections.Correction, error) {
		return corrections.Policy(v, s.Project), nil
	})
}
