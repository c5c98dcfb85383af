package runs

import (
	"hash/fnv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// noticeSides recognises a paired run from another producer, which says so
// nowhere: the first workload that is measured in rounds comes again from another
// tree, or with other labels.
func (f *folder) noticeSides(tx *projections.Tx, e *events.Result) {
	if f.run.Paired || !strings.Contains(e.Procedure.String(), `"round":`) {
		return
	}
	this := [2]uint64{hash(e.Workload.Name, e.Workload.Parameters.String(), e.Measurement.Quantity.Name), f.side}
	switch first := f.run.FirstRound; {
	case first == [2]uint64{}:
		f.run.FirstRound = this
	case first[0] == this[0] && first[1] != this[1]:
		f.markPaired(tx)
	}
}

func (f *folder) markPaired(tx *projections.Tx) {
	if !f.run.Paired {
		f.run.Paired = true
		tx.SetFact(paired.Key().Uint(f.run.Position), nil)
	}
}

func hash(parts ...string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(strings.Join(parts, "\x00")))
	return h.Sum64()
}
