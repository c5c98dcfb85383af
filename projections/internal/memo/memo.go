// Package memo keeps values that are decoded or derived from rows that never change, for every view of
// a database. Finding and decoding a row costs far more than using it.
package memo

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxBytes bounds all memos of a database together.
const maxBytes = 64 << 20

// Memo names values of one kind. They are shared: nobody may change them, or hand them
// to those who might.
type Memo[K comparable, T any] struct {
	_ byte // so that each has an address of its own
}

// Store has the values of all memos. When it is full, it drops those that were used longest ago.
type Store struct {
	mu     sync.Mutex
	values *simplelru.LRU[any, entry]
	size   int
}

type entry struct {
	value any
	since uint64
	size  int
}

// ownKey keeps the keys of one memo apart from those of the others.
type ownKey[K comparable, T any] struct {
	memo *Memo[K, T]
	key  K
}

// NewStore returns an empty store.
func NewStore() *Store {
	s := &Store{}
	// The library counts entries, and its limit is never reached: Keep evicts by size.
	s.values, _ = simplelru.NewLRU(maxBytes, func(_ any, old entry) { s.size -= old.size })
	return s
}

// Scope is a store as one view may use it.
type Scope struct {
	Store *Store
	// AsOf is the view's position. Rows beyond Committed may yet be discarded.
	AsOf, Committed uint64
	// Failed says that what the view has read cannot be trusted.
	Failed bool
}

// View is a projections.View.
type View interface{ Memory() Scope }

// Find returns a value that was kept, if the view includes its rows.
func (m *Memo[K, T]) Find(v View, key K) (T, bool) {
	s := v.Memory()
	s.Store.mu.Lock()
	defer s.Store.mu.Unlock()
	kept, ok := s.Store.values.Get(ownKey[K, T]{m, key})
	value, _ := kept.value.(T)
	return value, ok && kept.since <= s.AsOf
}

// Keep remembers a value whose rows all exist from a position on, unless they may yet
// be discarded. size is about how many bytes the key and the value refer to.
func (m *Memo[K, T]) Keep(v View, key K, since uint64, value T, size int) {
	const overhead = 256
	scope := v.Memory()
	if scope.Failed || since > scope.Committed {
		return
	}
	s := scope.Store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values.Remove(ownKey[K, T]{m, key}) // Add would replace it without calling back
	s.values.Add(ownKey[K, T]{m, key}, entry{value, since, overhead + size})
	s.size += overhead + size
	for s.size > maxBytes {
		s.values.RemoveOldest()
	}
}

// Get returns the value that was kept, or else loads and keeps it.
func (m *Memo[K, T]) Get(v View, key K, since uint64, load func() (value T, size int)) T {
	value, ok := m.Find(v, key)
	if !ok {
		var size int
		value, size = load()
		m.Keep(v, key, since, value, size)
	}
	return value
}
