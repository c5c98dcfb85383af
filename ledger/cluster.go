package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Cluster names an ordinary NATS cluster that keeps a ledger's log. Any number of
// ledgers, each with a folder of its own for projections, may append to it at once.
// Its fields are:
//
//	URL      string        // some of the cluster's servers, separated by commas
//	Name     string        // tells apart the ledgers of one NATS account; may be empty
//	Replicas int           // how many servers keep a new log; the default is 3
//	Options  []nats.Option // credentials and TLS settings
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
		return l.closedOr(err)
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return ErrClosed
	}
	if err := l.journal.Advance(ctx, last); err != nil && l.Damage() == nil {
		return err
	}
	if err := l.catchUp(ctx); err != nil {
		l.current.Store(false) // a query then tries again, and repairs the projections
	}
	return nil
}

// writeInTurn is [Ledger.tryWrite] among other nodes. Each try is admitted against
// all that they have written, and a node that loses asks them to wait.
func (l *Ledger) writeInTurn(ctx context.Context, group []*request) (culprit int, err error) {
	if l.options.Cluster == nil || l.closed || l.Damage() != nil {
		return l.tryWrite(ctx, group)
	}
	const mostTries, lookEvery = 200, 20
	turn := l.journal.Turn()
	defer turn.Release()
	for try := 1; try <= mostTries; try++ {
		turn.Wait(ctx)
		if err := l.journal.Refresh(ctx); err != nil {
			return -1, err
		}
		culprit, err = l.tryWrite(ctx, group)
		if !errors.Is(err, journal.ErrMoved) {
			return culprit, err
		}
		if try%lookEvery == 0 {
			if last, err := l.journal.Last(ctx); err == nil && last < l.journal.Head().Sequence {
				return -1, fmt.Errorf("%w: its leader has %d of the log's %d entries; stop that NATS server, so that a sound replica leads",
					ErrUnavailable, last, l.journal.Head().Sequence)
			}
		}
		turn.Claim()
		sleep(ctx, time.Duration(try-1)*time.Millisecond)
	}
	return -1, fmt.Errorf("%w: other writes came first %d times", ErrUnavailable, mostTries)
}
