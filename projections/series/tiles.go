package series

import (
	"bytes"
	"errors"
	"iter"

	"github.com/benchledger/benchledger/projections/internal/memo"
)

// bandSize is how many series share tiles.
const bandSize = 64

type tileID struct{ band, origin uint64 }

// Consecutive runs share nearly all their history.
var (
	sharedTiles memo.Memo[tileID, []byte]
	sharedBands memo.Memo[uint64, []byte]
)

// Near is some series and their neighbours: it tells which tiles are worth reading.
type Near map[uint64]bool

// Add includes a series.
func (n Near) Add(series uint64) { n[series/bandSize] = true }

// Entries yields an origin's results: all of them if near is nil, and otherwise at
// least those of its series, whose history is then read ahead. The entry is reused between calls.
func (r *Reader) Entries(o *Origin, near Near) iter.Seq[*Entry] {
	const mostAhead, mostTiles = 25, 4096
	ahead := 0
	if near != nil {
		ahead = min(mostAhead, mostTiles/max(1, len(near)))
	}
	return func(yield func(*Entry) bool) {
		r.CatchUp()
		list := sharedBands.Get(r.View, o.Position, o.Position, func() ([]byte, int) {
			list, _ := r.Fact(tileLists.Key().Uint(o.Position))
			return list, len(list)
		})
		var e Entry
		for bands := (reader{rest: list}); len(bands.rest) > 0; {
			band := bands.uint()
			if near != nil && !near[band] {
				continue
			}
			more := true
			err := readTile(r.tile(o, band, ahead), band, &e, func() bool {
				more = yield(&e)
				return more
			})
			r.Fail(err)
			if err != nil || !more {
				return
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
		sharedTiles.Keep(r.View, tileID{band, row.Position}, row.Position, value, len(value))
		if row.Position == o.Position {
			own = value
		}
		ahead--
		if ahead < 0 {
			break
		}
	}
	if own == nil {
		r.Fail(errors.New("a tile is missing"))
	}
	return own
}
