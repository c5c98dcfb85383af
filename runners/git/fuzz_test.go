package git

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzOutput takes text for what git passes on as someone wrote it: a commit, a ref and a remote.
func FuzzOutput(f *testing.F) {
	for _, seed := range []string{
		"tree t\nparent a\nparent b\ncommitter A <a@b> 1700000000 +0100\ngpgsig x\n parent c\n\nparent d\n",
		"refs/remotes/origin/a/b", "refs/heads/\xff", "git@host:a/b.git", "https://host/a?b", "../a b", "p@ss/word",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		commit := parseCommit("id", text)
		for _, parent := range commit.Parents {
			require.Contains(t, "\n"+text, strings.TrimSuffix("\nparent "+parent, " "))
		}
		require.Equal(t, parseCommit("id", "tree t\n\n"), parseCommit("id", "tree t\n\n"+text), "a message is no header")

		require.True(t, utf8.ValidString(branchName(text)))

		r := &Repository{Root: "/checkout"}
		require.Contains(t, r.remoteURI(text), "://")
		if !strings.ContainsAny(text, "?#;,") { // these may leave the host in doubt
			require.Equal(t, "https://host/a", r.remoteURI("https://user:"+text+"@host/a"))
		}
	})
}
