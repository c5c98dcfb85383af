package backup

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// A segment is consecutive entries of the log, byte for byte. Integers are big-endian.
//
//	size
//	8     "BLBACKUP"
//	2     store format
//	56    the head before the first entry: sequence, position, time, SHA-256
//	      the entries
//	56    the head after the last
//	4     CRC-32C of all before it
const (
	magic       = "BLBACKUP"
	headSize    = 56
	headerSize  = len(magic) + 2 + headSize
	trailerSize = headSize + 4
	// A segment is ended once it has targetSize bytes, so none passes maxSize.
	targetSize = 16 << 20
	maxSize    = targetSize + 2<<20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// segment is where a file starts and ends in the log.
type segment struct{ from, to journal.Head }

const nameLayout = "%012d-%012d.seg"

var segmentName = regexp.MustCompile(`^\d{12}-\d{12}\.seg$`)

func (s segment) name() string { return fmt.Sprintf(nameLayout, s.from.Sequence+1, s.to.Sequence) }

func appendHead(b []byte, h journal.Head) []byte {
	for _, n := range []uint64{h.Sequence, h.Position, uint64(h.Time)} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return append(b, h.Hash[:]...)
}

func parseHead(b []byte) journal.Head {
	return journal.Head{
		Sequence: binary.BigEndian.Uint64(b), Position: binary.BigEndian.Uint64(b[8:]),
		Time: int64(binary.BigEndian.Uint64(b[16:])), Hash: events.Digest(b[24:headSize]),
	}
}

func beginSegment(from journal.Head) []byte {
	return appendHead(binary.BigEndian.AppendUint16([]byte(magic), folder.Format), from)
}

func endSegment(data []byte, to journal.Head) []byte {
	data = appendHead(data, to)
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// parseSegment checks the file's checksum, which is quick, and not its entries.
func parseSegment(data []byte) (segment, error) {
	end := len(data) - trailerSize
	switch {
	case end < headerSize:
		return segment{}, errors.New("is cut short")
	case !bytes.HasPrefix(data, []byte(magic)):
		return segment{}, errors.New("does not start as a segment does")
	case crc32.Checksum(data[:end+headSize], castagnoli) != binary.BigEndian.Uint32(data[end+headSize:]):
		return segment{}, errors.New("fails its checksum: it was changed or cut short")
	}
	if format := binary.BigEndian.Uint16(data[len(magic):]); format > folder.Format {
		return segment{}, fmt.Errorf("has store format %d and was %w", format, events.ErrNewer)
	}
	s := segment{parseHead(data[headerSize-headSize:]), parseHead(data[end:])}
	if s.to.Sequence <= s.from.Sequence || binary.BigEndian.Uint16(data[len(magic):]) == 0 {
		return segment{}, errors.New("has a malformed header")
	}
	return s, nil
}
