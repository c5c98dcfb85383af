package ledger

import (
	"context"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Cluster names an ordinary NATS cluster that keeps a ledger's log. Any number of
// ledgers, each with a folder of its own for projections, may append to it at once.
type Cluster = journal.Cluster

// follow folds what other nodes append, until ctx ends.
func (l *Ledger) follow(ctx context.Context) {
	const poll = time.Second // in case a notice is lost
	failing := false
	for ctx.Err() == nil {
		select {
		case <-l.journal.Appended():
		case <-time.After(poll):
		case <-ctx.Done():
		}
		err := l.sync(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			l.options.Notify("cannot follow the log: " + err.Error())
		}
		failing = err != nil
	}
}

// sync folds all that the cluster had acknowledged, to any node, when it was called.
func (l *Ledger) sync(ctx context.Context) error {
	if l.options.Cluster == nil || l.Damage() != nil {
		return nil
	}
	last, err := l.journal.Last(ctx)
	if err != nil || last <= l.worker.Checkpoint().Sequence {
		return err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return ErrClosed
	}
	if err := l.journal.Advance(ctx, last); err != nil {
		return err
	}
	if err := l.catchUp(ctx); err != nil {
		l.current.Store(false) // a query then tries again, and repairs the projections
	}
	return nil
}
