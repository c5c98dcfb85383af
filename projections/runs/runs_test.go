package runs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestFindingRuns(t *testing.T) {
	s := NewStore(t)
	_, err := s.Run(t.Context(), s.Scope, events.LastRun)
	assert.ErrorIs(t, err, ledger.ErrNotFound)
	s.Add(SortSpec, Declare("quick"), Judged{Key: "ab", Minute: 9}, Judged{Key: "abc1", Machine: "m2"},
		Measured{Key: "abd", Suite: "big%20suite"}.With(Timed("a", 1)))
	s.In(t, "demo2").Add(Measured{Key: "zz"}.With(Timed("a", 1)))

	for ref, want := range map[string]string{"ab": "ab", "abc": "abc1", events.LastRun: "abd"} {
		assert.Equal(t, want, s.MustRun(ref).Key)
	}
	for ref, want := range map[string]string{"a": "starts the run keys ab, abc1, abd", "zz": "no run", "": "no run", "ab\x00": "no run"} {
		_, err := s.Run(t.Context(), s.Scope, ref)
		assert.ErrorContains(t, err, want)
	}
	for filter, want := range map[ledger.RunFilter][]string{
		{Limit: 2}:                               {"abd", "abc1"},
		{Spec: "sort"}:                           {"abc1", "ab"},
		{Implementation: "quick", Machine: "m1"}: {"ab"},
		{Suite: "big suite"}:                     {"abd"},
	} {
		assert.Equal(t, want, Each(Answer(s, s.Runs, filter), func(r ledger.RunSummary) string { return r.Key }), filter)
	}
	names, err := s.Projects(t.Context(), ledger.AsOf{})
	require.NoError(t, err)
	assert.Equal(t, []string{"demo", "demo2"}, names)
}
