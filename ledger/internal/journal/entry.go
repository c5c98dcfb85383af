package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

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
//	59      8     sequence number: the entry's own, from 1
//	67      4     length of the body
//	71      4     CRC-32C of the 71 bytes before it and then the body
//	75            body
//
// So an entry can be found, checked and placed in any bytes that survive. Later
// formats keep the magic, the format, the length and the CRC where they are.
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
	lengthAt        = 67
	checksumAt      = 71
	headerSize      = 75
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
	sequence uint64
	body     []byte
	// raw is the whole entry, and hash its SHA-256.
	raw  []byte
	hash events.Digest
}

func (e *entry) marshal() []byte {
	b := append(make([]byte, 0, headerSize+len(e.body)), magic...)
	b = binary.BigEndian.AppendUint16(b, folder.Format)
	b = append(append(b, byte(e.kind)), e.previous[:]...)
	b = binary.BigEndian.AppendUint64(b, uint64(e.time))
	b = binary.BigEndian.AppendUint64(b, e.first)
	b = binary.BigEndian.AppendUint32(b, e.count)
	b = binary.BigEndian.AppendUint64(b, e.sequence)
	b = binary.BigEndian.AppendUint32(b, uint32(len(e.body)))
	b = append(append(b, 0, 0, 0, 0), e.body...)
	binary.BigEndian.PutUint32(b[checksumAt:], checksum(b))
	e.raw, e.hash = b, sha256.Sum256(b)
	return b
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(raw []byte) uint32 {
	return crc32.Update(crc32.Checksum(raw[:checksumAt], castagnoli), castagnoli, raw[headerSize:])
}

// entrySize returns the size that the entry at the start of b claims, or 0 if none starts there.
func entrySize(b []byte) int {
	if len(b) < headerSize || string(b[:len(magic)]) != magic || binary.BigEndian.Uint32(b[lengthAt:]) > maxBody {
		return 0
	}
	return headerSize + int(binary.BigEndian.Uint32(b[lengthAt:]))
}

func intact(raw []byte) bool {
	return len(raw) > 0 && entrySize(raw) == len(raw) && checksum(raw) == binary.BigEndian.Uint32(raw[checksumAt:])
}

// ReadEntry reads one of several entries that follow each other, unchecked. It
// returns io.EOF after the last.
func ReadEntry(r io.Reader) ([]byte, error) {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	size := entrySize(header)
	if size == 0 {
		return nil, errors.New("what was read is not a benchledger entry")
	}
	raw := make([]byte, size)
	copy(raw, header)
	_, err := io.ReadFull(r, raw[headerSize:])
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return raw, err
}

func parseEntry(b []byte) (*entry, error) {
	if entrySize(b) == 0 {
		return nil, errors.New("is not a benchledger entry")
	}
	if !intact(b) {
		return nil, errors.New("fails its checksum")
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
		sequence: binary.BigEndian.Uint64(b[59:]),
		body:     b[headerSize:],
		raw:      b,
		hash:     sha256.Sum256(b),
	}
	if format == 0 || e.kind < packed || e.kind > closing || e.count == 0 || e.sequence == 0 || (e.kind == closing && len(e.body)%fragmentRefSize != 0) {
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

// span is a block of a closing entry: the fragments that hold it, and its positions.
type span struct {
	pieces []fragmentRef
	first  uint64
	events uint32
}

// spans lists a closing entry's blocks.
func (e *entry) spans() (all []span, err error) {
	next := span{first: e.first}
	for raw := range slices.Chunk(e.body, fragmentRefSize) {
		ref := parseFragmentRef(raw)
		next.pieces, next.events = append(next.pieces, ref), ref.events
		if ref.events > 0 {
			all, next = append(all, next), span{first: next.first + uint64(ref.events)}
		}
	}
	if next.first != e.first+uint64(e.count) || len(next.pieces) > 0 {
		return nil, errors.New("lists fragments that do not add up to its events")
	}
	return all, nil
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

// checkNext reports why e cannot follow h.
func (h Head) checkNext(e *entry) error {
	switch {
	case e.previous != h.Hash:
		return errBrokenChain
	case e.sequence != h.Sequence+1:
		return fmt.Errorf("has the number %d", e.sequence)
	case e.time < h.Time:
		return errors.New("is dated before the entry that it follows")
	case e.kind != fragment && e.first != h.Position+1:
		return fmt.Errorf("starts at position %d", e.first)
	}
	return nil
}

// Next returns the head after an entry, given whole, or why that cannot follow h.
func (h Head) Next(raw []byte) (Head, error) {
	e, err := parseEntry(raw)
	if err == nil {
		err = h.checkNext(e)
	}
	if err != nil {
		return h, fmt.Errorf("entry %d %w", h.Sequence+1, err)
	}
	return h.after(e), nil
}

// Ends reports whether h is the place just after an entry.
func (h Head) Ends(raw []byte) bool { return sha256.Sum256(raw) == h.Hash }
