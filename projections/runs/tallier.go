package runs

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/side"
)

// tallier adds leaves to a tally on another core, since hashing is a third of folding a result.
type tallier struct {
	pending, spare leaves
	worker         side.Worker
}

// leaves are copies, one after another.
type leaves struct {
	bytes []byte
	ends  []int
}

// add leaves the tally off limits until finish.
func (t *tallier) add(to *events.Tally, leaf []byte) {
	const chunkSize = 16 << 10
	p := &t.pending
	p.bytes = append(p.bytes, leaf...)
	p.ends = append(p.ends, len(p.bytes))
	if len(p.bytes) >= chunkSize && t.worker.Idle() {
		chunk := *p
		t.pending, t.spare = t.spare.emptied(), chunk
		t.worker.Start(func() { chunk.addTo(to) })
	}
}

func (t *tallier) finish(to *events.Tally) {
	t.worker.Wait()
	t.pending.addTo(to)
	t.pending, t.spare = t.pending.emptied(), t.spare.emptied()
}

// emptied keeps the room, unless a rare large event or a busy core has made it large.
func (l leaves) emptied() leaves {
	if cap(l.bytes) > 1<<20 {
		return leaves{}
	}
	return leaves{l.bytes[:0], l.ends[:0]}
}

func (l leaves) addTo(to *events.Tally) {
	tally, from := *to, 0 // its neighbours in memory are being written
	for _, end := range l.ends {
		tally.Add(l.bytes[from:end])
		from = end
	}
	*to = tally
}
