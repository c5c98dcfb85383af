package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/minio/highwayhash"
)

// A JetStream block file, N.blk, is a run of records, which are little-endian:
//
//	size
//	4     length of the whole record; the top bit says that it has headers
//	8     sequence number
//	8     time
//	2     length of the subject, and then the subject
//	4     length of the headers, and then the headers; only if it has any
//	      the message
//	8     HighwayHash-64 of all but the lengths, keyed by the SHA-256 of "STREAM-N"
//
// We rely on this only to tell whether JetStream can be trusted with a file.
// Should it change, files look damaged and are written anew from their entries.
const (
	recordHeader = 22
	recordHash   = 8
	hasHeaders   = 1 << 31
)

type blockState int

const (
	blockSound blockState = iota
	// blockTorn ends in part of a record, as a crash leaves it.
	blockTorn
	blockBad
)

func firstSequence(block []byte) uint64 {
	if len(block) < 12 {
		return 0
	}
	return binary.LittleEndian.Uint64(block[4:])
}

// checkBlock says whether JetStream would find fault with the content of a block
// file, and returns the sequence number of the last record before any.
func checkBlock(index uint64, block []byte) (_ blockState, last uint64) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s-%d", streamName, index))
	hash, _ := highwayhash.New64(key[:]) // which fails only for a key of another size
	for rest := block; len(rest) > 0; {
		if len(rest) < recordHeader {
			return blockTorn, last
		}
		length := int(binary.LittleEndian.Uint32(rest) &^ hasHeaders)
		if length > len(rest) {
			if holdsEntry(rest) { // then it is the length that is wrong
				return blockBad, last
			}
			return blockTorn, last
		}
		subjectEnd := recordHeader + int(binary.LittleEndian.Uint16(rest[20:]))
		if length < subjectEnd+headerSize+recordHash {
			return blockBad, last
		}
		content := rest[subjectEnd : length-recordHash]
		message := content
		if binary.LittleEndian.Uint32(rest)&hasHeaders != 0 {
			headers := binary.LittleEndian.Uint32(content)
			content = content[4:]
			message = content[min(uint64(headers), uint64(len(content))):]
		}
		hash.Reset()
		hash.Write(rest[4:20])
		hash.Write(rest[recordHeader:subjectEnd])
		hash.Write(content)
		if len(message) == 0 || entrySize(message) != len(message) || !bytes.Equal(hash.Sum(nil), rest[length-recordHash:length]) {
			return blockBad, last
		}
		last, rest = firstSequence(rest), rest[length:]
	}
	return blockSound, last
}

func holdsEntry(data []byte) bool {
	for range intactEntries(data) {
		return true
	}
	return false
}
