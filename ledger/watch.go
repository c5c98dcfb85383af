package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/runs"
)

// Watcher delivers verdict events; see [Ledger.Watch].
type Watcher interface {
	Watch(ctx context.Context, o WatchOptions, deliver func(*feed.Event) error) error
}

// WatchOptions say which verdict events to deliver.
type WatchOptions struct {
	feed.Filter
	// From is the cursor to resume after. The zero cursor is the start, and nil the present.
	From *feed.Cursor
	// NoFollow ends at the present, and does not wait for more.
	NoFollow bool
	// Reached, unless nil, is told each cursor up to which all has been delivered, first the one to start from.
	Reached func(feed.Cursor) error
}

// Watch delivers verdict events in order, each once, until ctx ends or deliver
// fails. Nothing is held while deliver runs, so a slow subscriber delays only itself.
// Subscribers share events, so deliver must not change them.
func (l *Ledger) Watch(ctx context.Context, o WatchOptions, deliver func(*feed.Event) error) error {
	if err := o.Check(); err != nil {
		return invalid{err}
	}
	present, err := query(ctx, l, AsOf{}, func(v *projections.View) (feed.Cursor, error) { return feed.After(v.Position()), nil })
	if err != nil {
		return err
	}
	cursor := present
	if o.From != nil {
		cursor = *o.From
		if cursor.Compare(present) > 0 {
			return notFoundf("cursor %s is beyond the log, which ends at position %d: it is another ledger's", cursor, present.Position-1)
		}
	}
	for {
		if o.Reached != nil {
			if err := o.Reached(cursor); err != nil {
				return err
			}
		}
		if o.NoFollow && cursor.Compare(present) >= 0 {
			return nil
		}
		var found []*feed.Event
		if found, cursor, err = l.sharedEvents(ctx, cursor); err != nil {
			return err
		}
		for _, e := range found {
			if o.Covers(e) {
				if err := deliver(e); err != nil {
					return err
				}
			}
		}
	}
}

// lookup is the wait for what follows a cursor.
type lookup struct {
	done    chan struct{}
	events  []*feed.Event
	reached feed.Cursor
	failed  bool
}

// sharedEvents is [Ledger.nextEvents], done once for all who are at the same cursor.
func (l *Ledger) sharedEvents(ctx context.Context, after feed.Cursor) ([]*feed.Event, feed.Cursor, error) {
	for {
		stored, joined := l.lookups.LoadOrStore(after, &lookup{done: make(chan struct{}), failed: true})
		shared, _ := stored.(*lookup)
		if !joined {
			return l.lead(ctx, after, shared)
		}
		select {
		case <-shared.done:
		case <-ctx.Done():
			return nil, after, ctx.Err()
		}
		if !shared.failed { // otherwise look again: the error may be only that the first subscriber left
			return shared.events, shared.reached, nil
		}
	}
}

// lead does the lookup, for its own subscriber and for those that have joined it.
func (l *Ledger) lead(ctx context.Context, after feed.Cursor, shared *lookup) (_ []*feed.Event, _ feed.Cursor, err error) {
	defer close(shared.done)
	defer l.lookups.Delete(after)
	shared.events, shared.reached, err = l.nextEvents(ctx, after)
	shared.failed = err != nil
	return shared.events, shared.reached, err
}

// nextEvents waits until it can move a cursor on.
func (l *Ledger) nextEvents(ctx context.Context, after feed.Cursor) ([]*feed.Event, feed.Cursor, error) {
	const pageSize = 64 // which each subscriber that is catching up holds
	type page struct {
		events        []*feed.Event
		reached       feed.Cursor
		derived, head uint64
	}
	for {
		changed := l.worker.Changed()
		p, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) (page, error) {
			derived := feed.Progress(v)
			found, reached := feed.Read(v, after, pageSize)
			return page{found, reached, derived, v.Position()}, nil
		})
		switch {
		case err != nil || p.reached != after:
			return p.events, p.reached, err
		case p.derived < p.head:
			err = l.derive(ctx, p.derived)
		default:
			await(ctx, changed)
		}
		if err != nil {
			return nil, after, err
		}
	}
}

// derive moves the feed on from a position for a moment, unless someone else has.
func (l *Ledger) derive(ctx context.Context, from uint64) error {
	l.deriving.Lock()
	defer l.deriving.Unlock()
	var incurable error
	_, err := queryFolded(ctx, l, AsOf{}, func(v *projections.View) (none, error) {
		if feed.Progress(v) != from {
			return none{}, nil
		}
		err := l.advanceFeed(ctx, l.worker, math.MaxUint64)
		switch {
		case errors.Is(err, projections.ErrDamaged) && l.rebuiltToDerive:
			incurable, err = fmt.Errorf("verdicts cannot be derived, even after a rebuild: %w", err), nil // or rebuilds would never end
		case errors.Is(err, projections.ErrDamaged):
			l.rebuiltToDerive = true
		case feed.Progress(v) >= v.Position():
			l.rebuiltToDerive = false
		}
		return none{}, err
	})
	return cmp.Or(incurable, err)
}

func (l *Ledger) advanceFeed(ctx context.Context, w *projections.Worker, upTo uint64) error {
	outbox, until := w.Outbox(), time.Now().Add(10*time.Millisecond)
	err := feed.Advance(ctx, outbox, upTo, func(v *projections.View, run *runs.Run, emit func(*events.Document) error) error {
		return l.documents(ctx, v, run)(emit)
	}, func() bool { return time.Now().Before(until) })
	return cmp.Or(outbox.Close(err == nil), err)
}

// KeepFeedReady derives verdict events whenever writes pause, until ctx ends, so
// that a new subscriber need not wait for those of the past. A server runs it.
func (l *Ledger) KeepFeedReady(ctx context.Context) error {
	const pause = 250 * time.Millisecond
	for {
		changed := l.worker.Changed()
		behind, derived, err := l.feedLag(ctx)
		if err == nil && behind > 0 {
			err = l.derive(ctx, derived)
		}
		if err != nil {
			return fmt.Errorf("derive verdict events: %w", err)
		}
		if behind == 0 {
			await(ctx, changed)
		}
		for isClosed(changed) && ctx.Err() == nil {
			changed = l.worker.Changed()
			sleep(ctx, pause)
		}
	}
}

// FeedLag returns how many of the log's events have not had their verdict events derived.
func (l *Ledger) FeedLag(ctx context.Context) (uint64, error) {
	behind, _, err := l.feedLag(ctx)
	return behind, err
}

func (l *Ledger) feedLag(ctx context.Context) (behind, derived uint64, err error) {
	behind, err = queryFolded(ctx, l, AsOf{}, func(v *projections.View) (uint64, error) {
		derived = min(feed.Progress(v), v.Position())
		return v.Position() - derived, nil
	})
	return behind, derived, err
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// sleep returns after a time, or when ctx ends.
func sleep(ctx context.Context, d time.Duration) { await(ctx, time.After(d)) }

// await returns when a channel yields or is closed, or when ctx ends.
func await[T any](ctx context.Context, c <-chan T) {
	select {
	case <-c:
	case <-ctx.Done():
	}
}
