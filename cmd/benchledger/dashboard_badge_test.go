package main

import (
	"context"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/projections/feed"
)

// stalled is a ledger whose subscribers get nothing until the test ends.
type stalled struct {
	*ledger.Ledger
	t *testing.T
}

func (s stalled) Watch(context.Context, ledger.WatchOptions, func(*feed.Event) error) error {
	<-s.t.Context().Done()
	return s.t.Context().Err()
}

func TestBadgesSayWhatIsKnownWhileVerdictsAreBehind(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	shows := func(want string, query url.Values, behind bool) {
		t.Helper()
		l, err := ledger.Open(t.Context(), filepath.Join(s.dir, ".git", "benchledger"), ledger.Options{})
		require.NoError(t, err)
		defer func() { require.NoError(t, l.Close()) }()
		page, err := dashboard.New(stalled{l, t}).Page(t.Context(), server.Visit{Name: "badge.svg", Project: "shop", Query: query})
		require.NoError(t, err)
		assert.Contains(t, string(page.Body), ">"+want+"<")
		lag, err := l.FeedLag(t.Context())
		require.NoError(t, err)
		assert.Equal(t, behind, lag > 0, "the badge must not have waited for the verdicts")
	}
	judge := func() { s.askUnchecked("watch", "--project", "shop", "--from", "start", "--no-follow") }

	shows("judging", nil, true)
	shows("=1+1", url.Values{"name": {"=1+1"}}, true)
	judge()
	shows("1", nil, false)
	s.record(10, 10)
	shows("1, judging", nil, true)
	judge()
	shows("none", nil, false)
	s.record(10, 20)
	shows("judging", nil, true)
}
