package runs

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/side"
)

// tallier adds leaves to a tally on another core, since hashing is a third of folding a result.
type tallier struct {
	pending, spare [][]byte
	worker         side.Worker
}

// add takes a leaf that will not change. The tally is off limits until finish.
func (t *tallier) add(to *events.Tally, leaf []byte) {
	const chunkSize = 64
	t.pending = append(t.pending, leaf)
	if len(t.pending) >= chunkSize && t.worker.Idle() {
		chunk := t.pending
		t.pending, t.spare = t.spare[:0], chunk
		t.worker.Start(func() { addAll(to, chunk) })
	}
}

func (t *tallier) finish(to *events.Tally) {
	t.worker.Wait()
	addAll(to, t.pending)
	clear(t.pending[:cap(t.pending)])
	clear(t.spare[:cap(t.spare)])
	t.pending = t.pending[:0]
}

func addAll(to *events.Tally, leaves [][]byte) {
	tally := *to // its neighbours in memory are being written
	for _, leaf := range leaves {
		tally.Add(leaf)
	}
	*to = tally
}
