package ledger

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/relay"
	"github.com/benchledger/benchledger/projections/feed"
)

// PublishVerdicts copies verdict events to a stream beside the log in its [Cluster],
// until ctx ends. Any number of nodes may do so at once.
func (l *Ledger) PublishVerdicts(ctx context.Context) error {
	if l.options.Cluster == nil {
		return errors.New("the ledger is not in a cluster; ListenNATS serves its verdicts")
	}
	js, replicas := l.journal.JetStream()
	name, subjects := journal.Names(l.options.Cluster.Name)
	l.relay(ctx, relay.NewStream(js, name, subjects, replicas))
	return nil
}

func (l *Ledger) relay(ctx context.Context, stream *relay.Stream) {
	defer l.failingRelays.Delete(stream)
	for said := ""; ctx.Err() == nil; sleep(ctx, time.Second) {
		err := stream.Publish(ctx, func(from feed.Cursor, deliver func(*feed.Event) error) error {
			return l.Watch(ctx, WatchOptions{From: &from, Reached: func(at feed.Cursor) error {
				if at != from { // being told where to start shows nothing yet
					l.failingRelays.Delete(stream)
				}
				return nil
			}}, deliver)
		})
		if errors.Is(err, ErrClosed) {
			return
		}
		if ctx.Err() != nil || errors.Is(err, relay.ErrOvertaken) {
			continue
		}
		l.failingRelays.Store(stream, true)
		if err.Error() != said {
			said = err.Error()
			l.options.Notify("cannot publish verdict events to NATS, and will keep trying: " + said)
		}
	}
}

// PublishingFails reports whether verdict events are not reaching a NATS stream that should have them.
func (l *Ledger) PublishingFails() bool {
	for range l.failingRelays.Range {
		return true
	}
	return false
}

// NATSOptions configure [Ledger.ListenNATS].
type NATSOptions struct {
	// Address is a host and a port. Port 0 takes any that is free.
	Address string
	TLS     *tls.Config
	// Admit says whether a client with a token, which may be empty, can read every
	// project's verdicts. It is asked again each second.
	Admit func(token string) bool
}

// NATSListener is a NATS server on which clients can read verdict events, and nothing else.
type NATSListener struct {
	listener *relay.Listener
	cancel   func()
	working  sync.WaitGroup
}

// ListenNATS serves verdict events as a JetStream stream. Close it before the ledger.
func (l *Ledger) ListenNATS(ctx context.Context, o NATSOptions) (*NATSListener, error) {
	if o.Admit == nil {
		return nil, errors.New("NATSOptions.Admit must say who may read")
	}
	name, subjects := journal.Names("")
	listener, err := relay.Listen(ctx, o.Address, filepath.Join(l.folder.Path, "verdicts"), name, subjects, o.TLS, o.Admit)
	if err != nil {
		return nil, err
	}
	n := &NATSListener{listener: listener}
	ctx, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	n.working.Go(func() { l.relay(ctx, listener.Stream) })
	n.working.Go(func() { listener.DisconnectRevoked(ctx) })
	return n, nil
}

// Addr returns where it listens.
func (n *NATSListener) Addr() net.Addr { return n.listener.Addr() }

// Close disconnects the clients and stops.
func (n *NATSListener) Close() {
	n.cancel()
	n.working.Wait()
	n.listener.Close()
}
