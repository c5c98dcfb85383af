package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/benchledger/benchledger/events"
)

// A block is an s2-compressed run of whole events. Each is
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

// Pack gathers whole batches that are to become visible together.
type Pack struct {
	blocks []block
	open   []byte
	events uint32 // in open
	last   int    // offset in open of the last event
	batch  int    // events since the last EndBatch
	total  int
}

// Len returns the number of events added.
func (p *Pack) Len() int { return p.total }

// Grow makes room for about n more bytes of leaves.
func (p *Pack) Grow(n int) { p.open = slices.Grow(p.open, min(n, blockTarget)) }

// Add adds an event to the current batch.
func (p *Pack) Add(leaf []byte) {
	if len(p.open) >= blockTarget {
		p.compress()
	}
	p.last = len(p.open)
	p.open = append(binary.AppendUvarint(p.open, uint64(len(leaf))<<1), leaf...)
	p.events++
	p.batch++
	p.total++
}

// EndBatch ends the current batch, which must not be empty.
func (p *Pack) EndBatch(digest events.Digest) {
	p.open[p.last] |= 1
	p.open = append(binary.AppendUvarint(p.open, uint64(p.batch)), digest[:]...)
	p.batch = 0
}

func (p *Pack) compress() {
	if p.events > 0 {
		p.blocks = append(p.blocks, block{append([]byte(nil), s2.Encode(nil, p.open)...), p.events})
		p.open, p.events = p.open[:0], 0
	}
}

// storedSize is about what the compressed blocks will take on disk.
func (p *Pack) storedSize() (size int64) {
	for _, b := range p.blocks {
		size += int64(len(b.data)) + 1024
	}
	return size
}

var errBadBlock = errors.New("holds a malformed block")

// items unpacks a block whose first event is at the given position.
func (b block) items(first uint64) ([]Item, error) {
	if size, err := s2.DecodedLen(b.data); err != nil || size > maxBlock || int64(b.events) > int64(size) {
		return nil, errBadBlock
	}
	data, err := s2.Decode(nil, b.data)
	if err != nil {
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
