package projections_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/projections"
)

func TestAMemoKeepsOnlyWhatIsCommittedAndShowsOnlyWhatAViewHas(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "p"), 1)
	defer func() { require.NoError(t, w.Close()) }()
	var memo projections.Memo[string, int]
	has := func(v *projections.View, key string) bool {
		_, ok := memo.Find(v, key)
		return ok
	}
	require.NoError(t, fold(w, "a", "b").Commit())

	tx := fold(w, "c")
	memo.Keep(&tx.View, "b", 2, 2)
	memo.Keep(&tx.View, "c", 3, 3)
	tx.Discard()
	require.NoError(t, fold(w, "d").Commit())
	assert.True(t, has(w.View(), "b"))
	assert.False(t, has(w.View(), "c"), "its position now holds another event")

	past := w.View()
	past.RewindTo(1)
	assert.False(t, has(past, "b"))

	failed := w.View()
	failed.Fail(assert.AnError)
	memo.Keep(failed, "a", 0, 1)
	assert.False(t, has(w.View(), "a"))

	require.NoError(t, w.Reset())
	require.NoError(t, fold(w, "xyz").Commit())
	assert.False(t, has(w.View(), "b"), "the rows are another log's")
}

func TestMemosAreBounded(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "p"), 1)
	defer func() { require.NoError(t, w.Close()) }()
	memo := projections.Memo[int, int]{Size: func(int) int { return 1 << 20 }}
	kept := 0
	for i := range 200 {
		memo.Keep(w.View(), i, i, 0)
	}
	for i := range 200 {
		if _, ok := memo.Find(w.View(), i); ok {
			kept++
		}
	}
	assert.Positive(t, kept)
	assert.LessOrEqual(t, kept, 64)
}
