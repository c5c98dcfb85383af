package projections

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/benchledger/benchledger/projections/internal/memo"
)

// ErrDamaged is wrapped by errors that a rebuild from the log will cure.
var ErrDamaged = errors.New("the projections are damaged")

// View reads the projections as they stood at the end of some batch.
//
// A read that fails acts as if the row were absent and is kept for [View.Err].
// Whoever made the view checks that before trusting any answer.
type View struct {
	reader pebble.Reader
	asOf   uint64
	err    error
	// memory is the database's. Rows beyond the position committed are a [Tx]'s own.
	memory    *memo.Store
	committed uint64
	meter     *meter
	// later writes the rows that a [Tx] has put off.
	later func()
}

// CatchUp has the rows written that [Tx.PutOff] was given. Whoever reads such rows calls it first.
func (v *View) CatchUp() {
	if write := v.later; write != nil {
		v.later = nil
		write()
	}
}

// Position returns the last event that the view includes.
func (v *View) Position() uint64 { return v.asOf }

// Memory lets read models share what they decode.
func (v *View) Memory() memo.Scope {
	return memo.Scope{Store: v.memory, AsOf: v.asOf, Committed: v.committed, Failed: v.err != nil}
}

// Err returns the first failure of a read.
func (v *View) Err() error { return v.err }

// Fail records that rows are unreadable or contradict each other.
func (v *View) Fail(err error) {
	if v.err == nil && err != nil {
		v.err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
}

// Row is a fact or a version. Its slices are valid until the next row is read.
type Row struct {
	// Key has no version at its end.
	Key      Key
	Value    []byte
	Position uint64
}

// Fact returns the value of a fact.
func (v *View) Fact(key Key) ([]byte, bool) {
	stored, closer, err := v.reader.Get(key)
	if err != nil {
		if !errors.Is(err, pebble.ErrNotFound) {
			v.Fail(err)
		}
		return nil, false
	}
	row, ok := v.fact(key, stored)
	value := bytes.Clone(row.Value)
	v.Fail(closer.Close())
	return value, ok
}

func (v *View) fact(key, stored []byte) (Row, bool) {
	position, n := binary.Uvarint(stored)
	if n <= 0 {
		v.Fail(fmt.Errorf("row %q has no position", key))
		return Row{}, false
	}
	return Row{key, stored[n:], position}, position <= v.asOf
}

// Latest returns the value of a key's newest version.
func (v *View) Latest(key Key) ([]byte, bool) {
	c := v.Cursor()
	defer c.Close()
	if !c.bound(key.version(v.asOf), key.version(0)) || !c.it.First() {
		return nil, false
	}
	return bytes.Clone(c.it.Value()), true
}

// Facts yields the facts whose keys start with prefix, in order.
func (v *View) Facts(prefix Key) iter.Seq[Row] { return v.scan(prefix, prefix.End(), false) }

// FactsFrom yields the facts from key lower up to, and without, upper.
func (v *View) FactsFrom(lower, upper Key) iter.Seq[Row] { return v.scan(lower, upper, false) }

// FactsBefore yields the facts below key upper, down to lower, last first.
func (v *View) FactsBefore(lower, upper Key) iter.Seq[Row] { return v.scan(lower, upper, true) }

func (v *View) scan(lower, upper Key, backward bool) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		c := v.Cursor()
		defer c.Close()
		c.Facts(lower, upper, backward)(yield)
	}
}

// Versions yields the newest version of each key that starts with prefix, in
// order. It seeks past the others, so a key's history costs nothing.
func (v *View) Versions(prefix Key) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		c := v.Cursor()
		defer c.Close()
		var key Key
		for ok := c.bound(prefix, prefix.End()) && c.it.First(); ok; {
			stored := c.it.Key()
			key = append(key[:0], stored[:len(stored)-versionSize]...)
			position := ^binary.BigEndian.Uint64(stored[len(key):])
			if position > v.asOf {
				ok = c.it.SeekGE(key.version(v.asOf))
				continue
			}
			if !yield(Row{key, c.it.Value(), position}) {
				return
			}
			ok = c.it.Next()
			if ok && bytes.HasPrefix(c.it.Key(), key) {
				ok = c.it.SeekGE(key.End())
			}
		}
	}
}

// Cursor makes many short scans cheaper than a new iterator for each. It serves
// one scan at a time, and sees the rows that existed at its first.
type Cursor struct {
	view *View
	it   *pebble.Iterator
}

// Cursor returns a cursor, which must be closed.
func (v *View) Cursor() *Cursor { return &Cursor{view: v} }

// Close releases the cursor.
func (c *Cursor) Close() {
	if c.it != nil {
		c.view.Fail(c.it.Close())
	}
}

func (c *Cursor) bound(lower, upper Key) bool {
	if c.it != nil {
		c.view.Fail(c.it.Error())
		c.it.SetBounds(lower, upper)
		return true
	}
	it, err := c.view.reader.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	c.view.Fail(err)
	c.it = it
	return err == nil
}

// Facts yields the facts from key lower up to, and without, upper.
func (c *Cursor) Facts(lower, upper Key, backward bool) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		if !c.bound(lower, upper) {
			return
		}
		start, step := c.it.First, c.it.Next
		if backward {
			start, step = c.it.Last, c.it.Prev
		}
		for ok := start(); ok; ok = step() {
			if row, visible := c.view.fact(c.it.Key(), c.it.Value()); visible && !yield(row) {
				return
			}
		}
	}
}

// meter adds up what a query keeps in memory.
type meter struct {
	spend func(bytes int) error
	// untold is what spend has not been told of yet.
	untold int
}

// overspent is the panic that carries a meter's refusal out of a query, however deep that is.
type overspent struct{ error }

// Metered runs a query of the view, and ends it with spend's error as soon as spend refuses what it keeps.
func Metered[T any](v *View, spend func(bytes int) error, query func() (T, error)) (answer T, err error) {
	outer := v.meter
	v.meter = &meter{spend: spend}
	defer func() {
		v.meter = outer
		switch cause := recover().(type) {
		case nil:
		case overspent:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return query()
}

// Spend says that the query is about to keep some bytes until its answer is sent, that
// answer's JSON included. Call it wherever memory grows with the ledger; [Decode] does so
// for rows. Under [Metered] it may not return, so release what you hold with defer.
func (v *View) Spend(bytes int) {
	const step = 64 << 10
	m := v.meter
	if m == nil {
		return
	}
	m.untold += bytes
	if m.untold < step {
		return
	}
	if err := m.spend(m.untold); err != nil {
		panic(overspent{err})
	}
	m.untold = 0
}
