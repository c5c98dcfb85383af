// Package parallel spreads pure arithmetic over the processor's cores. It touches no
// file, clock or network.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// share is how many items a core takes at a time. Fewer are not worth waking it for.
const share = 32

// Each calls do for every number below n, in no order. A panic reaches the caller.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for from := int(next.Add(share)) - share; from < n; from = int(next.Add(share)) - share {
			for i := from; i < min(from+share, n); i++ {
				do(i)
			}
		}
	}
	var helpers sync.WaitGroup
	var panicked atomic.Pointer[func()]
	for range min(runtime.GOMAXPROCS(0), n/share) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(new(func() { panic(cause) }))
				}
			}()
			work()
		})
	}
	work()
	if helpers.Wait(); panicked.Load() != nil {
		(*panicked.Load())()
	}
}
