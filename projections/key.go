package projections

import (
	"encoding/binary"
	"math/bits"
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
