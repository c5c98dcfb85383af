package git_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

func TestFirstParents(t *testing.T) {
	checkout := gittest.New(t)
	a, _ := checkout.Commit("a.go", "1")
	b, _ := checkout.Commit("a.go", "2")
	c, _ := checkout.Commit("a.go", "3")
	chain := func(dir, id string, limit int) events.Chain {
		repo, err := git.Open(t.Context(), dir)
		require.NoError(t, err)
		chain, err := repo.FirstParents(t.Context(), id, limit)
		require.NoError(t, err)
		return chain
	}
	assert.Equal(t, events.Chain{Commits: []string{c, b, a}}, chain(checkout.Dir, c, 10))
	assert.Equal(t, events.Chain{Commits: []string{c, b}, Parent: a}, chain(checkout.Dir, c, 2))
	shallow := checkout.Clone("--depth=1").Dir
	assert.Equal(t, events.Chain{Commits: []string{c}, Parent: b}, chain(shallow, c, 10))
	assert.Zero(t, chain(shallow, b, 10))
	assert.Zero(t, chain(shallow, "--all", 10))
}
