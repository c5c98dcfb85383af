// Package gittest makes real git repositories for tests.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// CommitTime is the committer time of every commit.
var CommitTime = time.Date(2026, 2, 1, 8, 0, 0, 0, time.UTC)

// Checkout is a folder that git runs in.
type Checkout struct {
	Dir string
	t   *testing.T
}

// New makes a repository without commits in a folder named codec, and hides the user's git settings.
func New(t *testing.T) Checkout {
	t.Helper()
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} { // set when a hook runs the tests
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_COMMITTER_DATE", "2026-02-01T10:00:00+02:00")
	parent, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	Checkout{parent, t}.Git("init", "--quiet", "--initial-branch=main", "codec")
	return Checkout{filepath.Join(parent, "codec"), t}
}

// Git runs git and returns its output, trimmed.
func (c Checkout) Git(args ...string) string {
	c.t.Helper()
	settings := []string{"-C", c.Dir, "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"}
	out, err := exec.CommandContext(c.t.Context(), "git", append(settings, args...)...).CombinedOutput()
	require.NoError(c.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// Write writes a file, and the folders above it.
func (c Checkout) Write(name, content string) {
	c.t.Helper()
	path := filepath.Join(c.Dir, name)
	require.NoError(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(content), 0o600))
}

// Commit commits one file, and returns the ids of the commit and its tree.
func (c Checkout) Commit(name, content string) (id, tree string) {
	c.t.Helper()
	c.Write(name, content)
	c.Git("add", name)
	c.Git("commit", "--quiet", "--message", "Change "+name+"\n\ntree of lies\ncommitter X <x> 1 +0000")
	return c.Git("rev-parse", "HEAD"), c.Git("rev-parse", "HEAD^{tree}")
}

// Clone clones the repository, with git's flags, into a new folder.
func (c Checkout) Clone(flags ...string) Checkout {
	c.t.Helper()
	clone := c.at(filepath.Join(c.t.TempDir(), "clone"))
	c.Git(append(append([]string{"clone", "--quiet"}, flags...), "file://"+filepath.ToSlash(c.Dir), clone.Dir)...)
	return clone
}

// Worktree adds a linked worktree on a new branch.
func (c Checkout) Worktree(branch string) Checkout {
	c.t.Helper()
	linked := c.at(filepath.Join(c.t.TempDir(), "linked"))
	c.Git("worktree", "add", "--quiet", "-b", branch, linked.Dir)
	return linked
}

func (c Checkout) at(dir string) Checkout { return Checkout{dir, c.t} }

// Grow gives a repository without commits n empty ones on main, quickly.
func (c Checkout) Grow(n int) {
	c.t.Helper()
	var stream strings.Builder
	for i := range n {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Test <test@example.org> %d +0000\ndata 0\n", CommitTime.Unix()-int64(n-i))
	}
	cmd := exec.CommandContext(c.t.Context(), "git", "-C", c.Dir, "-c", "pack.compression=0", "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream.String())
	out, err := cmd.CombinedOutput()
	require.NoError(c.t, err, "%s", out)
}
