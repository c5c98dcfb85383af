// Package memo keeps values that are decoded or derived from rows that never change, for every view of
// a database. Finding and decoding a row costs far more than using it.
package memo

import (
	"slices"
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

// Store has the values of all memos. When it is full, the largest memo drops those that were used longest ago.
type Store struct {
	mu      sync.Mutex
	shelves []shelf
	size    int
}

// shelf has the values of one memo.
type shelf interface {
	bytes() int
	dropOldest()
}

type shelfOf[K comparable, T any] struct {
	memo   *Memo[K, T]
	values *simplelru.LRU[K, entry[T]]
	size   int
}

func (s *shelfOf[K, T]) bytes() int  { return s.size }
func (s *shelfOf[K, T]) dropOldest() { s.values.RemoveOldest() }

type entry[T any] struct {
	value T
	since uint64
	size  int
}

// NewStore returns an empty store.
func NewStore() *Store { return &Store{} }

// shelfIn is called with the store's lock held.
func (m *Memo[K, T]) shelfIn(store *Store) *shelfOf[K, T] {
	for _, other := range store.shelves {
		if s, ok := other.(*shelfOf[K, T]); ok && s.memo == m {
			return s
		}
	}
	s := &shelfOf[K, T]{memo: m}
	// The library counts entries, and its limit is never reached: Keep evicts by size.
	s.values, _ = simplelru.NewLRU(maxBytes, func(_ K, old entry[T]) { s.size, store.size = s.size-old.size, store.size-old.size })
	store.shelves = append(store.shelves, s)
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
	kept, ok := m.shelfIn(s.Store).values.Get(key)
	return kept.value, ok && kept.since <= s.AsOf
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
	own := m.shelfIn(s)
	own.values.Remove(key) // Add would replace it without calling back
	own.values.Add(key, entry[T]{value, since, overhead + size})
	own.size, s.size = own.size+overhead+size, s.size+overhead+size
	for s.size > maxBytes {
		slices.MaxFunc(s.shelves, func(a, b shelf) int { return a.bytes() - b.bytes() }).dropOldest()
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
