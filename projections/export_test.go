package projections

import "github.com/cockroachdb/pebble/v2/vfs"

// UseDisk makes the worker open its files through another file system.
func (w *Worker) UseDisk(disk vfs.FS) error {
	w.disk = disk
	return w.Reopen()
}

// Flush writes the rows that are in memory to a table.
func (w *Worker) Flush() error { return w.db.Flush() }

// Crash closes the database without flushing it.
func (w *Worker) Crash() { w.drop() }
