package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/feed"
)

var watch = handler{
	gives: []content{{media: wire.EventStream}},
	bind: func(c *call) (wire.Params, func() error) {
		var o ledger.WatchOptions
		return wire.Watch(&o.Filter, &o.From, &o.NoFollow), func() (err error) {
			if o.Project, err = c.confine(o.Project); err != nil {
				return err
			}
			if last := c.request.Header.Get("Last-Event-ID"); last != "" {
				if o.From, err = feed.ParseCursor(last); err != nil {
					return wire.Problemf(wire.Invalid, "Last-Event-ID: %v", err)
				}
			}
			if !c.tryTake(c.limits.subscribers, 1) {
				return wire.Problemf(wire.Busy, "the caller has its share of the server's %d subscribers", maxSubscribers)
			}
			return (&subscriber{call: c}).run(o)
		}
	},
}

// subscriber writes server-sent events.
type subscriber struct {
	*call
	mu sync.Mutex
	// reached is how far the feed has been searched, and told how far the client knows of.
	reached, told feed.Cursor
}

func (s *subscriber) run(o ledger.WatchOptions) error {
	ctx, cancel := context.WithCancel(s.ctx)
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel()
	// A write to a client that does not read would otherwise outlast a shutdown.
	defer context.AfterFunc(s.ctx, func() { _ = s.control.SetWriteDeadline(time.Now()) })() // on a dead connection, it has failed by itself
	o.NoFollow = o.NoFollow || s.request.Method == http.MethodHead
	o.Reached = func(cursor feed.Cursor) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reached = cursor
		if s.sent != "" {
			return nil
		}
		s.out.Header().Set("X-Accel-Buffering", "no") // for nginx
		s.begin(http.StatusOK, wire.EventStream)
		beating.Go(func() { s.beat(ctx) })
		return s.write(nil)
	}
	err := s.ledger.Watch(ctx, o, func(e *feed.Event) error {
		text, err := wire.Marshal(e)
		if err != nil {
			return err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reached = e.Cursor
		return s.write(text)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.told != s.reached {
		return s.write(nil)
	}
	return err
}

func (s *subscriber) beat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wire.Heartbeat):
		}
		s.mu.Lock()
		_ = s.write(nil) // a dead connection ends the request's context
		s.mu.Unlock()
	}
}

// write needs the lock.
func (s *subscriber) write(data []byte) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.told = s.reached
	if _, err := s.out.Write(wire.AppendMessage(nil, s.reached, data)); err != nil {
		return err
	}
	return s.control.Flush()
}
