package ledger

import (
	"runtime"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// HoldWrites makes appends queue up, as they do behind a slow fsync.
func (l *Ledger) HoldWrites() (release func()) {
	l.writing.Lock()
	return l.writing.Unlock
}

// AwaitQueued returns once n requests are waiting.
func (l *Ledger) AwaitQueued(n int) {
	for queued := 0; queued < n; runtime.Gosched() {
		l.queue.mu.Lock()
		queued = len(l.queue.waiting)
		l.queue.mu.Unlock()
	}
}

// RaiseAProjectionVersion makes this release look like the next.
func RaiseAProjectionVersion() (undo func()) {
	registered[0].Version++
	return func() { registered[0].Version-- }
}

// SpoilATable adds a projection that garbles each seal's row in a table, as a fault in the code would.
func SpoilATable(table projections.Table) (undo func()) {
	sound := registered
	registered = append(registered[:len(sound):len(sound)], projections.Projection{Name: "spoiler", New: func() projections.Folder { return spoiler(table) }})
	return func() { registered = sound }
}

type spoiler projections.Table

func (s spoiler) Fold(tx *projections.Tx, r *events.Record) {
	if r.Body.Type() == events.TypeRunSealed {
		tx.SetFact(projections.Table(s).Key().Uint(r.Position), []byte("garbled"))
	}
}

// ActAsIfFar makes a client treat loopback as it would a network.
func (c *Client) ActAsIfFar() { c.local = false }

// SetRow writes a row of the projections that no event gave.
func (l *Ledger) SetRow(key, value []byte) error {
	tx := l.worker.Begin()
	tx.SetFact(key, value)
	return tx.Commit()
}
