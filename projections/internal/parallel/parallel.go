// Package parallel spreads work over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every number below n, in no order. A panic reaches the caller.
func Each(n int, do func(i int)) {
	const share = 32 // fewer are not worth waking a core for
	inShares(n, share, do)
}

// EachLarge is [Each] for items that are each worth a core.
func EachLarge(n int, do func(i int)) { inShares(n, 1, do) }

func inShares(n, share int, do func(i int)) {
	var next atomic.Int64
	take := func() int { return int(next.Add(int64(share))) - share }
	work := func() {
		for from := take(); from < n; from = take() {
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
	helpers.Wait()
	if panicked.Load() != nil {
		(*panicked.Load())()
	}
}
