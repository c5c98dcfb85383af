package series

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/benchledger/benchledger/projections/analysis"
)

// A tile is entries, each
//
//	1   twice the width of its packed numbers, plus 1 if a head follows
//	    the head: the series within the band, the traits and the kinds of the packed numbers, a byte
//	    each; the index and the number of samples as uvarints; the ingest key as text
//	8   the typical value
//	4   the spread
//	    the packed numbers
//
// An entry without a head is like the one before it, in the next series and with the next index.
const fixedSize = 12

// packedFloats are four numbers near a base, of which NaN means absent.
type packedFloats struct {
	// kinds has two bits for each: absent, equal to the base, or written.
	kinds byte
	width int
	// written has how far the bits of each such number are from the base's, zigzagged, in width bytes.
	written []byte
}

const (
	equalToBase = 1
	writtenOut  = 2
	allWritten  = 0b10101010
)

// pack reuses the room of what it held.
func (p *packedFloats) pack(values *[analysis.EstimatorCount]float64, base float64) {
	var distances [len(values)]uint64
	var widest uint64
	p.kinds = 0
	for i, v := range values {
		d := int64(math.Float64bits(v) - math.Float64bits(base))
		switch {
		case math.IsNaN(v):
		case d == 0:
			p.kinds |= equalToBase << (2 * i)
		default:
			p.kinds |= writtenOut << (2 * i)
			distances[i] = uint64(d<<1 ^ d>>63)
			widest |= distances[i]
		}
	}
	p.width, p.written = (bits.Len64(widest)+7)/8, p.written[:0]
	for _, d := range distances {
		if d != 0 {
			p.written = binary.LittleEndian.AppendUint64(p.written, d)[:len(p.written)+p.width]
		}
	}
}

func (p *packedFloats) at(i int, base float64) float64 {
	switch p.kinds >> (2 * i) & 3 {
	case 0:
		return math.NaN()
	case equalToBase:
		return base
	}
	var digits [8]byte
	before := bits.OnesCount8(p.kinds & allWritten & (1<<(2*i) - 1))
	copy(digits[:], p.written[before*p.width:][:p.width])
	d := binary.LittleEndian.Uint64(digits[:])
	return math.Float64frombits(math.Float64bits(base) + (d>>1 ^ -(d & 1)))
}

// tileWriter makes a tile.
type tileWriter struct {
	tile []byte
	last entryHead
}

type entryHead struct {
	series         uint64
	index, samples int
	traits, kinds  byte
	key            string
}

func (w *tileWriter) add(e *Entry) {
	head := entryHead{e.Series, e.Index, e.samples, e.pack(), e.others.kinds, e.IngestKey}
	w.last.series++
	w.last.index++
	b, flags := w.tile, byte(e.others.width<<1)
	if len(b) > 0 && head == w.last {
		b = append(b, flags)
	} else {
		b = append(b, flags|1, byte(e.Series%bandSize), head.traits, head.kinds)
		b = appendText(binary.AppendUvarint(binary.AppendUvarint(b, uint64(e.Index)), uint64(e.samples)), e.IngestKey)
	}
	b = binary.LittleEndian.AppendUint64(b, math.Float64bits(e.typical))
	b = binary.LittleEndian.AppendUint32(b, math.Float32bits(e.spread))
	b = append(b, e.others.written...)
	w.tile, w.last = b, head
}

// readTile overwrites e with each entry of a band's tile, for as long as visit says. e then refers to the tile.
func readTile(tile []byte, band uint64, e *Entry, visit func() bool) error {
	for at := 0; at < len(tile); {
		flags := tile[at]
		at++
		e.Series++
		e.Index++
		if flags&1 == 1 {
			in := reader{rest: tile[at:]}
			head := in.take(3)
			e.Series, e.Traits, e.others.kinds = band*bandSize+uint64(head[0]), unpackTraits(head[1]), head[2]
			e.Index, e.samples, e.IngestKey = int(in.uint()), int(in.uint()), in.text()
			at = len(tile) - len(in.rest)
		}
		e.others.width = int(flags >> 1)
		end := at + fixedSize + e.others.width*bits.OnesCount8(e.others.kinds&allWritten)
		if end > len(tile) {
			return errCutShort
		}
		body := tile[at:end]
		e.typical, e.spread = math.Float64frombits(binary.LittleEndian.Uint64(body)), math.Float32frombits(binary.LittleEndian.Uint32(body[8:]))
		e.others.written, at = body[fixedSize:], end
		if !visit() {
			break
		}
	}
	return nil
}
