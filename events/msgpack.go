package events

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// packer writes msgpack. Structs become maps keyed by their JSON names, with
// empty fields left out. It keeps the first error.
type packer struct {
	buf bytes.Buffer
	enc *msgpack.Encoder
	err error
}

func (p *packer) reset() {
	if p.enc == nil {
		p.enc = msgpack.NewEncoder(&p.buf)
		p.enc.SetCustomStructTag("json")
		p.enc.SetOmitEmpty(true)
		p.enc.UseCompactInts(true)
	}
	p.buf.Reset()
	p.err = nil
}

func (p *packer) do(err error) {
	if p.err == nil {
		p.err = err
	}
}

// str writes short strings, of which every result has a dozen, without the library's indirection.
func (p *packer) str(s string) {
	if len(s) > int(msgpcode.FixedStrMask) {
		p.do(p.enc.EncodeString(s))
		return
	}
	p.buf.Write(append(append(p.buf.AvailableBuffer(), msgpcode.FixedStrLow|byte(len(s))), s...))
}

// encodeSorted gives a map the same bytes every time, which the library does not.
func encodeSorted[V any](enc *msgpack.Encoder, m map[string]V) error {
	err := enc.EncodeMapLen(len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		err = errors.Join(err, enc.EncodeString(key), enc.Encode(m[key]))
	}
	return err
}

// unpacker reads what a packer wrote. It keeps the first error.
type unpacker struct {
	src []byte
	in  bytes.Reader
	dec *msgpack.Decoder
	err error
}

func (u *unpacker) reset(src []byte) {
	if u.dec == nil {
		u.dec = msgpack.NewDecoder(&u.in)
		u.dec.SetCustomStructTag("json")
		u.dec.DisallowUnknownFields(true)
	}
	u.src = src
	u.in.Reset(src)
	u.err = checkPacked(src)
	if u.err != nil {
		u.in.Reset(nil)
	}
}

func (u *unpacker) do(err error) {
	if u.err == nil && err != nil {
		u.err = err
		u.in.Reset(nil)
	}
}

func (u *unpacker) rest() []byte { return u.src[len(u.src)-u.in.Len():] }

func (u *unpacker) array(want int) {
	n, err := u.dec.DecodeArrayLen()
	if err == nil && n != want {
		err = fmt.Errorf("an array has %d items, not %d", n, want)
	}
	u.do(err)
}

func (u *unpacker) uint() uint64 {
	n, err := u.dec.DecodeUint64()
	u.do(err)
	return n
}

// bytes returns a string's or a byte string's content without copying it.
func (u *unpacker) bytes() []byte {
	if rest := u.rest(); len(rest) > 0 && msgpcode.IsFixedString(rest[0]) && int(rest[0]&msgpcode.FixedStrMask) < len(rest) {
		end := 1 + int(rest[0]&msgpcode.FixedStrMask)
		u.in.Reset(rest[end:])
		return rest[1:end]
	}
	n, err := u.dec.DecodeBytesLen()
	u.do(err)
	if u.err != nil || n <= 0 {
		return nil
	}
	rest := u.rest()
	u.in.Reset(rest[n:])
	return rest[:n]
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
	if rest := u.rest(); len(rest) > 0 {
		return rest[0]
	}
	return msgpcode.Nil
}

func skipNil(dec *msgpack.Decoder) (bool, error) {
	code, err := dec.PeekCode()
	if err != nil || code != msgpcode.Nil {
		return false, err
	}
	return true, dec.DecodeNil()
}

var errCutShort = errors.New("a length runs past the end of the event")

// checkPacked verifies that b is exactly one msgpack value, with true lengths
// and bounded depth. The library trusts both: eight false bytes can make it
// allocate gigabytes, and deep nesting overflows its stack.
func checkPacked(b []byte) error {
	if len(b) > MaxEventBytes {
		return fmt.Errorf("the event is %d bytes long; the limit is %d", len(b), MaxEventBytes)
	}
	var open [MaxDepth + 1]uint64 // values still to come at each depth
	open[0] = 1
	for depth := 0; depth >= 0; {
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
