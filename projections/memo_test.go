package projections_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

func TestAMemoKeepsOnlyWhatIsCommittedAndShowsOnlyWhatAViewHas(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "p"), 1)
	defer func() { require.NoError(t, w.Close()) }()
	var m memo.Memo[string, int]
	has := func(v *projections.View, key string) bool {
		_, ok := m.Find(v, key)
		return ok
	}
	require.NoError(t, fold(w, "a", "b").Commit())

	tx := fold(w, "c")
	m.Keep(&tx.View, "b", 2, 2, 0)
	m.Keep(&tx.View, "c", 3, 3, 0)
	tx.Discard()
	require.NoError(t, fold(w, "d").Commit())
	assert.True(t, has(w.View(), "b"))
	assert.False(t, has(w.View(), "c"), "its position now holds another event")

	past := w.View()
	past.RewindTo(1)
	assert.False(t, has(past, "b"))

	failed := w.View()
	failed.Fail(assert.AnError)
	m.Keep(failed, "a", 1, 0, 0)
	assert.False(t, has(w.View(), "a"))

	require.NoError(t, w.Reset())
	require.NoError(t, fold(w, "xyz").Commit())
	assert.False(t, has(w.View(), "b"), "the rows are another log's")
}

func TestMemosAreBounded(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "p"), 1)
	defer func() { require.NoError(t, w.Close()) }()
	var m memo.Memo[int, int]
	kept := 0
	for i := range 200 {
		m.Keep(w.View(), i, 0, i, 1<<20)
	}
	for i := range 200 {
		if _, ok := m.Find(w.View(), i); ok {
			kept++
		}
	}
	assert.Positive(t, kept)
	assert.LessOrEqual(t, kept, 64)
}
