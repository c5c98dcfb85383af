package journal

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/benchledger/benchledger/events"
)

// frameTarget is small, so that little is left to compress once the last event is admitted.
const frameTarget = 32 << 10

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		// The options are constants. An entry has a checksum of its own.
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(2*frameTarget))
		return e
	})
	spareFrames = sync.Pool{New: func() any { return new(frame) }}
)

// frame is events that are compressed together.
type frame struct {
	plain, compressed []byte
	events            uint32
}

func (f *frame) compress() { f.compressed = compressor().EncodeAll(f.plain, f.compressed[:0]) }

// Pack gathers whole batches that are to become visible together, and compresses them on another core.
type Pack struct {
	blocks []block
	// frames are those of the block that is being filled, and size their bytes before compression.
	frames      []*frame
	size        int
	compressing sync.WaitGroup
	last        int // offset of the last event in its frame
	batch       int // events since the last EndBatch
	total       int
}

// Len returns the number of events added.
func (p *Pack) Len() int { return p.total }

func (p *Pack) open() *frame { return p.frames[len(p.frames)-1] }

// Add adds an event to the current batch.
func (p *Pack) Add(leaf []byte) {
	if p.size >= blockTarget {
		p.endBlock()
	}
	if len(p.frames) == 0 || len(p.open().plain) >= frameTarget {
		p.startFrame()
	}
	f := p.open()
	p.last = len(f.plain)
	f.plain = append(binary.AppendUvarint(f.plain, uint64(len(leaf))<<1), leaf...)
	p.size += len(f.plain) - p.last
	f.events++
	p.batch++
	p.total++
}

// EndBatch ends the current batch, which must not be empty.
func (p *Pack) EndBatch(digest events.Digest) {
	f := p.open()
	before := len(f.plain)
	f.plain[p.last] |= 1
	f.plain = append(binary.AppendUvarint(f.plain, uint64(p.batch)), digest[:]...)
	p.size, p.batch = p.size+len(f.plain)-before, 0
}

func (p *Pack) startFrame() {
	if len(p.frames) > 0 {
		p.compressing.Go(p.open().compress)
	}
	f, _ := spareFrames.Get().(*frame)
	f.plain, f.events = f.plain[:0], 0
	p.frames = append(p.frames, f)
}

func (p *Pack) endBlock() {
	if len(p.frames) == 0 {
		return
	}
	p.open().compress()
	p.compressing.Wait()
	size := 0
	for _, f := range p.frames {
		size += len(f.compressed)
	}
	b := block{data: make([]byte, 0, size)}
	for _, f := range p.frames {
		b.data, b.events = append(b.data, f.compressed...), b.events+f.events
		spareFrames.Put(f)
	}
	p.blocks, p.frames, p.size = append(p.blocks, b), nil, 0
}

// storedSize is about what the compressed blocks will take on disk.
func (p *Pack) storedSize() (size int64) {
	for _, b := range p.blocks {
		size += int64(len(b.data)) + 1024
	}
	return size
}
