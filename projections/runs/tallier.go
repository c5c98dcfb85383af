package runs

import (
	"sync"

	"github.com/benchledger/benchledger/events"
)

// tallier adds leaves to a tally on another core, since hashing is a third of folding a result.
type tallier struct {
	pending [][]byte
	busy    sync.WaitGroup
}

// add takes a leaf that will not change. The tally is off limits until finish.
func (t *tallier) add(to *events.Tally, leaf []byte) {
	const chunkSize = 128
	t.pending = append(t.pending, leaf)
	if len(t.pending) == chunkSize {
		t.busy.Wait()
		chunk := t.pending
		t.pending = make([][]byte, 0, chunkSize)
		t.busy.Go(func() { addAll(to, chunk) })
	}
}

func (t *tallier) finish(to *events.Tally) {
	t.busy.Wait()
	addAll(to, t.pending)
	clear(t.pending)
	t.pending = t.pending[:0]
}

func addAll(to *events.Tally, leaves [][]byte) {
	tally := *to // its neighbours in memory are being written
	for _, leaf := range leaves {
		tally.Add(leaf)
	}
	*to = tally
}
