package series

import (
	"encoding/binary"
	"errors"
	"math"
)

// Entries and definitions are many, so they are coded by hand.

func appendText(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

// appendFloats writes up to eight numbers, of which NaN means absent. Two leading
// bytes have two bits for each: absent, equal to the first, or written out.
func appendFloats(b []byte, values ...float64) []byte {
	at := len(b)
	b = append(b, 0, 0)
	for i, v := range values {
		switch {
		case math.IsNaN(v):
		case i > 0 && math.Float64bits(v) == math.Float64bits(values[0]):
			b[at+i/4] |= 1 << (i % 4 * 2)
		default:
			b[at+i/4] |= 2 << (i % 4 * 2)
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
		}
	}
	return b
}

// reader keeps the first error, after which it returns zeros.
type reader struct {
	rest []byte
	err  error
}

var (
	errCutShort = errors.New("a series row is cut short")
	zeros       [8]byte
)

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.rest, r.err = nil, errCutShort
		return zeros[:min(n, 8)]
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) uint() uint64 {
	if len(r.rest) > 0 && r.rest[0] < 0x80 {
		value := r.rest[0]
		r.rest = r.rest[1:]
		return uint64(value)
	}
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		n = len(r.rest) + 1
	}
	r.take(uint64(n))
	return value
}

func (r *reader) bytes() []byte { return r.take(r.uint()) }

func (r *reader) text() string { return string(r.bytes()) }

func (r *reader) floats(into []float64) {
	mask := binary.LittleEndian.Uint16(r.take(2))
	for i := range into {
		switch mask >> (2 * i) & 3 {
		case 0:
			into[i] = math.NaN()
		case 1:
			into[i] = into[0]
		default:
			into[i] = math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
		}
	}
}
