package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/wire"
)

const (
	// queueFactor times as many requests may wait as may be in progress, each for queueWait.
	queueFactor = 16
	queueWait   = 10 * time.Second
	// stall is how long a client may go without sending or taking a byte.
	stall = 30 * time.Second
	// maxSubscribers keeps subscribers from using up the connections that writers need.
	maxSubscribers = 4096
)

// limits are what callers share. A request takes from them in this order, so none waits for one behind it.
type limits struct {
	// received has the bytes of connections, headers and bodies as they came.
	received    *pool
	subscribers *pool
	// queue has the places in which to wait for a turn.
	queue *pool
	turns *pool
	// memory has the bytes of the work.
	memory *pool
	// lightCompressors has a value for each answer that is compressed although it has no turn.
	lightCompressors chan struct{}
}

func newLimits(o *Options) *limits {
	return &limits{
		received: newPool(o.MaxMemory / 4), memory: newPool(o.MaxMemory - o.MaxMemory/4), subscribers: newPool(maxSubscribers),
		turns: newPool(int64(o.MaxConcurrent)), queue: newPool(queueFactor * int64(o.MaxConcurrent)),
		lightCompressors: make(chan struct{}, 16),
	}
}

// holdings are what a call has of each pool. Work that outlives the call may still add to them.
type holdings struct {
	mu      sync.Mutex
	amounts map[*pool]int64
}

func (h *holdings) add(p *pool, amount int64) (total int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.amounts == nil {
		h.amounts = map[*pool]int64{}
	}
	h.amounts[p] += amount
	return h.amounts[p]
}

func (c *call) tryTake(p *pool, amount int64) bool {
	taken := p.tryTake(c.party, amount)
	if taken {
		c.held.add(p, amount)
	}
	return taken
}

// awaitTurn takes a turn, in the queue if need be.
func (c *call) awaitTurn() error {
	turns, queue := c.limits.turns, c.limits.queue
	if c.tryTake(turns, 1) {
		return nil
	}
	if !queue.tryTake(c.party, 1) {
		return wire.Problemf(wire.Busy, "the server has too many requests waiting")
	}
	defer queue.giveBack(c.party, 1)
	waiting, cancel := context.WithTimeoutCause(c.ctx, queueWait, wire.Problemf(wire.Busy, "the server was too busy to start on the request within %s", queueWait))
	defer cancel()
	err := turns.take(waiting, c.party, 1)
	if err == nil {
		c.held.add(turns, 1)
	}
	return err
}

// holdReceived pays for bytes that come from the network. It does not wait, since half a body would be held meanwhile.
func (c *call) holdReceived(bytes int64) error {
	p := c.limits.received
	switch {
	case c.caller.owner || c.tryTake(p, bytes):
		return nil
	case c.held.add(p, 0)+bytes > p.most(c.party):
		return c.tooMuchMemory(p.most(c.party))
	}
	return wire.Problemf(wire.Busy, "the server is receiving too much at once")
}

// release gives back what the call holds, once its work has ended.
func (c *call) release() {
	release := func() {
		c.held.mu.Lock()
		defer c.held.mu.Unlock()
		for p, amount := range c.held.amounts {
			p.giveBack(c.party, amount)
		}
	}
	if c.abandoned == nil {
		release()
		return
	}
	go func() {
		<-c.abandoned
		release()
	}()
}

// await does a call's work, and stops waiting for it when the time is up: a query
// or a lock cannot always be interrupted. The work keeps its turn until it ends.
func await[T any](c *call, work func() (T, error)) (T, error) {
	var answer T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer c.recoverInto(&err)
		answer, err = withMemory(c, work)
	}()
	select {
	case <-done:
		return answer, err
	case <-c.ctx.Done():
		c.abandoned = done
		return *new(T), context.Cause(c.ctx)
	}
}

// response notes the status, and gives up on a client that takes nothing.
type response struct {
	http.ResponseWriter
	control *http.ResponseController
	status  int
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		err = w.control.SetWriteDeadline(time.Now().Add(stall))
		if err == nil {
			n, err = w.ResponseWriter.Write(p[written:min(len(p), written+64<<10)])
		}
		written += n
	}
	return written, err
}
