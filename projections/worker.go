package projections

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/benchledger/benchledger/projections/internal/memo"
)

// layoutVersion is the version of keys, values and the timeline.
const layoutVersion = 4

var checkpointKey = Table("checkpoint").Key()

// checkpoint says how far the rows go and who wrote them. Projections read each
// other's rows, so they advance together and are rebuilt together.
type checkpoint struct {
	Versions []string `json:"versions"`
	Mark     Mark     `json:"mark"`
}

// Worker keeps projections in a Pebble database. Views may be used concurrently
// with each other and with the one open [Tx].
type Worker struct {
	dir         string
	projections []Projection
	versions    []string
	disk        vfs.FS
	db          *database
	memory      *memo.Store
	// diskErr says why the rows are in memory alone.
	diskErr error
	// folds and derivations count the commits of each [Tx] and each [Outbox].
	folds, derivations commitCount
	folders            []Folder
	checkpoint         atomic.Pointer[Mark]
	written            atomic.Int64
	changed            atomic.Pointer[chan struct{}]
}

// Open opens the projections in dir. If they are unreadable, or were written by
// other projections or versions, it starts them afresh: the checkpoint is then zero.
func Open(dir string, projections ...Projection) (*Worker, error) {
	w := &Worker{dir: dir, disk: vfs.Default, folds: newCommitCount("fold"), derivations: newCommitCount("outbox"), projections: projections, versions: []string{fmt.Sprint("layout/", layoutVersion)}}
	for _, p := range projections {
		w.versions = append(w.versions, fmt.Sprint(p.Name, "/", p.Version))
	}
	w.announce()
	return w, w.Reopen()
}

// Reopen opens the rows that the disk has, which may lack the latest. No view or Tx may be in use.
func (w *Worker) Reopen() error {
	w.drop()
	w.diskErr = nil
	if w.open() != nil {
		return w.Reset()
	}
	return nil
}

func (w *Worker) drop() {
	if w.db != nil {
		_ = w.db.Close() // a damaged database may complain, and is about to go
		w.db = nil
	}
	w.written.Store(0)
}

// Unwritable returns the failure of the disk since which new rows are kept in
// memory alone, or nil. [Worker.Reopen] tries the disk again.
func (w *Worker) Unwritable() error {
	if w.diskErr != nil || w.db == nil {
		return w.diskErr
	}
	return w.db.files.failure()
}

func (w *Worker) open() (err error) {
	w.checkpoint.Store(&Mark{})
	w.memory = memo.NewStore()
	w.resetFolders()
	disk := w.disk
	if w.diskErr != nil {
		disk = vfs.NewMem()
	}
	if w.db, err = openDatabase(disk, w.dir, usualThreshold); err != nil {
		return fmt.Errorf("open the projections in %s: %w", w.dir, err)
	}
	if err := errors.Join(w.folds.load(w.db), w.derivations.load(w.db)); err != nil {
		return err
	}
	data, closer, err := w.db.Get(checkpointKey)
	if errors.Is(err, pebble.ErrNotFound) {
		return w.db.checkEmpty()
	}
	if err != nil {
		return err
	}
	var v View
	saved := Decode[checkpoint](&v, data)
	if !slices.Equal(saved.Versions, w.versions) {
		v.Fail(errors.New("they are outdated"))
	}
	w.checkpoint.Store(&saved.Mark)
	return errors.Join(v.Err(), closer.Close())
}

func (w *Worker) resetFolders() {
	w.folders = w.folders[:0]
	for _, p := range w.projections {
		w.folders = append(w.folders, p.New())
	}
}

// Reset drops every row. No view or Tx may be in use.
func (w *Worker) Reset() error {
	w.drop()
	w.diskErr = w.removeFiles()
	return w.open()
}

func (w *Worker) removeFiles() error {
	// Renaming first means that a crash cannot leave half a database in place.
	old := w.dir + ".old"
	if err := w.disk.RemoveAll(old); err != nil {
		return err
	}
	if err := w.disk.Rename(w.dir, old); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return w.disk.RemoveAll(old)
}

// Checkpoint returns how far the log has been folded.
func (w *Worker) Checkpoint() Mark { return *w.checkpoint.Load() }

// Changed returns a channel that is closed at the next commit, or when the worker closes.
func (w *Worker) Changed() <-chan struct{} { return *w.changed.Load() }

func (w *Worker) announce() {
	if old := w.changed.Swap(new(make(chan struct{}))); old != nil {
		close(*old)
	}
}

// Err reports a database that failed to open, or in which Pebble met corruption.
func (w *Worker) Err() error {
	if w.db == nil || w.db.corrupt.Load() {
		return ErrDamaged
	}
	return nil
}

// View returns a view of the present. Later writes do not show in it.
func (w *Worker) View() *View { return w.view(w.db, w.Checkpoint().Position) }

func (w *Worker) view(reader pebble.Reader, asOf uint64) *View {
	return &View{reader: reader, asOf: asOf, memory: w.memory, committed: asOf}
}

// Begin starts a Tx, which must be committed or discarded before the next.
func (w *Worker) Begin() *Tx {
	batch, mark := w.db.NewIndexedBatch(), w.Checkpoint()
	return &Tx{View: *w.view(batch, mark.Position), worker: w, batch: batch, checkpoint: mark}
}

// Close closes the database. Corrupt projections are dropped, to be rebuilt.
func (w *Worker) Close() error {
	defer w.announce()
	if w.db != nil && w.Err() != nil {
		if err := w.Reset(); err != nil {
			return err
		}
	}
	if w.db == nil {
		return nil
	}
	return w.db.closeAfter(int(w.written.Load()), w.dir)
}

// Compare returns the first difference between the worker's rows and those of a
// fresh replay, or nil. Of the rows of an [Outbox] it takes those of the given tables.
func (w *Worker) Compare(replay *Worker, derived ...Table) error {
	err := w.compare(replay, &pebble.IterOptions{UpperBound: []byte(outboxPrefix)})
	for _, t := range derived {
		if err == nil {
			err = w.compare(replay, &pebble.IterOptions{LowerBound: t.Key(), UpperBound: t.Key().End()})
		}
	}
	return err
}

func (w *Worker) compare(replay *Worker, bounds *pebble.IterOptions) (err error) {
	have, err := w.db.NewIter(bounds)
	if err != nil {
		return err
	}
	defer func() {
		if unreadable := have.Close(); unreadable != nil { // which would otherwise pass for a missing row
			err = fmt.Errorf("%w: %w", ErrDamaged, unreadable)
		}
	}()
	want, err := replay.db.NewIter(bounds)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(want.Close(), err) }()
	for more, wanted := have.First(), want.First(); more || wanted; more, wanted = have.Next(), want.Next() {
		switch {
		case !more || (wanted && bytes.Compare(want.Key(), have.Key()) < 0):
			return fmt.Errorf("row %q is missing", want.Key())
		case !wanted || !bytes.Equal(want.Key(), have.Key()):
			return fmt.Errorf("row %q should not exist", have.Key())
		case !bytes.Equal(want.Value(), have.Value()):
			return fmt.Errorf("row %q has the wrong value", have.Key())
		}
	}
	return nil
}
