package ledger_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestAClockThatJumpsBack(t *testing.T) {
	s := filled(t)
	before := s.Records()[30].Time
	s.Clock.Add(-int64(48 * time.Hour))
	s.Add(Retract("m1"))
	s.Add(Retract("m2"))
	assert.Equal(t, before, s.Records()[32].Time)
	assert.Equal(t, 1, strings.Count(s.Notices.Text, "the clock is 4"), s.Notices.Text)
	assert.NotNil(t, s.AsOf(ledger.AtTime(before.Std())).MustRun("m2").Retraction)

	s.Clock.Add(int64(49 * time.Hour))
	s.Add(Retract("m3"))
	assert.Positive(t, s.Records()[33].Time.Compare(before))
	s.MustVerify()
}

func TestAFaultThatNoRebuildCuresEndsInAnError(t *testing.T) {
	defer ledger.SpoilATable("regressions/touch")()
	s := filled(t)
	_, err := s.OpenRegressions(t.Context(), s.Scope)
	require.ErrorContains(t, err, "verdicts cannot be derived, even after a rebuild")
	assert.Len(t, s.MustRuns(), 6, "other questions are still answered")
}

func TestLagCountsEntriesThatAwaitTheirVerdicts(t *testing.T) {
	s := filled(t)
	lag := func() uint64 {
		entries, err := s.Lag(t.Context())
		require.NoError(t, err)
		return entries
	}
	assert.EqualValues(t, 6, lag())
	s.Feed(feed.Cursor{}, feed.Filter{})
	assert.Zero(t, lag())
	s.Add(Retract("m1"))
	assert.EqualValues(t, 1, lag())
}

func TestALockThatIsNotReleased(t *testing.T) {
	s := filled(t)
	impatient := s.Options()
	impatient.LockTimeout = 20 * time.Millisecond
	for range 2 {
		_, err := ledger.Open(t.Context(), s.Dir, impatient)
		require.ErrorContains(t, err, "another process has held it for 20ms")
		remove(t, s.Path("lock")) // which must let nobody in
	}
	s.MustClose()
	write(t, s.Path("lock"), []byte("left by a process that was killed"))
	resumes(s, t, 31)
}

func TestARevokedTokenStaysRevoked(t *testing.T) {
	s := NewStore(t)
	token, err := s.CreateToken(t.Context(), ledger.Grant{Name: "ci", Role: ledger.RoleWrite})
	require.NoError(t, err)
	paths := files(t, s.Path("tokens"), "*")
	require.Len(t, paths, 2)
	live := read(t, paths[0])
	_, err = s.RevokeToken(t.Context(), token.ID)
	require.NoError(t, err)
	revoked := read(t, paths[0])
	for _, path := range paths {
		for _, harm := range []func(){func() { write(t, path, live) }, func() { flip(t, path, 9) }, func() { remove(t, path) }} {
			harm()
			_, err = s.Authenticate(t.Context(), token.Secret)
			assert.ErrorIs(t, err, ledger.ErrUnauthorized)
			write(t, path, revoked)
		}
	}
	flip(t, paths[0], 9)
	flip(t, paths[1], 9)
	_, err = s.Tokens(t.Context())
	assert.ErrorContains(t, err, "is damaged")
}
