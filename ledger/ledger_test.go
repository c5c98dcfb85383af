package ledger_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// filled returns a store with a little of everything, in six batches.
func filled(t *testing.T) *Store {
	s := NewStore(t)
	s.AddJSON(`
{"type":"spec.declared","spec":"scan@2.0.0","signature":"spec scan 2.0.0 \"sums\" { kernel scan<N: u32>(%a: tensor<N x i64>) -> %b: tensor<N x i64> }"}
{"type":"implementation.declared","spec":"scan@2.0.0","implementation":"tree","coverage":[{"N":{"min":2,"max":64,"is":"power-of-two"}},{"N":{"in":[3,5]}}]}
{"type":"run.started","run":"j1","spec":"scan@2.0.0","implementation":"tree","submission":"c0de","machine":"m1","started_at":"2026-01-02T08:00:00Z","bundle":{"id":"b1","accept":{"seeds":2,"passed":1}},"plan":[{"point":{"N":8},"seeds":[7,9]}]}
{"type":"case.finished","run":"j1","point":{"N":8},"seed":7,"verdict":"passed","seconds":0.5}
{"type":"case.finished","run":"j1","point":{"N":8},"seed":9,"verdict":"lost","note":"out of memory"}
{"type":"run.finished","run":"j1","finished_at":"2026-01-02T08:01:00Z"}`)
	for i, seconds := range []float64{10, 11, 9, 10, 30} {
		s.Add(Measured{Key: fmt.Sprint("m", i+1), Order: i + 1}.With(Timed("parse", seconds), Timed("print", 1, 2, 3)))
	}
	return s
}

func TestAnswersSurviveReopeningAndRebuilding(t *testing.T) {
	s := filled(t)
	want := s.Everything()
	assert.Contains(t, want, `"state":"lost-cases"`)
	assert.Contains(t, want, `"verdict":"regressed"`)
	assert.EqualValues(t, 31, s.MustVerify().Events)

	s.Reopen()
	require.Equal(t, want, s.Everything())
	s.MustVerify()
	s.MustRebuild()
	require.Equal(t, want, s.Everything())
	assert.Empty(t, s.Notices.Text)
}

func TestOpeningFolders(t *testing.T) {
	open := func(dir string, create bool) error {
		_, err := ledger.Open(t.Context(), dir, ledger.Options{Create: create})
		return err
	}
	t.Run("a reader creates nothing", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "store")
		assert.ErrorIs(t, open(dir, false), ledger.ErrNoLedger)
		assert.NoDirExists(t, dir)
	})
	t.Run("someone else's folder is left alone", func(t *testing.T) {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "notes.txt"), nil)
		assert.ErrorContains(t, open(dir, true), "holds notes.txt")
		assert.Len(t, files(t, dir, "*"), 1)
	})
	t.Run("a store hides from git, and names a format that it cannot read", func(t *testing.T) {
		s := NewStore(t)
		s.MustClose()
		assert.Equal(t, "*\n", string(read(t, s.Path(".gitignore"))))
		write(t, s.Path("format"), []byte("benchledger store format 3\n"))
		assert.ErrorContains(t, open(s.Dir, true), "has store format 3, and this benchledger reads up to format 2")
		write(t, s.Path("format"), []byte("ext4"))
		assert.ErrorContains(t, open(s.Dir, true), "does not name a store format")
	})
}

func TestAClosedLedgerSaysSo(t *testing.T) {
	s := filled(t)
	s.MustClose()
	_, err := s.Try(Retract("m1"))
	assert.ErrorIs(t, err, ledger.ErrClosed)
	_, err = s.Runs(t.Context(), s.Scope, ledger.RunFilter{})
	assert.ErrorIs(t, err, ledger.ErrClosed)
	_, err = s.Verify(t.Context(), ledger.VerifyOptions{})
	assert.ErrorIs(t, err, ledger.ErrClosed)
	_, err = s.Rebuild(t.Context())
	assert.ErrorIs(t, err, ledger.ErrClosed)
	assert.ErrorIs(t, s.Log(t.Context(), ledger.LogFilter{}, nil), ledger.ErrClosed)
}
