package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/ahead"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
)

// matchCheckpoint makes sure that the projections were folded from this log.
// Another ledger's are dropped. But if they began on this log and it no longer
// has their checkpoint, the log has lost events, and they are kept since nothing else shows which.
func (l *Ledger) matchCheckpoint(ctx context.Context) error {
	checkpoint, head := journal.Head(l.worker.Checkpoint()), l.journal.Head()
	if sound := l.Damage() == nil; checkpoint == head || !sound {
		return nil
	}
	if holds, err := l.journal.Holds(ctx, checkpoint); holds || err != nil {
		return err
	}
	first, _ := l.worker.View().MarkAfter(1)
	ours, err := l.journal.Holds(ctx, journal.Head(first))
	if err != nil {
		return err
	}
	if first.Sequence == 0 || (!ours && head.Position > 0) {
		return l.worker.Reset()
	}
	_ = l.journal.Report(&Damage{ // kept by the journal; the ledger opens, for reading
		Position: min(head.Position+1, checkpoint.Position), Sequence: min(head.Sequence+1, checkpoint.Sequence),
		Cause: fmt.Sprintf("the log has lost its tail or was replaced: the projections were folded up to position %d, "+
			"which it does not hold (if you restored it on purpose, delete the projections folder)", checkpoint.Position),
	})
	return nil
}

// catchUp folds what the log has beyond the checkpoint. The caller holds l.writing.
func (l *Ledger) catchUp(ctx context.Context) error {
	if err := l.worker.Err(); err != nil {
		return err
	}
	if head := l.journal.Head(); l.worker.Checkpoint().Position < head.Position {
		if err := l.fold(ctx, l.worker, head, "replaying"); err != nil {
			return err
		}
	}
	l.current.Store(true)
	return nil
}

// fold brings a worker from its checkpoint to a head.
func (l *Ledger) fold(ctx context.Context, w *projections.Worker, to journal.Head, task string) error {
	const txSize = 4 << 20
	from, tx := journal.Head(w.Checkpoint()), w.Begin()
	for s, err := range ahead.Of(l.steps(ctx, from, to)) {
		switch {
		case err != nil:
		case s.commit != nil:
			tx.Mark(projections.Mark(s.commit.Head))
			if tx.Size() >= txSize {
				err, tx = tx.Commit(), w.Begin()
			}
		default:
			tx.Fold(s.record)
			if s.item.BatchSize > 0 {
				tx.EndBatch(s.item.BatchDigest)
			}
			l.report(task, s.record.Position-from.Position, to.Position-from.Position)
			err = tx.Err()
		}
		if err != nil {
			tx.Discard()
			return err
		}
	}
	return tx.Commit()
}

// step is an event of the log, or else the end of a commit.
type step struct {
	record *events.Record
	item   *journal.Item
	commit *journal.Commit
}

func (l *Ledger) steps(ctx context.Context, from, to journal.Head) iter.Seq2[step, error] {
	return func(yield func(step, error) bool) {
		var decoder events.Decoder
		enough := errors.New("enough")
		emit := func(s step) error {
			if !yield(s, nil) {
				return enough
			}
			return nil
		}
		err := l.journal.Scan(ctx, from, to, func(c *journal.Commit) error {
			err := l.records(ctx, c, &decoder, 1, c.Head.Position, func(r *events.Record, item *journal.Item) error {
				return emit(step{record: r, item: item})
			})
			if err != nil {
				return err
			}
			return emit(step{commit: c})
		})
		if err != nil && !errors.Is(err, enough) {
			yield(step{}, err)
		}
	}
}

func (l *Ledger) report(task string, done, total uint64) {
	if done%4096 == 0 || done == total {
		l.options.Progress(task, done, total)
	}
}

// records decodes a commit's events from position first to last.
func (l *Ledger) records(ctx context.Context, c *journal.Commit, decoder *events.Decoder, first, last uint64,
	visit func(*events.Record, *journal.Item) error,
) error {
	return c.Items(ctx, first, last, func(item *journal.Item) error {
		r, err := decoder.Decode(item.Leaf)
		if errors.Is(err, events.ErrNewer) {
			return fmt.Errorf("position %d: %w: upgrade benchledger", item.Position, err)
		}
		if err != nil {
			return l.journal.Report(&Damage{Position: item.Position, Sequence: c.Head.Sequence, Cause: err.Error()})
		}
		r.Position, r.BatchSize = item.Position, item.BatchSize
		return visit(&r, item)
	})
}

// dropProjections empties the projections, for the next catch-up to rebuild.
// The caller holds l.writing.
func (l *Ledger) dropProjections(cause error) error {
	l.views.Lock()
	defer l.views.Unlock()
	if l.closed {
		return ErrClosed
	}
	if cause != nil {
		l.options.Notify("rebuilding from the log: " + cause.Error())
	}
	l.current.Store(false)
	return l.worker.Reset()
}

// Rebuild drops the projections, folds the whole log again and returns its length
// in events. It checks the log first, since the projections may be all that is
// left of a damaged one.
func (l *Ledger) Rebuild(ctx context.Context) (uint64, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return 0, ErrClosed
	}
	if d := l.Damage(); d != nil {
		return 0, d
	}
	head := l.journal.Head()
	if err := l.journal.Scan(ctx, journal.Head{}, head, nil); err != nil {
		return 0, err
	}
	if err := l.dropProjections(nil); err != nil {
		return 0, err
	}
	return head.Position, l.catchUp(ctx)
}
