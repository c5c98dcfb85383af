package folder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzSmallFiles puts the same bytes in the format file, the server file and one copy of a token.
func FuzzSmallFiles(f *testing.F) {
	f.Add("benchledger store format 1\n")
	f.Add(`{"store":"STORE","url":"https://127.0.0.1:1","secret":"s","certificate":"YQ=="}`)
	f.Add(string(tokenFile(1, []byte("older"))))
	f.Add(string(tokenFile(9, []byte("newer"))))
	store := f.TempDir()
	require.NoError(f, os.Mkdir(filepath.Join(store, tokensDir), 0o700))
	require.NoError(f, os.WriteFile(filepath.Join(store, tokensDir, "id.b"), tokenFile(5, []byte("sound")), 0o600))
	f.Fuzz(func(t *testing.T, text string) {
		write := func(name, text string) {
			require.NoError(t, os.WriteFile(filepath.Join(store, name), []byte(text), 0o600))
		}
		write(formatFile, text)
		if err := checkFormat(store); err != nil {
			require.ErrorContains(t, err, store)
			require.NotErrorIs(t, err, ErrNoStore, "it would be made anew")
		} else {
			require.Contains(t, text, "1")
		}

		write(serverFile, strings.Replace(text, "STORE", filepath.ToSlash(store), 1))
		if b := ReadServerInfo(store); b != nil {
			require.True(t, sameFolder(store, b.Store))
		}

		write(filepath.Join(tokensDir, "id.a"), text)
		record, version, err := readToken(store, "id")
		require.NoError(t, err)
		if string(record) != "sound" {
			require.GreaterOrEqual(t, version, uint64(5))
			require.Equal(t, text, string(tokenFile(version, record)))
		}
	})
}
