package history

import (
	"sync"

	"github.com/benchledger/benchledger/projections/analysis/methods"
)

// arena has the memory of one comparison's evidence, of which no report keeps any. Judging a
// whole history would otherwise spend much of its time on allocating and collecting it.
type arena struct {
	attempts blocks[attempt]
	points   blocks[point]
	values   blocks[methods.Point]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) release() {
	a.attempts.used, a.points.used, a.values.used = 0, 0, 0
	arenas.Put(a)
}

const blockSize = 1024

type blocks[T any] struct {
	all  []*[blockSize]T
	used int
}

// take returns an empty slice with room for n items.
func (b *blocks[T]) take(n int) []T {
	if n > blockSize/4 {
		return make([]T, 0, n)
	}
	block, at := b.used/blockSize, b.used%blockSize
	if at+n > blockSize {
		block, at = block+1, 0
	}
	if block == len(b.all) {
		b.all = append(b.all, new([blockSize]T))
	}
	b.used = block*blockSize + at + n
	return b.all[block][at : at : at+n]
}
