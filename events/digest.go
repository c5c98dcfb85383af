package events

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest is a SHA-256 hash: hex in JSON, and absent when zero.
type Digest [sha256.Size]byte

// IsZero reports whether the digest is absent.
func (d Digest) IsZero() bool { return d == Digest{} }

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText returns lower-case hex.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads lower-case hex.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != 2*len(d) || !isLowerHex(string(text)) {
		return fmt.Errorf("%.80q is not 64 lower-case hex digits", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// MarshalBinary returns the 32 bytes, which is how the log stores a digest.
func (d Digest) MarshalBinary() ([]byte, error) { return d[:], nil }

// UnmarshalBinary reads what MarshalBinary returned.
func (d *Digest) UnmarshalBinary(b []byte) error {
	if len(b) != len(d) {
		return fmt.Errorf("a digest has %d bytes, not %d", len(d), len(b))
	}
	copy(d[:], b)
	return nil
}

// Tally is the count and digest of a run's events. An event that closes a run holds the
// tally of the others, so that a proof can show that none was left out.
type Tally struct {
	Events uint64 `json:"events"`
	Digest Digest `json:"digest"`
}

// Add counts one more event: the new digest is SHA-256(old digest ‖ leaf).
func (t *Tally) Add(leaf []byte) {
	h := sha256.New()
	h.Write(t.Digest[:])
	h.Write(leaf)
	h.Sum(t.Digest[:0])
	t.Events++
}
