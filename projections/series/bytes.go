package series

import (
	"encoding/binary"
	"errors"
)

// Entries and definitions are many, so they are coded by hand.

func appendText(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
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
