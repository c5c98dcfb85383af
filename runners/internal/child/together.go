package child

import (
	"context"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
)

// Runner runs a command as [Run] does.
type Runner func(context.Context, *exec.Cmd) (Outcome, error)

// Together calls two functions at once, each with a Runner that pins its command to the same core. The kernel
// switches between them every few milliseconds, so both meet the same machine. Whichever ends first is replaced by
// a busy loop, since a command that had the core to itself would look fast. turn picks the core. It needs [CanPin].
func Together(turn int, work [2]func(Runner)) {
	var running atomic.Int32
	running.Store(int32(len(work)))
	var ready, ended sync.WaitGroup
	ready.Add(len(work))
	core := pickCore(turn)
	for _, do := range work {
		ended.Go(func() {
			runtime.LockOSThread() // for good: a child inherits the core from this thread, which then ends with the goroutine
			arrive, leave := sync.OnceFunc(ready.Done), sync.OnceFunc(func() { running.Add(-1) })
			defer arrive()
			defer leave()
			start := func(*group) error {
				arrive()
				ready.Wait()
				return pin(core)
			}
			keepBusy := func() {
				leave()
				for running.Load() > 0 {
					continue
				}
			}
			do(func(ctx context.Context, cmd *exec.Cmd) (Outcome, error) { return run(ctx, cmd, start, keepBusy) })
		})
	}
	ended.Wait()
}

// Load is how a command used the processors while it ran.
type Load struct {
	// Idle is the share of the time in which no thread wanted one, and Parallel that in which several did.
	Idle, Parallel float64
}
