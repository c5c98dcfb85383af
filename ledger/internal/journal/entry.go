package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// An entry is one JetStream message. Integers are big-endian.
//
//	offset  size
//	0       4     "BLGR"
//	4       2     store format
//	6       1     kind: 1 packed, 2 fragment, 3 closing
//	7       32    SHA-256 of the whole previous entry; zeros in the first
//	39      8     time of appending, in nanoseconds since 1970; it never goes back
//	47      8     position of the entry's first event; 0 in a fragment
//	55      4     number of events; in a fragment, its number from 1
//	59            body
//
// The body of a packed entry is one block (see block.go). Events that need more
// go as fragments, whose bodies are blocks or pieces of one, and then a closing
// entry, whose body has for each fragment:
//
//	0       8     its sequence number
//	8       32    its SHA-256
//	40      4     the events in the block that it ends, or 0 if the block goes on
//
// Fragments that no closing entry lists stay in the chain and mean nothing.
const (
	magic           = "BLGR"
	headerSize      = 59
	fragmentRefSize = 44
	// maxBody leaves room for NATS headers in a message of 1 MiB.
	maxBody = 1<<20 - 4096
)

type entryKind uint8

const (
	packed entryKind = iota + 1
	fragment
	closing
)

type entry struct {
	kind     entryKind
	previous events.Digest
	time     int64
	first    uint64
	count    uint32
	body     []byte
	hash     events.Digest
}

func (e *entry) marshal() []byte {
	b := append(make([]byte, 0, headerSize+len(e.body)), magic...)
	b = binary.BigEndian.AppendUint16(b, folder.Format)
	b = append(append(b, byte(e.kind)), e.previous[:]...)
	b = binary.BigEndian.AppendUint64(b, uint64(e.time))
	b = binary.BigEndian.AppendUint64(b, e.first)
	b = binary.BigEndian.AppendUint32(b, e.count)
	b = append(b, e.body...)
	e.hash = sha256.Sum256(b)
	return b
}

func parseEntry(b []byte) (*entry, error) {
	if len(b) < headerSize || string(b[:4]) != magic {
		return nil, errors.New("is not a benchledger entry")
	}
	format := binary.BigEndian.Uint16(b[4:])
	if format > folder.Format {
		return nil, fmt.Errorf("has store format %d and was %w", format, events.ErrNewer)
	}
	e := &entry{
		kind:     entryKind(b[6]),
		previous: events.Digest(b[7:39]),
		time:     int64(binary.BigEndian.Uint64(b[39:])),
		first:    binary.BigEndian.Uint64(b[47:]),
		count:    binary.BigEndian.Uint32(b[55:]),
		body:     b[headerSize:],
		hash:     sha256.Sum256(b),
	}
	if format == 0 || e.kind < packed || e.kind > closing || e.count == 0 || (e.kind == closing && len(e.body)%fragmentRefSize != 0) {
		return nil, errors.New("has a malformed header")
	}
	return e, nil
}

type fragmentRef struct {
	sequence uint64
	hash     events.Digest
	events   uint32
}

func (r fragmentRef) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, r.sequence)
	return binary.BigEndian.AppendUint32(append(b, r.hash[:]...), r.events)
}

func parseFragmentRef(b []byte) fragmentRef {
	return fragmentRef{binary.BigEndian.Uint64(b), events.Digest(b[8:40]), binary.BigEndian.Uint32(b[40:])}
}

// Head is a place in the log: just after an entry. The zero Head is the start.
type Head struct {
	// Sequence counts entries, and Position events.
	Sequence, Position uint64
	// Time is when the entry was appended, in nanoseconds since 1970.
	Time int64
	Hash events.Digest
}

// after returns the head once e follows h.
func (h Head) after(e *entry) Head {
	next := Head{h.Sequence + 1, h.Position, e.time, e.hash}
	if e.kind != fragment {
		next.Position += uint64(e.count)
	}
	return next
}

// admits reports why e cannot follow h.
func (h Head) admits(e *entry) error {
	switch {
	case e.previous != h.Hash:
		return errors.New("breaks the hash chain: it, or the entry before it, was changed")
	case e.time < h.Time:
		return errors.New("is dated before the entry that it follows")
	case e.kind != fragment && e.first != h.Position+1:
		return fmt.Errorf("starts at position %d", e.first)
	}
	return nil
}
