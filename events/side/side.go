// Package side runs one piece of work at a time on another core, for a caller that must not wait for it.
package side

import (
	"sync"
	"sync/atomic"
)

// Worker is ready to use when zero, and needs no closing. It belongs to one goroutine.
type Worker struct {
	busy atomic.Bool
	done sync.WaitGroup
}

// Idle reports whether the last work has ended. While it has not, the caller gathers more for the next.
func (w *Worker) Idle() bool { return !w.busy.Load() }

// Start is for an idle worker.
func (w *Worker) Start(work func()) {
	w.busy.Store(true)
	w.done.Go(func() {
		work()
		w.busy.Store(false)
	})
}

// Wait returns once the worker is idle.
func (w *Worker) Wait() { w.done.Wait() }
