package ledgertest

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

// Serve serves a store on loopback until stop is called or the test ends.
func (s *Store) Serve(o server.Options) (address string, stop func()) {
	o.Address, o.Logger = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	listening, err := server.Listen(Background, s.Ledger, o)
	require.NoError(s.T, err)
	ctx, cancel := context.WithCancel(Background)
	ended := make(chan error, 1)
	go func() { ended <- listening.Serve(ctx); close(ended) }()
	stop = func() { cancel(); require.NoError(s.T, <-ended) }
	s.T.Cleanup(stop)
	return listening.URL(), stop
}

func Dial(t Tester, address string, o ledger.DialOptions) *ledger.Client {
	c, err := ledger.Dial(Background, address, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func (s *Store) MustBatch(items ...any) *events.Batch {
	b, err := s.Batch(items...)
	require.NoError(s.T, err)
	return b
}

// Team is a served store, and a client for each of some tokens.
func Team(t *testing.T, s *Store, grants ...ledger.Grant) (clients []*ledger.Client) {
	address, _ := s.Serve(server.Options{})
	for _, g := range grants {
		made, err := s.CreateToken(Background, g)
		require.NoError(t, err)
		clients = append(clients, Dial(t, address, ledger.DialOptions{Token: made.Secret, Author: "forged"}))
	}
	return clients
}

func Writer(name string) ledger.Grant { return ledger.Grant{Name: name, Role: ledger.RoleWrite} }
