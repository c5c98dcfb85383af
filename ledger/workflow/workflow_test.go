package workflow_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

const output = "BenchmarkScan 9 100 ns/op\nBenchmarkScan 9 101 ns/op\nBenchmarkScan 9 99 ns/op\n"

var demo = ledger.Scope{Project: "demo"}

// withOneRun returns a ledger that has the run v1.
func withOneRun(t *testing.T) *ledger.Ledger {
	l, err := ledger.Open(t.Context(), t.TempDir(), ledger.Options{Create: true, Author: "ada"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	_, err = workflow.Record(t.Context(), l, read(t.Context(), "v1", 1, output), comparator.Options{})
	require.NoError(t, err)
	return l
}

func TestALoggedDecisionIsBounded(t *testing.T) {
	l, r := withOneRun(t), read(t.Context(), "v2", 2, output)
	for i := range events.MaxReasons + 7 {
		r.Faults = append(r.Faults, fmt.Errorf("%d: %s", i, strings.Repeat("é", 5000)))
	}
	dry, err := workflow.Check(t.Context(), l, r, comparator.Options{})
	require.NoError(t, err)
	checked, err := workflow.RecordAndCheck(t.Context(), l, r, comparator.Options{})
	require.NoError(t, err)
	assert.Equal(t, dry.Ruling, checked.Ruling)

	run, err := l.Run(t.Context(), demo, "v2")
	require.NoError(t, err)
	assert.Len(t, run.Checks[0].Reasons, events.MaxReasons)
	assert.Equal(t, uint64(7), run.Checks[0].MoreReasons)
	assert.Len(t, []rune(run.Checks[0].Reasons[0].Message), 500)
}

func TestADecisionThatComesBackIsLoggedAgainAndMergedOnce(t *testing.T) {
	l, r := withOneRun(t), read(t.Context(), "v2", 2, output)
	r.Faults = []error{errors.New("it crashed")}
	for _, preset := range []policy.Preset{policy.Default, policy.Permissive, policy.Permissive, policy.Default} {
		_, err := workflow.RecordAndCheck(t.Context(), l, r, comparator.Options{Policy: &policy.Policy{Preset: preset}})
		require.NoError(t, err)
	}
	var lines []byte
	require.NoError(t, l.Log(t.Context(), ledger.LogFilter{}, func(r *events.Record) (err error) {
		lines, err = events.AppendJSON(lines, r)
		return err
	}))
	other := withOneRun(t)
	for _, into := range []*ledger.Ledger{l, other, other} {
		batches, err := events.ReadJSON(bytes.NewReader(lines), "log", "")
		require.NoError(t, err)
		_, err = into.Append(t.Context(), batches...)
		require.NoError(t, err)
		run, err := into.Run(t.Context(), demo, "v2")
		require.NoError(t, err)
		var decisions []events.Decision
		for _, c := range run.Checks {
			decisions = append(decisions, c.Decision)
		}
		assert.Equal(t, []events.Decision{events.Reject, events.Pass, events.Reject}, decisions)
		assert.Equal(t, 1, run.FaultCount)
	}
}

func TestABaselinesNameGoesBeforeARuns(t *testing.T) {
	l := withOneRun(t)
	pin, err := workflow.SaveBaseline(t.Context(), l, "demo", "v2", "", "")
	require.NoError(t, err)
	_, err = pin.Apply(t.Context(), l)
	require.NoError(t, err)
	_, err = workflow.Record(t.Context(), l, read(t.Context(), "v2", 2, output), comparator.Options{})
	require.NoError(t, err)
	for name, want := range map[string]string{"v2": "v1", "last": "v2", "v1": "v1"} {
		side, err := workflow.FindSide(t.Context(), l, demo, name)
		require.NoError(t, err)
		assert.Equal(t, want, side.Key, name)
		assert.Equal(t, name == "v2", side.Pin != nil, name)
	}

	_, err = workflow.Decide(t.Context(), l, "demo", "v1", comparator.Options{})
	require.NoError(t, err)
	receipt, err := pin.Apply(t.Context(), l)
	require.NoError(t, err)
	assert.Zero(t, receipt.Events, "a decision does not change what is pinned")
}

func TestAPatternThatPicksNothingCorrectsNothing(t *testing.T) {
	_, err := workflow.Retract(t.Context(), withOneRun(t), workflow.Target{Project: "demo", Run: "last", Pick: series.Selector{Pattern: "Other"}}, "r")
	assert.ErrorIs(t, err, ledger.ErrNotFound)
	assert.EqualError(t, err, "no series of run v1 matches")
}
