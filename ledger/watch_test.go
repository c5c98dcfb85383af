package ledger_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestWatchFollowsAndASlowSubscriberHoldsNobodyUp(t *testing.T) {
	s := NewStore(t)
	s.Eventful(0, 1)
	ctx, cancel := context.WithCancel(t.Context())
	stuck, ended := make(chan struct{}), make(chan error, 2)
	go func() {
		ended <- s.Watch(ctx, ledger.WatchOptions{From: &feed.Cursor{}}, func(*feed.Event) error {
			close(stuck)
			<-ctx.Done()
			return ctx.Err()
		})
	}()
	<-stuck
	started, got := make(chan feed.Cursor, 100), make(chan string, 100)
	go func() {
		o := ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{feed.RunJudged}}, Reached: func(c feed.Cursor) error {
			started <- c
			return nil
		}}
		ended <- s.Watch(ctx, o, func(e *feed.Event) error {
			got <- e.Run
			return nil
		})
	}()
	<-started
	s.Eventful(1, 2)
	assert.Equal(t, "j1", <-got, "it starts at the present")
	_, err := s.Rebuild(Background)
	require.NoError(t, err)
	s.Eventful(2, 3)
	assert.Equal(t, "j2", <-got)
	require.NoError(t, s.Close())
	require.ErrorIs(t, <-ended, ledger.ErrClosed)
	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)
}

func TestWatchRefusesWhatItCannotMean(t *testing.T) {
	s := NewStore(t)
	never := func(*feed.Event) error { return errors.New("delivered") }
	require.ErrorIs(t, s.Watch(Background, ledger.WatchOptions{From: &feed.Cursor{Position: 7, Index: 1}}, never), ledger.ErrNotFound)
	assert.ErrorContains(t, s.Watch(Background, ledger.WatchOptions{Filter: feed.Filter{Types: []feed.Type{"run.judge"}}}, never), "is not a type")
}
