package series

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
)

// bandSize is how many series share tiles.
const bandSize = 32

// Entry is a result without its samples.
type Entry struct {
	Series uint64
	// Index counts the origin's results from 0.
	Index int
	// IngestKey is empty for harness output; see [Origin.Ref].
	IngestKey string
	Traits
	estimates [estimatorCount]float64
	highest   float64
	samples   int
	// spread is that of [spreadOf]. It needs few digits.
	spread float32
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

// Spread returns how widely the result's samples scatter, as a standard deviation,
// and its degrees of freedom. Those are 0 if the result does not say.
func (e *Entry) Spread() (deviation float64, df int) {
	switch {
	case e.spread < 0:
		return 0, 0
	case e.samples > 1:
		return float64(e.spread), e.samples - 1
	}
	return float64(e.spread), summaryDF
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
	b = append(b, byte(e.Series%bandSize), e.pack())
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(e.Index)), uint64(e.samples))
	v := &e.estimates
	b = binary.LittleEndian.AppendUint32(b, math.Float32bits(e.spread))
	return appendText(appendFloats(b, v[Typical], v[Median], v[Mean], v[Min], e.highest), e.IngestKey)
}

// tile yields the entries of a row. The entry is reused between calls.
func (r *Reader) tile(band uint64, row []byte) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		var e Entry
		var values [estimatorCount + 1]float64
		for in := (reader{rest: row}); len(in.rest) > 0; {
			head := in.take(2)
			e.Series, e.Traits, e.Index, e.samples = band*bandSize+uint64(head[0]), unpackTraits(head[1]), int(in.uint()), int(in.uint())
			e.spread = math.Float32frombits(binary.LittleEndian.Uint32(in.take(4)))
			in.floats(values[:])
			e.estimates, e.highest, e.IngestKey = [estimatorCount]float64(values[:]), values[estimatorCount], in.text()
			if r.Fail(in.err); in.err != nil || !yield(&e) {
				return
			}
		}
	}
}

// Near is some series and their neighbours: it tells which tiles are worth reading.
type Near map[uint64]bool

// Add includes a series.
func (n Near) Add(series uint64) { n[series/bandSize] = true }

// Entries yields an origin's results: all of them if near is nil, and otherwise at
// least those of its series. The entry is reused between calls.
func (r *Reader) Entries(o *Origin, near Near) iter.Seq[*Entry] {
	tiles := r.storedTiles
	if r.cache != nil {
		tiles = r.cachedTiles
	}
	return func(yield func(*Entry) bool) {
		for band, row := range tiles(o, near) {
			for e := range r.tile(band, row) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// storedTiles yields an origin's rows with their bands. A row is valid until the next.
func (r *Reader) storedTiles(o *Origin, near Near) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		list, _ := r.Fact(tileLists.Key().Uint(o.Position))
		cursor := r.Cursor()
		defer cursor.Close()
		for in := (reader{rest: list}); len(in.rest) > 0; {
			band := in.uint()
			if near != nil && !near[band] {
				continue
			}
			key := o.tileKey(band)
			for row := range cursor.Facts(key, key.End(), false) {
				if !yield(band, row.Value) {
					return
				}
			}
		}
	}
}
