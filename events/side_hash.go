package events

import (
	"crypto/sha256"
	"hash"
	"slices"
	"sync"

	"github.com/benchledger/benchledger/events/side"
)

// sideHash is SHA-256 that works on another core while its input is being made.
// The zero sideHash is ready to use, and needs no closing.
type sideHash struct {
	h              hash.Hash
	pending, spare []byte
	worker         side.Worker
	// summing lets several callers ask for the sum at once, though it takes in what is pending.
	summing sync.Mutex
}

func (s *sideHash) write(b []byte) {
	const chunkSize = 16 << 10
	if s.h == nil {
		s.h = sha256.New()
	}
	if len(s.pending) >= chunkSize/16 && cap(s.pending) < chunkSize { // more will come, then
		s.pending = slices.Grow(s.pending, 2*chunkSize)
	}
	s.pending = append(s.pending, b...)
	if len(s.pending) >= chunkSize && s.worker.Idle() {
		chunk, h := s.pending, s.h
		s.pending, s.spare = s.spare[:0], chunk
		s.worker.Start(func() { h.Write(chunk) })
	}
}

func (s *sideHash) sum() (d Digest) {
	s.summing.Lock()
	defer s.summing.Unlock()
	s.write(nil)
	s.worker.Wait()
	if len(s.pending) > 0 {
		s.h.Write(s.pending)
		s.pending = s.pending[:0]
	}
	s.h.Sum(d[:0])
	return d
}
