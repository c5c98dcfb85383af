package ledger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestARefusedRequestStoresNoneOfItsBatches(t *testing.T) {
	s := filled(t)
	before := s.Everything()
	sound := Measured{Key: "m6", Order: 6, Machine: "m9"}.With(Timed("new", 1))
	good, err := s.Batch(sound, Retract("m1"))
	require.NoError(t, err)
	bad, err := s.Batch(events.Event{Body: Retract("m7"), Origin: events.Origin{File: "fix.jsonl", Line: 3}})
	require.NoError(t, err)

	receipt, err := s.Append(t.Context(), good, bad)
	assert.ErrorIs(t, err, ledger.ErrRefused)
	assert.ErrorContains(t, err, "fix.jsonl:3: run.retracted refused")
	assert.Zero(t, receipt)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Append(cancelled, good)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, s.Everything())

	s.Add(sound)
	s.MustVerify()
}

// noise returns values that do not compress.
func noise(seed uint64, n int) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range values {
		values[i] = random.Float64()
	}
	return values
}

// bulky returns a run whose results take about 8 bytes for each sample.
func bulky(key string, results, samples int) Measured {
	m := Measured{Key: key, Order: 1}
	for i := range results {
		m.Results = append(m.Results, Timed(fmt.Sprint("w", i), noise(uint64(i), samples)...))
	}
	return m
}

func TestBatchesLargerThanAMessage(t *testing.T) {
	for name, run := range map[string]Measured{"many events": bulky("big", 5000, 60), "one event": bulky("big", 1, 400_000)} {
		t.Run(name, func(t *testing.T) {
			s := NewStore(t)
			s.Add(Measured{Key: "before"}.With(Timed("a", 1)), run, Measured{Key: "after"}.With(Timed("a", 2)))
			s.Reopen()
			assert.Greater(t, s.MustVerify().Entries, uint64(4))
			got := s.MustResults("big")
			require.Len(t, got, len(run.Results))
			for i, d := range got {
				require.Equal(t, run.Results[i].Measurement, d.Measurement)
			}
			assert.Equal(t, []float64{2}, s.MustResults("after")[0].Measurement.Observations.Values)
			assert.Empty(t, s.At(s.MustRun("after").Position).MustRuns())
			assert.Zero(t, s.Add(run).Events)
		})
	}
}

func TestTimeOfAppendingNeverGoesBack(t *testing.T) {
	s := NewStore(t)
	s.Add(SortSpec, Declare("quick", 1))
	appended := s.Now()
	s.Reopen()
	s.Clock.Add(-int64(24 * time.Hour))
	s.Add(Declare("quick", 2))

	assert.Equal(t, events.At(appended), s.Records()[2].Time)
	assert.Equal(t, Declare("quick", 2).Coverage, s.MustCoverage()[0].Claim)
	assert.Empty(t, s.AsOf(ledger.AtTime(appended.Add(-1))).MustLog())
	assert.Len(t, s.AsOf(ledger.AtTime(appended)).Records(), 3)
	s.MustVerify()
}
