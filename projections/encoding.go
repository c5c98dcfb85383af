package projections

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Key is a row's key: a table's name and fields, which sort in that order.
// Methods append in place, so extend one key in one way at a time.
type Key []byte

// Table names a family of rows. By convention it starts with its projection's
// name, or an abbreviation where rows are many.
type Table string

// Key starts a key in the table.
func (t Table) Key() Key { return make(Key, 0, 96).Text(string(t)) }

// Text appends a string that holds no NUL.
func (k Key) Text(s string) Key { return append(append(k, s...), 0) }

// Uint appends a number in as few bytes as keep the order.
func (k Key) Uint(n uint64) Key {
	var digits [8]byte
	binary.BigEndian.PutUint64(digits[:], n)
	size := (bits.Len64(n) + 7) / 8
	return append(append(k, byte(size)), digits[8-size:]...)
}

// Int appends a signed number.
func (k Key) Int(n int64) Key { return binary.BigEndian.AppendUint64(k, uint64(n)^(1<<63)) }

// CutUint reads a number that Uint appended from the start of k.
func (k Key) CutUint() (n uint64, rest Key) {
	end := 1 + int(k[0])
	for _, digit := range k[1:end] {
		n = n<<8 | uint64(digit)
	}
	return n, k[end:]
}

// End returns the first key after all those that start with k.
func (k Key) End() Key {
	end := append(Key(nil), k...)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}

const versionSize = 8

// version returns a copy of k that ends in a position, such that the newest sorts first.
func (k Key) version(position uint64) Key {
	return binary.BigEndian.AppendUint64(k[:len(k):len(k)], ^position)
}

// Encode returns a row's value as msgpack. Equal values must give equal bytes, so
// T may hold no map that does not sort itself. Rows too many for this to be fast
// enough are coded by hand.
func Encode[T any](v *View, value T) []byte {
	var out bytes.Buffer
	enc := msgpack.GetEncoder()
	defer msgpack.PutEncoder(enc)
	enc.Reset(&out)
	enc.SetCustomStructTag("json")
	enc.UseArrayEncodedStructs(true) // fast and small; a new field needs a new projection version anyway
	enc.UseCompactInts(true)
	v.Fail(enc.Encode(&value))
	return out.Bytes()
}

// Decode reads what [Encode] returned.
func Decode[T any](v *View, data []byte) (value T) {
	v.Spend(128 + 4*len(data))
	dec := msgpack.GetDecoder()
	defer msgpack.PutDecoder(dec)
	dec.Reset(bytes.NewReader(data))
	dec.SetCustomStructTag("json")
	if err := dec.Decode(&value); err != nil {
		v.Fail(fmt.Errorf("decode %T: %w", value, err))
	}
	return value
}

// Fact reads and decodes a fact.
func Fact[T any](v *View, key Key) (value T, ok bool) {
	data, ok := v.Fact(key)
	if ok {
		value = Decode[T](v, data)
	}
	return value, ok
}

// Latest reads and decodes a key's newest version.
func Latest[T any](v *View, key Key) (value T, ok bool) {
	data, ok := v.Latest(key)
	if ok {
		value = Decode[T](v, data)
	}
	return value, ok
}

// Need returns a fact that other rows refer to, and fails the view if it is absent.
func Need[T any](v *View, key Key) T {
	value, ok := Fact[T](v, key)
	if !ok {
		v.Fail(fmt.Errorf("row %q is missing", []byte(key)))
	}
	return value
}

// SetFact encodes and writes a fact.
func SetFact[T any](tx *Tx, key Key, value T) { tx.SetFact(key, Encode(&tx.View, value)) }

// SetVersion encodes and writes a version.
func SetVersion[T any](tx *Tx, key Key, value T) { tx.SetVersion(key, Encode(&tx.View, value)) }

// Decoded is a memo of rows. Its values are shared, so nobody may change them.
type Decoded[T any] struct{ kept memo.Memo[rowID, T] }

type rowID struct {
	key      string
	position uint64
}

// Of is [Decode], done once for each row.
func (d *Decoded[T]) Of(v *View, row Row) T {
	return d.kept.Get(v, rowID{string(row.Key), row.Position}, row.Position, func() (T, int) {
		return Decode[T](v, row.Value), len(row.Key) + 2*len(row.Value)
	})
}
