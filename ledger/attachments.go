package ledger

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Attachment returns the bytes of a file that [RunDetail.Attachments] lists.
func (l *Ledger) Attachment(ctx context.Context, s Scope, ref, name string) (data []byte, _ error) {
	found, err := queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (runs.Attachment, error) {
		for _, a := range runs.Attachments(v, run.Position) {
			if a.Name == name {
				return a, cost.Of(ctx)(2 * a.Bytes)
			}
		}
		return runs.Attachment{}, notFoundf("run %s has no attachment %.200q", run.Key, name)
	})
	if err != nil {
		return nil, err
	}
	err = l.between(ctx, found.Position, found.Position, func(c *journal.Commit) error {
		return l.records(ctx, c, new(events.Decoder), found.Position, found.Position, func(r *events.Record, _ *journal.Item) error {
			if e, ok := r.Body.(*events.RunAttached); ok {
				data = e.Data
			}
			return nil
		})
	})
	return data, err
}
