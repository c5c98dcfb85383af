// Package memo keeps values that are decoded or derived from rows that never change, for every view of
// a database. Finding and decoding a row costs far more than using it.
package memo

import "sync"

// maxBytes bounds all memos of a database together.
const maxBytes = 64 << 20

// Memo names values of one kind. They are shared: nobody may change them, or hand them
// to those who might.
type Memo[K comparable, T any] struct {
	_ byte // so that each has an address of its own
}

// Store has the values of all memos. When it is full, it starts again.
type Store struct {
	mu     sync.RWMutex
	tables map[table]table
	size   int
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

// table is a Memo, or the map that has its values.
type table interface{ isTable() }

func (*Memo[K, T]) isTable() {}

type remembered[K comparable, T any] map[K]struct {
	value T
	since uint64
}

func (remembered[K, T]) isTable() {}

// Find returns a value that was kept, if the view includes its rows.
func (m *Memo[K, T]) Find(v View, key K) (T, bool) {
	s := v.Memory()
	s.Store.mu.RLock()
	defer s.Store.mu.RUnlock()
	values, _ := s.Store.tables[m].(remembered[K, T])
	kept, ok := values[key]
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
	if s.size > maxBytes || s.tables == nil {
		s.tables, s.size = map[table]table{}, 0
	}
	values, ok := s.tables[m].(remembered[K, T])
	if !ok {
		values = remembered[K, T]{}
		s.tables[m] = values
	}
	kept := values[key]
	kept.value, kept.since = value, since
	values[key], s.size = kept, s.size+overhead+size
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
