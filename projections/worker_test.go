package projections_test

import (
	"fmt"
	"iter"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

const (
	firsts projections.Table = "test/first" // run → the event that first named it
	counts projections.Table = "test/count" // run → versions of how many events had been folded
)

// counter holds its count in memory, as real folders hold their caches.
type counter struct{ folded int }

func (c *counter) Fold(tx *projections.Tx, r *events.Record) {
	run := r.Body.(*events.RunRetracted).Run
	if _, ok := tx.Fact(firsts.Key().Text(run)); !ok {
		projections.SetFact(tx, firsts.Key().Text(run), int(r.Position))
	}
	c.folded++
	projections.SetVersion(tx, counts.Key().Text(run), c.folded)
}

func open(t *testing.T, dir string, version int) *projections.Worker {
	t.Helper()
	w, err := projections.Open(dir, projections.Projection{Name: "test", Version: version, New: func() projections.Folder { return &counter{} }})
	require.NoError(t, err)
	return w
}

// fold folds a batch for each word, with an event for each letter, as one entry.
func fold(w *projections.Worker, words ...string) *projections.Tx {
	tx := w.Begin()
	for _, word := range words {
		for _, letter := range word {
			tx.Fold(&events.Record{Position: tx.Position() + 1, Event: events.Event{Body: &events.RunRetracted{Run: string(letter)}}})
		}
		tx.EndBatch(events.Digest{word[0]})
	}
	sequence := w.Checkpoint().Sequence + 1
	tx.Mark(projections.Mark{Sequence: sequence, Position: tx.Position(), Time: int64(10 * sequence)})
	return tx
}

func values(v *projections.View, rows iter.Seq[projections.Row]) (all []int) {
	for row := range rows {
		all = append(all, projections.Decode[int](v, row.Value))
	}
	return all
}

func TestViewsOfThePast(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "p"), 1)
	require.NoError(t, fold(w, "bb", "ab").Commit())
	early := w.View()
	require.NoError(t, fold(w, "cba").Commit())
	describe := func(v *projections.View) string {
		b, _ := projections.Latest[int](v, counts.Key().Text("b"))
		defer func() { require.NoError(t, v.Err()) }()
		return fmt.Sprint(v.Position(), values(v, v.Facts(firsts.Key())), values(v, v.Versions(counts.Key())), b)
	}
	const empty, first, second, third = "0 [] [] 0", "2 [1] [2] 2", "4 [3 1] [3 4] 4", "7 [3 1 5] [7 6 5] 6"
	assert.Equal(t, second, describe(early), "later writes do not show")
	for position, want := range []string{empty, empty, first, first, second, second, second, third, third} {
		v := w.View()
		v.RewindTo(uint64(position))
		assert.Equal(t, want, describe(v), "position %d", position)
	}
	for time, want := range map[int64]string{-1: empty, 9: empty, 10: second, 19: second, 20: third} {
		v := w.View()
		v.RewindToTime(time)
		assert.Equal(t, want, describe(v), "time %d", time)
	}

	v := w.View()
	assert.Equal(t, []int{5, 1, 3}, values(v, v.FactsBefore(firsts.Key(), firsts.Key().End())))
	end, _ := v.FindBatch(events.Digest{'a'})
	assert.Equal(t, []uint64{4, 4, 7}, []uint64{end, v.BatchEnd(4), v.BatchEnd(5)})
	projections.Need[int](v, firsts.Key().Text("z"))
	assert.ErrorIs(t, v.Err(), projections.ErrDamaged)
	require.NoError(t, w.Close())
}

func TestDiscardingLeavesNoTrace(t *testing.T) {
	w, replay := open(t, filepath.Join(t.TempDir(), "p"), 1), open(t, filepath.Join(t.TempDir(), "p"), 1)
	fold(w, "xyz").Discard()
	require.NoError(t, fold(w, "a").Commit())
	assert.ErrorContains(t, w.Compare(replay), "should not exist")
	assert.ErrorContains(t, replay.Compare(w), "is missing")
	require.NoError(t, fold(replay, "a").Commit())
	assert.NoError(t, w.Compare(replay))

	require.NoError(t, fold(w, "aa").Commit())
	require.NoError(t, fold(replay, "a", "a").Commit())
	assert.Error(t, w.Compare(replay))
	require.NoError(t, w.Close())
	require.NoError(t, replay.Close())
}

func TestRowsLastUntilTheVersionChanges(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "p")
	w := open(t, dir, 1)
	require.NoError(t, fold(w, "ab").Commit())
	require.NoError(t, w.Close())
	for i, want := range []uint64{2, 0} {
		w = open(t, dir, i+1)
		assert.Equal(t, want, w.Checkpoint().Position)
		assert.Len(t, values(w.View(), w.View().Facts(firsts.Key())), int(want))
		require.NoError(t, w.Close())
	}
}
