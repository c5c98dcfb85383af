package runs

import (
	"crypto/sha256"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// noticeSides recognises a paired run from another producer, which says so
// nowhere. It is one in which a round has a workload twice: from two trees, sets
// of labels or machines, or with other parameters in a slot of its own.
func (f *folder) noticeSides(tx *projections.Tx, e *events.Result) {
	if f.run.Paired || !strings.Contains(e.Procedure.String(), `"round":`) {
		return
	}
	var round, slot string
	for _, m := range e.Procedure.Members() {
		switch m.Name {
		case "round":
			round = m.JSON
		case "slot":
			slot = m.JSON
		}
	}
	// first returns what was kept for a key, and keeps value if nothing was.
	first := func(value string, key ...string) string {
		k := append(rounds.Key().Uint(f.run.Position), digest(append(key, round, e.Workload.Name, e.Measurement.Quantity.Name)...)...)
		kept, ok := tx.Fact(k)
		if !ok {
			tx.SetFact(k, []byte(value))
			return value
		}
		return string(kept)
	}
	parameters := digest(e.Workload.Parameters.String())
	if round != "" && first(f.side, parameters) != f.side {
		f.markPaired(tx)
	}
	if round != "" && slot != "" {
		if other := first(parameters + slot); !strings.HasPrefix(other, parameters) && other[min(len(other), digestSize):] != slot {
			f.markPaired(tx)
		}
	}
}

func (f *folder) markPaired(tx *projections.Tx) {
	if !f.run.Paired {
		f.run.Paired = true
		tx.SetFact(paired.Key().Uint(f.run.Position), nil)
	}
}

const digestSize = 16

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return string(sum[:digestSize])
}
