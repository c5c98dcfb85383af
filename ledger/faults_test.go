package ledger_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
)

func TestAClockThatJumpsBack(t *testing.T) {
	s := filled(t)
	before := s.records()[30].Time
	s.clock.Add(-int64(48 * time.Hour))
	s.add(retract("m1"))
	s.add(retract("m2"))
	assert.Equal(t, before, s.records()[32].Time)
	assert.Equal(t, 1, strings.Count(s.notices.text, "the clock is 4"), s.notices.text)
	assert.NotNil(t, s.asOf(ledger.AtTime(before.Std())).run("m2").Retraction)

	s.clock.Add(int64(49 * time.Hour))
	s.add(retract("m3"))
	assert.Positive(t, s.records()[33].Time.Compare(before))
	s.verify()
}

func TestALockThatIsNotReleased(t *testing.T) {
	s := filled(t)
	impatient := s.options()
	impatient.LockTimeout = 20 * time.Millisecond
	for range 2 {
		_, err := ledger.Open(t.Context(), s.dir, impatient)
		require.ErrorContains(t, err, "another process has held it for 20ms")
		remove(t, s.path("lock")) // which must let nobody in
	}
	s.close()
	write(t, s.path("lock"), []byte("left by a process that was killed"))
	s.resumes(t, 31)
}

func TestARevokedTokenStaysRevoked(t *testing.T) {
	s := newStore(t)
	token, err := s.CreateToken(t.Context(), ledger.Grant{Name: "ci", Role: ledger.RoleWrite})
	require.NoError(t, err)
	paths := files(t, s.path("tokens"), "*")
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
