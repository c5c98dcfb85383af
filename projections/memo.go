package projections

import "sync"

// maxRemembered bounds all memos of a database together, in bytes.
const maxRemembered = 64 << 20

// Memo keeps values that are decoded or derived from rows that never change, for
// every view of a database. Finding and decoding a row costs far more than using it.
// The values are shared: nobody may change them, or hand them to those who might.
type Memo[K comparable, T any] struct {
	// Size is about how many bytes a value takes.
	Size func(T) int
}

// memory has the values of all memos. When it is full, it starts again.
type memory struct {
	mu     sync.RWMutex
	tables map[table]table
	size   int
}

// table is a Memo, or the map that has its values.
type table interface{ isTable() }

func (*Memo[K, T]) isTable() {}

type remembered[K comparable, T any] map[K]struct {
	value T
	since uint64
}

func (remembered[K, T]) isTable() {}

// Find returns a value that was kept, if the view includes its rows.
func (m *Memo[K, T]) Find(v *View, key K) (T, bool) {
	v.memory.mu.RLock()
	defer v.memory.mu.RUnlock()
	values, _ := v.memory.tables[m].(remembered[K, T])
	kept, ok := values[key]
	return kept.value, ok && kept.since <= v.asOf
}

// Keep remembers a value whose rows all exist from a position on, unless they may yet be discarded.
func (m *Memo[K, T]) Keep(v *View, key K, value T, since uint64) {
	const overhead = 256
	if v.err != nil || since > v.committed {
		return
	}
	v.memory.mu.Lock()
	defer v.memory.mu.Unlock()
	if v.memory.size > maxRemembered || v.memory.tables == nil {
		v.memory.tables, v.memory.size = map[table]table{}, 0
	}
	values, ok := v.memory.tables[m].(remembered[K, T])
	if !ok {
		values = remembered[K, T]{}
		v.memory.tables[m] = values
	}
	kept := values[key]
	kept.value, kept.since = value, since
	if values[key], v.memory.size = kept, v.memory.size+overhead; m.Size != nil {
		v.memory.size += m.Size(value)
	}
}

// Get returns the value that was kept, or else loads and keeps it.
func (m *Memo[K, T]) Get(v *View, key K, since uint64, load func() T) T {
	value, ok := m.Find(v, key)
	if !ok {
		value = load()
		m.Keep(v, key, value, since)
	}
	return value
}

// Decoded is a [Memo] of rows.
type Decoded[T any] struct{ memo Memo[rowID, T] }

type rowID struct {
	key      string
	position uint64
}

// Of is [Decode], done once for each row.
func (d *Decoded[T]) Of(v *View, row Row) T {
	return d.memo.Get(v, rowID{string(row.Key), row.Position}, row.Position, func() T { return Decode[T](v, row.Value) })
}
