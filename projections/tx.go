package projections

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/benchledger/benchledger/events"
)

// Projection is a read model.
type Projection struct {
	Name string
	// Version must be raised whenever the rows change in layout or meaning.
	// Stores then rebuild without being asked.
	Version int
	New     func() Folder
}

// Folder turns events into rows. It may read the rows of the projections
// registered before it, which have already folded the same event. It keeps no
// part of a result but its strings: the next event may overwrite its samples and its leaf.
//
// It may hold rows back while results, contexts and cases stream past, if it has
// a method Settle(*Tx) to write them. How often that is called must not show in the rows.
type Folder interface {
	Fold(tx *Tx, r *events.Record)
}

type settler interface {
	Settle(tx *Tx)
}

// Tx folds whole batches into one atomic write. Its View includes what it has folded.
type Tx struct {
	View
	worker     *Worker
	batch      *pebble.Batch
	checkpoint Mark
	batchStart uint64
	value      []byte
}

// Fold folds the next event of the log.
func (tx *Tx) Fold(r *events.Record) {
	switch r.Body.(type) {
	case *events.Result, *events.Context, *events.CaseFinished:
	default:
		tx.Settle()
	}
	tx.asOf = r.Position
	if tx.batchStart == 0 {
		tx.batchStart = r.Position
	}
	for _, f := range tx.worker.folders {
		f.Fold(tx, r)
	}
}

// Settle brings the view up to date with every event folded.
func (tx *Tx) Settle() {
	for _, f := range tx.worker.folders {
		if s, ok := f.(settler); ok {
			s.Settle(tx)
		}
	}
}

// PutOff leaves the writing of some rows until they are needed, which is mostly while the log is syncing.
func (tx *Tx) PutOff(write func()) {
	tx.CatchUp()
	tx.later = write
}

// BatchStart returns the position of the first event of the batch being folded.
func (tx *Tx) BatchStart() uint64 { return tx.batchStart }

// SetFact writes a fact. Only the batch that first wrote it may write it again.
func (tx *Tx) SetFact(key Key, value []byte) { tx.SetFactAt(key, value, tx.asOf) }

// SetFactAt writes a fact that has the position of an earlier event of the batch,
// and so is the same whenever in the batch it is written.
func (tx *Tx) SetFactAt(key Key, value []byte, position uint64) {
	tx.value = append(binary.AppendUvarint(tx.value[:0], position), value...)
	tx.Fail(tx.batch.Set(key, tx.value, nil))
}

// SetVersion writes a key's version for this batch.
func (tx *Tx) SetVersion(key Key, value []byte) {
	tx.Fail(tx.batch.Set(key.version(tx.batchStart), value, nil))
}

// Delete removes a fact. Views of the past lose it too, so it must be one that only folds read.
func (tx *Tx) Delete(key Key) { tx.Fail(tx.batch.Delete(key, nil)) }

// Size returns the bytes written so far.
func (tx *Tx) Size() int { return tx.batch.Len() }

// Commit stores the rows together with the checkpoint of the last [Tx.Mark].
// It needs no fsync: after a crash, what is missing is folded again.
func (tx *Tx) Commit() error {
	w := tx.worker
	defer w.announce() // after a failure too, so that whoever waits folds again
	tx.CatchUp()
	tx.Fail(tx.batch.Set(checkpointKey, Encode(&tx.View, checkpoint{w.versions, tx.checkpoint}), nil))
	size := tx.Size()
	if tx.err == nil {
		tx.Fail(w.folds.commit(tx.batch))
	}
	if tx.err != nil {
		tx.Discard()
		return tx.err
	}
	mark := tx.checkpoint
	w.checkpoint.Store(&mark)
	w.written.Add(int64(size))
	return tx.batch.Close()
}

// Discard drops the rows, and whatever the folders remembered of them.
func (tx *Tx) Discard() {
	if tx.asOf != tx.worker.Checkpoint().Position {
		tx.worker.resetFolders()
	}
	tx.Fail(tx.batch.Close())
}

// outboxPrefix sorts after every table of a fold.
const outboxPrefix = "~"

// OutboxTable names a family of rows that an [Outbox] writes.
func OutboxTable(name string) Table { return Table(outboxPrefix + name) }

// Outbox writes rows that are derived from views of the past, and cost too much
// for a write to wait for. They are still a pure function of the log, and are dropped
// with the other rows. One Outbox at a time may be open, beside a [Tx].
type Outbox struct {
	// View reads the rows written so far, and all that was folded when the Outbox began.
	View
	worker *Worker
	batch  *pebble.Batch
}

// Outbox starts an Outbox, which must be closed.
func (w *Worker) Outbox() *Outbox {
	batch := w.db.NewIndexedBatch()
	return &Outbox{*w.view(batch, w.Checkpoint().Position), w, batch}
}

// At returns a view of the folded rows at the end of the batch that holds a position.
func (o *Outbox) At(position uint64) *View {
	return o.worker.view(o.worker.db, o.BatchEnd(position))
}

// Set writes a fact that every view has.
func (o *Outbox) Set(key Key, value []byte) {
	o.Fail(o.batch.Set(key, append([]byte{0}, value...), nil))
}

// SetVersion writes a key's version for the views from a position on.
func (o *Outbox) SetVersion(key Key, position uint64, value []byte) {
	o.Fail(o.batch.Set(key.version(position), value, nil))
}

// Delete removes a fact.
func (o *Outbox) Delete(key Key) { o.Fail(o.batch.Delete(key, nil)) }

// Close stores the rows, if keep is set and nothing has failed.
func (o *Outbox) Close(keep bool) error {
	if keep && o.err == nil {
		o.worker.written.Add(int64(o.batch.Len()))
		o.Fail(o.worker.derivations.commit(o.batch))
	}
	o.Fail(o.batch.Close())
	return o.err
}
