package events

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// packer writes msgpack. Structs become maps keyed by their JSON names, with empty fields left out.
// What every result has is written by hand, and gives the library's bytes. It keeps the first error.
type packer struct {
	buf []byte
	enc *msgpack.Encoder
	err error
}

func (p *packer) reset() { p.buf, p.err = p.buf[:0], nil }

func (p *packer) Write(b []byte) (int, error) {
	p.buf = append(p.buf, b...)
	return len(b), nil
}

func (p *packer) WriteByte(c byte) error {
	p.buf = append(p.buf, c)
	return nil
}

func (p *packer) do(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *packer) library() *msgpack.Encoder {
	if p.enc == nil {
		p.enc = msgpack.NewEncoder(p)
		p.enc.SetCustomStructTag("json")
		p.enc.SetOmitEmpty(true)
		p.enc.UseCompactInts(true)
	}
	return p.enc
}

// array starts one of under 16 items.
func (p *packer) array(items byte) { p.buf = append(p.buf, msgpcode.FixedArrayLow|items) }

func (p *packer) absent() { p.buf = append(p.buf, msgpcode.Nil) }

func (p *packer) uint(n uint64) {
	switch {
	case n <= math.MaxInt8:
		p.buf = append(p.buf, byte(n))
	case n <= math.MaxUint32:
		p.number(msgpcode.Uint8, int(n))
	default:
		p.buf = binary.BigEndian.AppendUint64(append(p.buf, msgpcode.Uint64), n)
	}
}

// number writes n in 1, 2 or 4 bytes. The codes for those follow each other, from first.
func (p *packer) number(first byte, n int) {
	switch {
	case n <= math.MaxUint8:
		p.buf = append(p.buf, first, byte(n))
	case n <= math.MaxUint16:
		p.buf = binary.BigEndian.AppendUint16(append(p.buf, first+1), uint16(n))
	default:
		p.buf = binary.BigEndian.AppendUint32(append(p.buf, first+2), uint32(n))
	}
}

func (p *packer) str(s string) {
	if len(s) <= int(msgpcode.FixedStrMask) {
		p.buf = append(p.buf, msgpcode.FixedStrLow|byte(len(s)))
	} else {
		p.number(msgpcode.Str8, len(s))
	}
	p.buf = append(p.buf, s...)
}

func (p *packer) bytes(b []byte) {
	p.number(msgpcode.Bin8, len(b))
	p.buf = append(p.buf, b...)
}

// encodeSorted gives a map the same bytes every time, which the library does not.
func encodeSorted[V any](enc *msgpack.Encoder, m map[string]V) error {
	err := enc.EncodeMapLen(len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		err = errors.Join(err, enc.EncodeString(key), enc.Encode(m[key]))
	}
	return err
}

// unpacker reads what a packer wrote. It keeps the first error, after which it reads only empty values.
type unpacker struct {
	rest []byte
	err  error
	in   bytes.Reader
	dec  *msgpack.Decoder
}

func (u *unpacker) do(err error) {
	if u.err == nil && err != nil {
		u.err, u.rest = err, nil
	}
}

// next takes a value without its children, if it is of a wanted kind, and counts those.
func (u *unpacker) next(what string, wanted bool) (value []byte, children uint64) {
	size, children, err := packedHeader(u.rest)
	switch {
	case err != nil:
		u.do(err)
	case size > uint64(len(u.rest)):
		u.do(errCutShort)
	case !wanted:
		u.do(fmt.Errorf("msgpack code %#x is not that of %s", u.rest[0], what))
	default:
		value, u.rest = u.rest[:size], u.rest[size:]
	}
	return value, children
}

// array starts one of under 16 items.
func (u *unpacker) array(want byte) {
	c := u.peek()
	_, items := u.next("an array", msgpcode.IsFixedArray(c) || c == msgpcode.Array16 || c == msgpcode.Array32)
	if items != uint64(want) && u.err == nil {
		u.do(fmt.Errorf("an array has %d items, not %d", items, want))
	}
}

// absent takes a nil, if that is next.
func (u *unpacker) absent() bool {
	found := len(u.rest) > 0 && u.rest[0] == msgpcode.Nil
	if found {
		u.rest = u.rest[1:]
	}
	return found
}

// uint returns the bits of any integer.
func (u *unpacker) uint() (n uint64) {
	c := u.peek()
	value, _ := u.next("an integer", msgpcode.IsFixedNum(c) || (c >= msgpcode.Uint8 && c <= msgpcode.Int64))
	if len(value) <= 1 {
		return uint64(int8(c))
	}
	if c >= msgpcode.Int8 && int8(value[1]) < 0 {
		n = math.MaxUint64
	}
	for _, digit := range value[1:] {
		n = n<<8 | uint64(digit)
	}
	return n
}

// bytes returns a string's or a byte string's content without copying it.
func (u *unpacker) bytes() []byte {
	c, rest := u.peek(), u.rest
	if end := 1 + int(c&msgpcode.FixedStrMask); msgpcode.IsFixedString(c) && end <= len(rest) {
		u.rest = rest[end:]
		return rest[1:end]
	}
	value, _ := u.next("a string", c == msgpcode.Nil || msgpcode.IsString(c) || msgpcode.IsBin(c))
	switch {
	case len(value) <= 1:
		return nil
	case msgpcode.IsBin(c):
		return value[1+1<<(c-msgpcode.Bin8):]
	}
	return value[1+1<<(c-msgpcode.Str8):]
}

// str reads a string. It returns like if that is equal, which saves allocating
// the names that neighbouring events share.
func (u *unpacker) str(like string) string {
	if b := u.bytes(); string(b) != like {
		return string(b)
	}
	return like
}

func (u *unpacker) peek() byte {
	if len(u.rest) > 0 {
		return u.rest[0]
	}
	return msgpcode.Nil
}

// last has the library decode all that is left, which is one value inside some arrays.
func (u *unpacker) last(into any, depth int) {
	u.do(checkPacked(u.rest, depth))
	if u.err != nil {
		return
	}
	if u.dec == nil {
		u.dec = msgpack.NewDecoder(&u.in)
		u.dec.SetCustomStructTag("json")
		u.dec.DisallowUnknownFields(true)
	}
	u.in.Reset(u.rest)
	u.rest = nil
	u.do(u.dec.Decode(into))
}

func skipNil(dec *msgpack.Decoder) (bool, error) {
	code, err := dec.PeekCode()
	if err != nil || code != msgpcode.Nil {
		return false, err
	}
	return true, dec.DecodeNil()
}

var errCutShort = errors.New("a length runs past the end of the event")

// checkPacked verifies that b is exactly one msgpack value, with true lengths and
// bounded depth, counted from outer. The library trusts both: eight false bytes can make it
// allocate gigabytes, and deep nesting overflows its stack.
func checkPacked(b []byte, outer int) error {
	var open [MaxDepth + 1]uint64 // values still to come at each depth
	open[outer] = 1
	for depth := outer; depth >= outer; {
		if open[depth] == 0 {
			depth--
			continue
		}
		open[depth]--
		size, children, err := packedHeader(b)
		switch {
		case err != nil:
			return err
		case size > uint64(len(b)) || children > uint64(len(b)):
			return errCutShort
		case children > MaxSamples:
			return fmt.Errorf("a list has more than %d items", MaxSamples)
		case children > 0 && depth == MaxDepth:
			return fmt.Errorf("nested more than %d deep", MaxDepth)
		case children > 0:
			depth++
			open[depth] = children
		}
		b = b[size:]
	}
	if len(b) > 0 {
		return fmt.Errorf("%d bytes follow the event", len(b))
	}
	return nil
}

// packedHeader returns how many bytes the value at the start of b takes, its
// children aside, and how many children it has.
func packedHeader(b []byte) (size, children uint64, err error) {
	if len(b) == 0 {
		return 0, 0, errCutShort
	}
	c := b[0]
	length := func(width uint64) (n uint64) {
		for _, digit := range b[1:min(1+width, uint64(len(b)))] {
			n = n<<8 | uint64(digit)
		}
		size = 1 + width
		return n
	}
	switch {
	case msgpcode.IsFixedNum(c), c == msgpcode.Nil, c == msgpcode.False, c == msgpcode.True:
		size = 1
	case msgpcode.IsFixedString(c):
		size = 1 + uint64(c&msgpcode.FixedStrMask)
	case msgpcode.IsFixedArray(c):
		size, children = 1, uint64(c&msgpcode.FixedArrayMask)
	case msgpcode.IsFixedMap(c):
		size, children = 1, 2*uint64(c&msgpcode.FixedMapMask)
	case c >= msgpcode.Uint8 && c <= msgpcode.Int64:
		size = 1 + 1<<((c-msgpcode.Uint8)%4)
	case c == msgpcode.Double:
		size = 9
	case c >= msgpcode.Str8 && c <= msgpcode.Str32:
		n := length(1 << (c - msgpcode.Str8))
		size += n
	case c >= msgpcode.Bin8 && c <= msgpcode.Bin32:
		n := length(1 << (c - msgpcode.Bin8))
		size += n
	case c == msgpcode.Array16 || c == msgpcode.Array32:
		children = length(2 << (c - msgpcode.Array16))
	case c == msgpcode.Map16 || c == msgpcode.Map32:
		children = 2 * length(2<<(c-msgpcode.Map16))
	default:
		err = fmt.Errorf("msgpack code %#x is not used in events", c)
	}
	return size, children, err
}
