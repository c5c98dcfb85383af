package ledger_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestWaitingAppendsShareAnEntryWithoutTheRefusedOne(t *testing.T) {
	const requests, refused = 8, 3
	s := NewStore(t)
	release := s.HoldWrites()
	receipts, errs := make([]ledger.Receipt, requests), make([]error, requests)
	var appending sync.WaitGroup
	for i := range requests {
		items := []any{Measured{Key: fmt.Sprint("r", i)}.With(Timed(fmt.Sprint("w", i), 1))}
		if i == refused {
			items = append(items, Retract("nothing"))
		}
		appending.Go(func() { receipts[i], errs[i] = s.Try(items...) })
		s.AwaitQueued(i + 1)
	}
	release()
	appending.Wait()

	require.ErrorIs(t, errs[refused], ledger.ErrRefused)
	for i, receipt := range receipts {
		if i != refused {
			require.NoError(t, errs[i])
			assert.Equal(t, 4, receipt.Events)
			assert.Equal(t, []string{s.At(receipt.Position).MustRun(events.LastRun).Key}, receipt.Runs)
			assert.Len(t, s.At(receipt.Position).Records(), int(receipt.Position))
		}
	}
	assert.Len(t, s.MustHistory(), requests-1)
	assert.EqualValues(t, 1, s.MustVerify().Entries)
}

func TestQueriesSeeWholeBatchesDuringAppendsAndRebuilds(t *testing.T) {
	const writers, rounds = 3, 12
	s, ctx := NewStore(t), t.Context()
	var writing, reading sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := range rounds {
				key := fmt.Sprint("r", w, "-", i)
				_, err := s.Try(Measured{Key: key, Order: i + 1}.With(Timed("a", 1), Timed("b", 2)))
				assert.NoError(t, err)
				_, err = s.Run(ctx, s.Scope, key)
				assert.NoError(t, err, "a read sees the write before it")
				if w == 0 && i%3 == 0 {
					_, err = s.Rebuild(ctx)
					assert.NoError(t, err)
				}
			}
		})
	}
	busy, stop := context.WithCancel(ctx)
	for _, read := range []func(){
		func() {
			found, err := s.History(ctx, s.Scope, ledger.SeriesFilter{})
			if assert.NoError(t, err) && len(found) > 0 && assert.Len(t, found, 2) {
				assert.Len(t, found[1].Points, len(found[0].Points))
			}
		},
		func() {
			count := 0
			assert.NoError(t, s.Log(ctx, ledger.LogFilter{After: 1}, func(*events.Record) error { count++; return nil }))
			assert.Zero(t, count%5)
		},
		func() {
			v, err := s.Verify(ctx, ledger.VerifyOptions{})
			assert.NoError(t, err)
			assert.True(t, v.OK)
		},
	} {
		reading.Go(func() {
			for busy.Err() == nil {
				read()
			}
		})
	}
	writing.Wait()
	stop()
	reading.Wait()
	assert.Len(t, s.MustRuns(), writers*rounds)
	s.MustVerify()
}

func TestASecondOpenWaitsItsTurn(t *testing.T) {
	s := filled(t)
	options := s.Options()
	impatient, giveUp := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_, err := ledger.Open(impatient, s.Dir, ledger.Options{Notify: func(string) { giveUp() }})
		assert.ErrorIs(t, err, context.Canceled)
	})
	options.Notify = func(message string) {
		assert.Contains(t, message, "waiting for another process")
		waiting.Wait()
		s.Add(Retract("m1"))
		s.MustClose()
	}
	second, err := ledger.Open(t.Context(), s.Dir, options)
	require.NoError(t, err)
	s.Ledger = second
	assert.NotNil(t, s.MustRun("m1").Retraction)
}
