package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/benchledger/benchledger/events"
)

// A block is a run of whole events, in one or more Zstandard frames. Format 1 used one s2 block,
// which cannot start as a frame does. Each event is
//
//	uvarint  length of the leaf × 2, plus 1 if it is the last of its batch
//	         the leaf
//
// and the last event of a batch is followed by
//
//	uvarint  the number of events in the batch
//	32       the digest of the request that made the batch, or zeros
const (
	blockTarget = 512 << 10
	maxBlock    = blockTarget + events.MaxEventBytes + 64
)

// Item is one event in the log.
type Item struct {
	Position uint64
	Leaf     []byte
	// BatchSize and BatchDigest are set on the last event of a batch.
	BatchSize   int
	BatchDigest events.Digest
}

type block struct {
	data   []byte
	events uint32
}

var errBadBlock = errors.New("holds a malformed block")

const frameMagic = "\x28\xb5\x2f\xfd"

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlock), zstd.WithDecoderConcurrency(0)) // the options are constants
	return d
})

func (b block) decompress() ([]byte, error) {
	if bytes.HasPrefix(b.data, []byte(frameMagic)) {
		return decompressor().DecodeAll(b.data, make([]byte, 0, min(4*len(b.data), maxBlock)))
	}
	if size, err := s2.DecodedLen(b.data); err != nil || size > maxBlock {
		return nil, errBadBlock
	}
	return s2.Decode(nil, b.data)
}

// items unpacks a block whose first event is at the given position.
func (b block) items(first uint64) ([]Item, error) {
	data, err := b.decompress()
	if err != nil || int64(b.events) > int64(len(data)) {
		return nil, errBadBlock
	}
	items := make([]Item, 0, min(b.events, 1<<14))
	for len(data) > 0 && len(items) < int(b.events) {
		tag, n := binary.Uvarint(data)
		if n <= 0 || tag>>1 > uint64(len(data)-n) {
			return nil, errBadBlock
		}
		end := n + int(tag>>1)
		item := Item{Position: first + uint64(len(items)), Leaf: data[n:end:end]}
		data = data[end:]
		if tag&1 == 1 {
			size, n := binary.Uvarint(data)
			if n <= 0 || size == 0 || size > item.Position || len(data) < n+len(item.BatchDigest) {
				return nil, errBadBlock
			}
			item.BatchSize = int(size)
			data = data[n+copy(item.BatchDigest[:], data[n:]):]
		}
		items = append(items, item)
	}
	if len(data) > 0 || len(items) != int(b.events) {
		return nil, fmt.Errorf("does not hold the %d events that it lists", b.events)
	}
	return items, nil
}
