package git_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

func open(t *testing.T, dir string) *git.Repository {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	require.NoError(t, err)
	return repo
}

func TestOpen(t *testing.T) {
	c := gittest.New(t)
	c.Commit("sub/a.go", "1")
	linked := filepath.Join(filepath.Dir(c.Dir), "feature")
	c.Git("worktree", "add", linked)
	for _, root := range []string{c.Dir, linked} {
		repo := open(t, filepath.Join(root, "sub"))
		assert.Equal(t, root, repo.Root)
		assert.Equal(t, "codec", repo.Name)
	}

	_, err := git.Open(t.Context(), filepath.Dir(c.Dir))
	require.ErrorIs(t, err, git.ErrNoRepository)
	t.Setenv("PATH", "")
	_, err = git.Open(t.Context(), c.Dir)
	require.ErrorIs(t, err, git.ErrNoRepository)
}

func TestCommits(t *testing.T) {
	c := gittest.New(t)
	id, tree := c.Commit("a.go", "1")
	c.Git("tag", "--annotate", "--message", "Release", "v1")
	got, err := open(t, c.Dir).Commits(t.Context(), "v1", "no such commit 5", "HEAD\nHEAD", tree, "--all", "", id[:7])
	require.NoError(t, err)
	want := git.Commit{ID: id, Tree: tree, Time: gittest.CommitTime}
	assert.Equal(t, map[string]git.Commit{"v1": want, id[:7]: want}, got)
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(dir), path)
		files[path] = string(content)
		return err
	}))
	return files
}

func TestWorkingTree(t *testing.T) {
	for name, test := range map[string]struct {
		change func(c gittest.Checkout)
		dirty  bool
	}{
		"untracked": {func(c gittest.Checkout) { c.Write("bench.txt", "x") }, false},
		"rewritten": {func(c gittest.Checkout) { c.Write("a.go", "1") }, false},
		"edited":    {func(c gittest.Checkout) { c.Write("a.go", "2"); c.Write("bench.txt", "x") }, true},
		"added":     {func(c gittest.Checkout) { c.Write("b.go", "2"); c.Git("add", "b.go") }, true},
		"removed":   {func(c gittest.Checkout) { c.Git("rm", "a.go") }, true},
		"split index": {func(c gittest.Checkout) {
			c.Git("config", "core.splitIndex", "true")
			c.Git("update-index", "--split-index")
			c.Write("a.go", "2")
		}, true},
		"staged and undone": {func(c gittest.Checkout) { c.Write("a.go", "2"); c.Git("add", "a.go"); c.Write("a.go", "1") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := gittest.New(t)
			_, headTree := c.Commit("a.go", "1")
			test.change(c)
			before := snapshot(t, c.Dir)
			tree, dirty, err := open(t, c.Dir).WorkingTree(t.Context(), git.Commit{Tree: headTree})
			require.NoError(t, err)
			assert.Equal(t, before, snapshot(t, c.Dir))
			assert.Equal(t, test.dirty, dirty)
			c.Git("add", "--update")
			assert.Equal(t, c.Git("write-tree"), tree)
		})
	}
}

func TestAnEditedSubmoduleIsDirty(t *testing.T) {
	inner, c := gittest.New(t), gittest.New(t)
	inner.Commit("lib.go", "1")
	c.Git("submodule", "add", inner.Dir, "lib")
	_, tree := c.Commit("a.go", "1")
	assert.Equal(t, "lib", open(t, filepath.Join(c.Dir, "lib")).Name)
	for _, step := range []struct {
		file  string
		dirty bool
	}{{"lib/untracked.txt", false}, {"lib/lib.go", true}} {
		c.Write(step.file, "2")
		_, dirty, err := open(t, c.Dir).WorkingTree(t.Context(), git.Commit{Tree: tree})
		require.NoError(t, err)
		assert.Equal(t, step.dirty, dirty, step.file)
	}
}

func TestSource(t *testing.T) {
	c := gittest.New(t)
	source := func() string {
		uri, err := open(t, c.Dir).Source(t.Context())
		require.NoError(t, err)
		return uri
	}
	assert.Regexp(t, "^file:///.*/codec$", source())
	c.Git("remote", "add", "fork", "https://example.org/fork")
	assert.Equal(t, "https://example.org/fork", source())
	for remote, want := range map[string]string{
		"https://token@example.org/a/b.git":     "https://example.org/a/b.git",
		"https://me:p@ss/w@example.org:8443/b":  "https://example.org:8443/b",
		"https://me:p#ss@example.org/b":         "https://example.org/b",
		"https://example.org/b?token=secret":    "https://example.org/b",
		"helper::https://me:pass@example.org/b": "https://example.org/b",
		"https://me:p/a?s s@example.org/b":      "https://example.org/b",
		"me:p/w@example.org:a/b.git":            "ssh://example.org/a/b.git",
		"to/ken@example.org:a/b.git":            "ssh://example.org/a/b.git",
		"ssh://git@example.org:22/a/b.git":      "ssh://example.org:22/a/b.git",
		"example.org:/srv/b.git":                "ssh://example.org/srv/b.git",
		"/home/me@work/b":                       "file:///home/me@work/b",
		"git@example.org:a/b.git":               "ssh://example.org/a/b.git",
	} {
		c.Git("config", "remote.origin.url", remote)
		assert.Equal(t, want, source())
	}
}

func TestGitsAdviceReachesTheUser(t *testing.T) {
	c := gittest.New(t)
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "none"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	_, err := git.Open(t.Context(), c.Dir)
	require.ErrorContains(t, err, "git config --global --add safe.directory")
}
