package ledger_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/server"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func connect(t *testing.T, dir string, o ledger.Options) ledger.API {
	l, err := ledger.Connect(Background, dir, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	return l
}

func TestConnectNoticesAServerWhileWaiting(t *testing.T) {
	s := filled(t)
	_, err := s.CreateToken(Background, ledger.Grant{Name: "other", Role: ledger.RoleRead})
	require.NoError(t, err)
	var address string
	// The store is served only once Connect says that it waits.
	l := connect(t, s.Dir, ledger.Options{Author: "Zoë Q", Notify: func(string) {
		address, _ = s.Serve(server.Options{Store: s.Dir, RequireTokens: true, MaxBody: 1})
	}})
	assert.Equal(t, address, l.(*ledger.Client).URL())
	_, err = l.Append(Background, s.MustBatch(Retract("m1")))
	require.NoError(t, err, "the owner needs no token, and has no limit of size")
	made, err := l.Corrections(Background, s.Scope)
	require.NoError(t, err)
	assert.Equal(t, "Zoë Q", made[0].Author)

	if info, err := os.Stat(s.Path("server")); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
	_, err = ledger.Dial(Background, address, ledger.DialOptions{Token: folder.ReadServerInfo(s.Dir).Secret})
	assert.ErrorIs(t, err, ledger.ErrUnauthorized, "the secret is for the local port alone")
}

func TestConnectTrustsOnlyTheStoresOwnServer(t *testing.T) {
	served, idle := filled(t), NewStore(t)
	_, stop := served.Serve(server.Options{Store: served.Dir})
	info := *folder.ReadServerInfo(served.Dir)
	idle.MustClose()
	opensItself := func(why string) {
		l := connect(t, idle.Dir, ledger.Options{})
		assert.IsType(t, &ledger.Ledger{}, l, why)
		assert.NoFileExists(t, idle.Path("server"), why)
		require.NoError(t, l.Close())
	}

	text, err := os.ReadFile(served.Path("server"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(idle.Path("server"), text, 0o600))
	opensItself("a copy of a store is another store")

	stop()
	assert.NoFileExists(t, served.Path("server"))
	require.NoError(t, info.Write(idle.Dir))
	opensItself("nobody answers")

	served.Serve(server.Options{Store: served.Dir})
	info.URL, info.Secret = folder.ReadServerInfo(served.Dir).URL, folder.ReadServerInfo(served.Dir).Secret
	require.NoError(t, info.Write(idle.Dir))
	opensItself("another server has the port")

	info = *folder.ReadServerInfo(served.Dir)
	info.Secret = "guessed"
	require.NoError(t, info.Write(served.Dir))
	ctx, cancel := context.WithCancel(Background)
	defer cancel()
	_, err = ledger.Connect(ctx, served.Dir, ledger.Options{Notify: func(string) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled, "without the secret there is only the lock to wait for")
}

func TestTokensAreKeptHashedAndOutsideTheLog(t *testing.T) {
	s := filled(t)
	before, err := s.Verify(Background, ledger.VerifyOptions{})
	require.NoError(t, err)
	kept, err := s.CreateToken(Background, ledger.Grant{Name: "ada", Role: ledger.RoleAdmin})
	require.NoError(t, err)
	gone, err := s.CreateToken(Background, ledger.Grant{Name: "ada", Role: ledger.RoleAdmin})
	require.NoError(t, err)
	_, err = s.RevokeToken(Background, gone.ID)
	require.NoError(t, err)
	s.MustClose()
	require.NoError(t, filepath.WalkDir(s.Dir, func(path string, _ os.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // or a folder
		assert.NotContains(t, string(text), kept.Secret[len(kept.Secret)-20:], path)
		assert.False(t, filepath.Base(path) == "stamp" && strings.Contains(string(text), "TOKENS"), "the stamp is of the log alone")
		return err
	}))
	s.Open()

	found, err := s.Authenticate(Background, kept.Secret)
	require.NoError(t, err)
	assert.Equal(t, kept.Token, found)
	for _, secret := range []string{gone.Secret, kept.ID, kept.Secret + "a", "", "*"} {
		_, err = s.Authenticate(Background, secret)
		assert.ErrorIs(t, err, ledger.ErrUnauthorized, secret)
	}
	after, err := s.Verify(Background, ledger.VerifyOptions{})
	require.NoError(t, err)
	assert.Equal(t, before, after)
}
