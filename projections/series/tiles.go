package series

import (
	"bytes"
	"errors"
	"iter"

	"github.com/benchledger/benchledger/projections"
)

// bandSize is how many series share tiles.
const bandSize = 32

type tileID struct{ band, origin uint64 }

// Consecutive runs share nearly all their history.
var (
	sharedTiles = projections.Memo[tileID, []byte]{Size: func(row []byte) int { return len(row) }}
	sharedBands = projections.Memo[uint64, []byte]{Size: func(list []byte) int { return len(list) }}
)

// Near is some series and their neighbours: it tells which tiles are worth reading.
type Near map[uint64]bool

// Wanted has a value for some series. It is quicker than a map for entries in the order of their tiles.
type Wanted[T any] struct {
	Near
	bands map[uint64]*[bandSize]T
	band  uint64
	last  *[bandSize]T
}

// Set includes a series.
func (w *Wanted[T]) Set(series uint64, value T) {
	band := series / bandSize
	if w.bands == nil {
		w.Near, w.bands = Near{}, map[uint64]*[bandSize]T{}
	}
	if w.bands[band] == nil {
		w.Near[band], w.bands[band] = true, new([bandSize]T)
	}
	w.bands[band][series%bandSize] = value
}

// Get returns a series' value, or zero.
func (w *Wanted[T]) Get(series uint64) (value T) {
	if band := series / bandSize; w.last == nil || band != w.band {
		w.band, w.last = band, w.bands[band]
	}
	if w.last != nil {
		value = w.last[series%bandSize]
	}
	return value
}

// Entries yields an origin's results: all of them if near is nil, and otherwise at
// least those of its series, whose history is then read ahead. The entry is reused between calls.
func (r *Reader) Entries(o *Origin, near Near) iter.Seq[*Entry] {
	const mostAhead, mostTiles = 25, 4096
	ahead := 0
	if near != nil {
		ahead = min(mostAhead, mostTiles/max(1, len(near)))
	}
	return func(yield func(*Entry) bool) {
		list := sharedBands.Get(r.View, o.Position, o.Position, func() []byte {
			list, _ := r.Fact(tileLists.Key().Uint(o.Position))
			return list
		})
		var e Entry
		for bands := (reader{rest: list}); len(bands.rest) > 0; {
			band := bands.uint()
			if near != nil && !near[band] {
				continue
			}
			for in := (reader{rest: r.tile(o, band, ahead)}); len(in.rest) > 0; {
				e.read(band, &in)
				if r.Fail(in.err); in.err != nil || !yield(&e) {
					return
				}
			}
		}
	}
}

// tile returns an origin's row in a band. Those just before it cost little once the seek is paid for.
func (r *Reader) tile(o *Origin, band uint64, ahead int) (own []byte) {
	if row, ok := sharedTiles.Find(r.View, tileID{band, o.Position}); ok {
		return row
	}
	for row := range r.FactsBefore(tiles.Key().Uint(band), o.tileKey(band).End()) {
		value := bytes.Clone(row.Value)
		if sharedTiles.Keep(r.View, tileID{band, row.Position}, value, row.Position); row.Position == o.Position {
			own = value
		}
		if ahead--; ahead < 0 {
			break
		}
	}
	if own == nil {
		r.Fail(errors.New("a tile is missing"))
	}
	return own
}
