package ledger

import (
	"context"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/paired"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

func historyComparison(ctx context.Context, l *Ledger, q question[comparator.Options]) (*comparator.Report, error) {
	compare := ofRun(q.Scope, q.name, func(v *projections.View, run *runs.Run) (*comparator.Report, error) {
		return checks.CompareHistory(series.NewReader(v, run.Project), run, q.options)
	})
	if q.options.Open {
		return queryJudged(ctx, l, q.AsOf, compare)
	}
	return query(ctx, l, q.AsOf, compare)
}

func sidesComparison(ctx context.Context, l *Ledger, q question[comparator.RunOptions]) (*comparator.RunReport, error) {
	return queryRun(ctx, l, q.Scope, q.name, func(v *projections.View, run *runs.Run) (*comparator.RunReport, error) {
		return paired.Compare(series.NewReader(v, run.Project), run, l.keptDocuments(ctx, v, run), q.options)
	})
}

func decision(ctx context.Context, l *Ledger, q question[comparator.Options]) (*checks.Result, error) {
	return queryJudged(ctx, l, q.AsOf, ofRun(q.Scope, q.name, func(v *projections.View, run *runs.Run) (*checks.Result, error) {
		return checks.Check(series.NewReader(v, run.Project), run, func(of *runs.Run) paired.Documents { return l.keptDocuments(ctx, v, of) }, q.options)
	}))
}

// CheckUnrecorded answers as [Ledger.Check] would for the last run of a batch, had
// the batch been appended. It stores nothing.
func (l *Ledger) CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (result *checks.Result, receipt Receipt, err error) {
	if err := l.judgeAll(ctx); err != nil {
		return nil, receipt, err
	}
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
		documents := func(of *runs.Run) paired.Documents {
			if receipt.Results == 0 || !slices.Contains(receipt.Runs, of.Key) { // the log has them, perhaps under another key
				return l.keptDocuments(ctx, v, of)
			}
			return documentsIn(b, of)
		}
		result, err = checks.Check(series.NewReader(v, project), &run, documents, o)
		return err
	})
	return result, receipt, err
}

// documentsIn emits the results that a batch has of a run.
func documentsIn(b *events.Batch, run *runs.Run) paired.Documents {
	return func(emit func(*events.Document) error) error {
		joiner, own := &events.Joiner{Emit: emit}, false
		for d, err := range b.Drafts() {
			if err != nil {
				return err
			}
			if part, ok := d.Body.(*events.PartOpened); ok {
				own = part.Run == run.Key && d.Project == run.Project
			}
			if !own {
				continue
			}
			if err := joiner.Add(d.Event); err != nil {
				return err
			}
		}
		return nil
	}
}
