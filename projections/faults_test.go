package projections_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/projections"
)

// positionsOfFirsts is 1 to n while each of n events has a letter of its own and none is missing.
func positionsOfFirsts(t *testing.T, w *projections.Worker) {
	t.Helper()
	v := w.View()
	var want []int
	for position := range int(v.Position()) {
		want = append(want, position+1)
	}
	require.Equal(t, want, values(v, v.Facts(firsts.Key())))
	require.NoError(t, v.Err())
}

func TestADiskThatFailsAtAnyWrite(t *testing.T) {
	for first, failed := int64(0), true; failed; first += 2 {
		var writes atomic.Int64
		disk := errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && writes.Add(1) > first {
				return syscall.ENOSPC
			}
			return nil
		}))
		dir := filepath.Join(t.TempDir(), "rows")
		w := open(t, dir, 1)
		require.NoError(t, fold(w, "a").Commit())
		require.NoError(t, w.UseDisk(disk), "failing from write %d", first)
		for _, word := range []string{"a", "bc", "d"}[w.Checkpoint().Position:] {
			require.NoError(t, fold(w, word).Commit())
			_ = w.Flush() // its first try may fail
		}
		require.EqualValues(t, 4, w.Checkpoint().Position)
		positionsOfFirsts(t, w)
		failed = w.Unwritable() != nil
		if failed {
			assert.ErrorIs(t, w.Unwritable(), syscall.ENOSPC)
		}

		require.NoError(t, w.UseDisk(vfs.Default))
		require.NoError(t, w.Unwritable())
		require.NotZero(t, w.Checkpoint().Position, "the disk is as a crash would leave it")
		positionsOfFirsts(t, w)
		require.NoError(t, w.Close())
	}
}

func TestACommitThatIsMissingBeforeTheLast(t *testing.T) {
	dir := t.TempDir()
	w := open(t, dir, 1)
	manifests, _ := filepath.Glob(filepath.Join(dir, "MANIFEST-*"))
	require.Len(t, manifests, 1)
	older, err := os.ReadFile(manifests[0])
	require.NoError(t, err)
	require.NoError(t, fold(w, "a").Commit())
	require.NoError(t, w.Flush())
	require.NoError(t, fold(w, "b").Commit())
	w.Crash()
	// The first commit is now in a table that nothing lists, and the second in the write-ahead log.
	logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	for _, flushed := range logs[:len(logs)-1] {
		require.NoError(t, os.Remove(flushed))
	}
	require.NoError(t, os.WriteFile(manifests[0], older, 0o666))

	w = open(t, dir, 1)
	assert.Zero(t, w.Checkpoint())
	require.NoError(t, w.Close())
}
