package series

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// Entry is a result as the comparator needs it.
type Entry struct {
	Series uint64
	// Index counts the origin's results from 0.
	Index int
	// IngestKey is empty for harness output; see [Origin.Ref].
	IngestKey string
	Traits
	estimates [estimatorCount]float64
}

// Traits are a result's status and how its quantity is to be judged.
type Traits struct {
	Status        events.Status
	Direction     events.Direction
	Deterministic bool
	// Condition marks what is stored and never compared.
	Condition bool
}

// Estimate returns the result's value under an estimator, if it has one.
func (e *Entry) Estimate(by Estimator) (float64, bool) {
	return e.estimates[by], !math.IsNaN(e.estimates[by])
}

var (
	statuses = [8]events.Status{
		events.StatusSuccess, events.StatusPartial, events.StatusCensored, events.StatusError, events.StatusSkipped,
	}
	directions = [4]events.Direction{"", events.LowerIsBetter, events.HigherIsBetter}
)

func traitsOf(m *events.Measurement) Traits {
	deterministic := m.Quantity.Deterministic
	return Traits{m.Status, m.Quantity.Direction, deterministic != nil && *deterministic, m.Kind == events.Condition}
}

func (t Traits) pack() byte {
	b := byte(slices.Index(statuses[:], t.Status)) | byte(slices.Index(directions[:], t.Direction))<<3
	if t.Deterministic {
		b |= 1 << 5
	}
	if t.Condition {
		b |= 1 << 6
	}
	return b
}

func unpackTraits(b byte) Traits {
	return Traits{statuses[b&7], directions[b>>3&3], b&(1<<5) != 0, b&(1<<6) != 0}
}

func (e *Entry) append(b []byte) []byte {
	b = append(binary.AppendUvarint(b, e.Series), e.pack())
	return appendText(appendFloats(b, e.estimates[:]...), e.IngestKey)
}

// Entries yields an origin's results in order. The entry is reused between calls.
func (r *Reader) Entries(o *Origin) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		var e Entry
		for row := range r.Facts(entries.Key().Uint(o.Position)) {
			for in := (reader{rest: row.Value}); len(in.rest) > 0; e.Index++ {
				e.Series, e.Traits = in.uint(), unpackTraits(in.take(1)[0])
				in.floats(e.estimates[:])
				e.IngestKey = in.text()
				if r.Fail(in.err); in.err != nil || !yield(&e) {
					return
				}
			}
		}
	}
}
