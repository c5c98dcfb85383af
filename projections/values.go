package projections

import (
	"bytes"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
)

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
