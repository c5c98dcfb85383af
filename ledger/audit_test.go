package ledger_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// slipIn chains a batch to the log without admission.
func slipIn(s *Store, t *testing.T, leaves ...[]byte) {
	s.MustClose()
	j, err := journal.Open(t.Context(), s.Dir, nil, func(string) {})
	require.NoError(t, err)
	var pack journal.Pack
	for _, leaf := range leaves {
		pack.Add(leaf)
	}
	pack.EndBatch(events.Digest{})
	_, err = j.Append(t.Context(), &pack, s.Now().UnixNano())
	require.NoError(t, err)
	require.NoError(t, j.Close())
	s.Open()
}

func leafOf(t *testing.T, body events.Body) []byte {
	r := events.Record{Event: events.Event{ID: "x", Project: Project, Time: Minute(0), Body: body}}
	require.NoError(t, new(events.Encoder).Encode(&r))
	return r.Leaf
}

func TestVerifyReadsEveryEvent(t *testing.T) {
	for cause, leaf := range map[string][]byte{
		"do not match the tally": leafOf(t, &events.RunSealed{Run: "m1", Tally: events.Tally{Events: 5}}),
		"reason":                 leafOf(t, &events.RunRetracted{Run: "m1"}),
		"not an event":           []byte("noise"),
	} {
		s := filled(t)
		slipIn(s, t, leaf)
		v, err := s.Verify(t.Context(), ledger.VerifyOptions{})
		require.NoError(t, err)
		require.NotNil(t, v.Damage, cause)
		assert.Contains(t, v.Damage.Cause, cause)
		assert.Equal(t, []uint64{31, 32}, []uint64{v.Events, v.Damage.Position})
		_, err = s.Try(Retract("m2"))
		assert.ErrorAs(t, err, new(*ledger.Damage))
	}
}

func TestANewerEventIsRefusedByNameAndIsNoDamage(t *testing.T) {
	s := filled(t)
	slipIn(s, t, bytes.Replace(leafOf(t, Retract("m1")), []byte("run.retracted"), []byte("run.revisited"), 1))
	_, err := s.Runs(t.Context(), s.Scope, ledger.RunFilter{})
	assert.ErrorContains(t, err, `position 32: event "run.revisited"`)
	_, err = s.Try(Retract("m2"))
	assert.ErrorIs(t, err, events.ErrNewer)
	assert.Nil(t, s.Damage())
}

func TestVerifyFindsARowThatTheLogDoesNotExplain(t *testing.T) {
	s := filled(t)
	require.NoError(t, s.SetRow([]byte("stray"), nil))

	v, err := s.Verify(t.Context(), ledger.VerifyOptions{Projections: true})
	require.NoError(t, err)
	assert.False(t, v.OK)
	assert.Equal(t, `row "stray" should not exist`, v.Mismatch)
	s.MustRebuild()
	s.MustVerify()
}
