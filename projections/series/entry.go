package series

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Entry is a result without its samples.
type Entry struct {
	Series uint64
	// Index counts the origin's results from 0.
	Index int
	// IngestKey is empty for harness output; see [Origin.Ref].
	IngestKey string
	Traits
	estimates [analysis.EstimatorCount]float64
	highest   float64
	samples   int
	// spread is that of [analysis.Spread]. It needs few digits.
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
func (e *Entry) Estimate(by analysis.Estimator) (float64, bool) {
	return e.estimates[by], !math.IsNaN(e.estimates[by])
}

// summaryDF is the degrees of freedom granted to a spread whose samples are not
// given. Harnesses that print only summaries take ten samples or more.
const summaryDF = 9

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

// TraitsOf returns those of a measurement.
func TraitsOf(m *events.Measurement) Traits {
	deterministic := m.Quantity.Deterministic
	return Traits{m.Status, m.Quantity.Better(), deterministic != nil && *deterministic, m.Kind == events.Condition}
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
	return appendText(appendFloats(b, v[analysis.Typical], v[analysis.Median], v[analysis.Mean], v[analysis.Min], e.highest), e.IngestKey)
}

// read reads the next entry of a band's tile.
func (e *Entry) read(band uint64, in *reader) {
	var values [analysis.EstimatorCount + 1]float64
	head := in.take(2)
	e.Series, e.Traits, e.Index, e.samples = band*bandSize+uint64(head[0]), unpackTraits(head[1]), int(in.uint()), int(in.uint())
	e.spread = math.Float32frombits(binary.LittleEndian.Uint32(in.take(4)))
	in.floats(values[:])
	e.estimates, e.highest, e.IngestKey = [analysis.EstimatorCount]float64(values[:]), values[analysis.EstimatorCount], in.text()
}

// skipEntry is [Entry.read] for an entry that is not wanted.
func skipEntry(in *reader) {
	const writtenOut = 0xaaaa // in the mask of appendFloats
	in.take(2)
	in.uint()
	in.uint()
	mask := binary.LittleEndian.Uint16(in.take(6)[4:])
	in.take(8 * uint64(bits.OnesCount16(mask&writtenOut)))
	in.bytes()
}
