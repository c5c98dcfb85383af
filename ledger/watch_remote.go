package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/feed"
)

// follower remembers how far a subscriber has got, and tells its errors from those of a connection.
type follower struct {
	WatchOptions
	deliver func(*feed.Event) error
	failure error
}

// take moves on to a cursor, which is an event's unless e is nil.
func (f *follower) take(cursor feed.Cursor, e *feed.Event) error {
	if e != nil {
		f.failure = f.deliver(e)
	} else if f.Reached != nil {
		f.failure = f.Reached(cursor)
	}
	f.From = &cursor
	return f.failure
}

// Watch is [Ledger.Watch]. After a broken connection it resumes from its cursor,
// and gives up only if the server stays away for longer than [DialOptions.RetryFor].
func (c *Client) Watch(ctx context.Context, o WatchOptions, deliver func(*feed.Event) error) error {
	f := &follower{WatchOptions: o, deliver: deliver}
	for {
		attempt, cancel := context.WithCancel(ctx)
		var ended error
		x := exchange{path: wire.Path("watch"), params: wire.Watch(&f.Filter, &f.From, &f.NoFollow), accept: wire.EventStream}
		err := c.send(attempt, x, func(body io.Reader) error {
			ended = f.read(body, cancel)
			return nil
		})
		cancel()
		switch {
		case err != nil || f.failure != nil || ctx.Err() != nil:
			return cmp.Or(f.failure, err, context.Cause(ctx))
		case f.NoFollow && errors.Is(ended, io.EOF):
			return nil
		}
		sleep(ctx, 100*time.Millisecond)
	}
}

// read calls silent if the server misses its heartbeats, as behind a dead connection.
func (f *follower) read(body io.Reader, silent func()) error {
	const silence = 3 * wire.Heartbeat
	watchdog := time.AfterFunc(silence, silent)
	defer watchdog.Stop()
	return wire.ReadMessages(body, func(cursor feed.Cursor, data []byte) error {
		watchdog.Stop()
		defer watchdog.Reset(silence)
		var e *feed.Event
		if len(data) > 0 {
			e, f.failure = wire.Unmarshal[*feed.Event](data)
			if f.failure != nil {
				return f.failure
			}
		}
		return f.take(cursor, e)
	})
}

// WatchStore is [Ledger.Watch] for a store that others use too. It holds the store
// only to read from it, and never while it waits or delivers. While a server has
// the store, it subscribes there.
func WatchStore(ctx context.Context, dir string, o Options, w WatchOptions, deliver func(*feed.Event) error) error {
	f := &follower{WatchOptions: w, deliver: deliver}
	for {
		before := journal.HeadLine(dir)
		api, err := Connect(ctx, dir, o)
		if err != nil {
			return err
		}
		more := true
		if l, local := api.(*Ledger); local {
			more, err = f.visit(ctx, l)
		} else {
			err = errors.Join(f.subscribe(ctx, api), api.Close())
			if err == nil {
				return nil
			}
			if p, answered := errors.AsType[*Problem](err); f.failure == nil && (!answered || p.Code == wire.Unavailable) {
				err = ctx.Err() // the server has gone, and left us the store
			}
		}
		if err != nil || (w.NoFollow && !more) {
			return err
		}
		const poll = 50 * time.Millisecond
		sleep(ctx, poll) // so that others get the store, even if there is more to read
		for !more && ctx.Err() == nil && bytes.Equal(before, journal.HeadLine(dir)) {
			sleep(ctx, poll)
		}
	}
}

func (f *follower) subscribe(ctx context.Context, server Watcher) error {
	o := f.WatchOptions
	o.Reached = func(cursor feed.Cursor) error { return f.take(cursor, nil) }
	return server.Watch(ctx, o, func(e *feed.Event) error { return f.take(e.Cursor, e) })
}

// visit reads from a ledger for a moment, closes it, and then delivers.
func (f *follower) visit(ctx context.Context, l *Ledger) (more bool, err error) {
	const most = 2_000
	var found []*feed.Event
	var reached feed.Cursor
	o, enough, until := f.WatchOptions, errors.New("enough"), time.Now().Add(time.Second)
	o.NoFollow, o.Reached = true, func(cursor feed.Cursor) error {
		reached = cursor
		if len(found) >= most || time.Now().After(until) {
			return enough
		}
		return nil
	}
	err = l.Watch(ctx, o, func(e *feed.Event) error {
		found = append(found, e)
		return nil
	})
	more = errors.Is(err, enough)
	if more {
		err = nil
	}
	if err := errors.Join(err, l.Close()); err != nil {
		return false, err
	}
	for _, e := range found {
		if err := f.take(e.Cursor, e); err != nil {
			return false, err
		}
	}
	return more, f.take(reached, nil)
}
