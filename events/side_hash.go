package events

import (
	"crypto/sha256"
	"hash"
	"sync"

	"github.com/benchledger/benchledger/events/side"
)

// sideHash is SHA-256 that works on another core while its input is being made.
// The zero sideHash is ready to use, and needs no closing.
type sideHash struct {
	h hash.Hash
	// pending is nil until there is something to hash.
	pending *[]byte
	worker  side.Worker
	// summing lets several callers ask for the sum at once, though it takes in what is pending.
	summing sync.Mutex
}

var spareChunks = sync.Pool{New: func() any { return new([]byte) }}

func (s *sideHash) write(b []byte) {
	const chunkSize = 16 << 10
	if s.h == nil {
		s.h = sha256.New()
	}
	if len(b) == 0 {
		return
	}
	if s.pending == nil {
		s.pending, _ = spareChunks.Get().(*[]byte)
	}
	*s.pending = append(*s.pending, b...)
	if chunk := s.pending; len(*chunk) >= chunkSize && s.worker.Idle() {
		s.pending = nil
		s.worker.Start(func() { s.take(chunk) })
	}
}

func (s *sideHash) take(chunk *[]byte) {
	s.h.Write(*chunk)
	*chunk = (*chunk)[:0]
	spareChunks.Put(chunk)
}

func (s *sideHash) sum() (d Digest) {
	s.summing.Lock()
	defer s.summing.Unlock()
	s.write(nil)
	s.worker.Wait()
	if s.pending != nil {
		s.take(s.pending)
		s.pending = nil
	}
	s.h.Sum(d[:0])
	return d
}
