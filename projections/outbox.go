package projections

import (
	"github.com/cockroachdb/pebble/v2"
)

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
