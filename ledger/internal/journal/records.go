package journal

import "encoding/binary"

// A JetStream block file is a run of records. This is all that we rely on of
// their layout, which is little-endian:
//
//	offset  size
//	0       4     length of the whole record; the top bit is a flag
//	4       8     sequence number; the top two bits are flags
const recordStart = 12

func parseRecordStart(b []byte) (length int, sequence uint64) {
	return int(binary.LittleEndian.Uint32(b) &^ (1 << 31)), binary.LittleEndian.Uint64(b[4:]) &^ (3 << 62)
}

// plausibleLength returns where a block's first record with a sequence number
// above highest starts, or the block's length. JetStream indexes a block before
// it checks any checksum, and spends memory on every number that is skipped: one
// flipped bit can take all that the machine has.
func plausibleLength(block []byte, highest uint64) int {
	for rest := block; len(rest) >= recordStart; {
		length, sequence := parseRecordStart(rest)
		if sequence > highest {
			return len(block) - len(rest)
		}
		if length < recordStart || length > len(rest) { // JetStream stops here too
			break
		}
		rest = rest[length:]
	}
	return len(block)
}

// tombstoneSize is the length of a record with no message in it.
const tombstoneSize = 30

// onlyTombstones reports a block in which JetStream has done nothing but mark
// messages as deleted. Nothing is ever deleted from a log, so they are lost ones.
func onlyTombstones(block []byte) bool {
	for rest := block; len(rest) > 0; rest = rest[tombstoneSize:] {
		if len(rest) < tombstoneSize {
			return false
		}
		if length, _ := parseRecordStart(rest); length != tombstoneSize {
			return false
		}
	}
	return len(block) > 0
}
