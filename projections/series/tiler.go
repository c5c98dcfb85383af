package series

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// tiler makes the tiles of one origin after another. It sums up samples as late as it
// can, since no rule of admission waits for that.
type tiler struct {
	// waiting are the results that are not in tiles yet, and samples theirs, one after another.
	waiting []Entry
	samples []float64
	count   int
	tiles   map[uint64]*tileWriter // by band
	spare   []*tileWriter
	packed  []byte
}

// maxWaiting bounds the samples that wait.
const maxWaiting = 1 << 16

func (t *tiler) add(series uint64, r *events.Result) {
	m, before := &r.Measurement, len(t.samples)
	t.samples, t.waiting = m.Observations.AppendIncluded(t.samples), append(t.waiting, Entry{})
	e := &t.waiting[len(t.waiting)-1]
	e.Series, e.Index, e.IngestKey, e.Traits, e.samples = series, t.count, r.IngestKey, TraitsOf(m), len(t.samples)-before
	t.count++
	if e.samples < 2 { // its summaries count then, and they do not last
		e.sumUp(m, t.samples[before:])
	}
	if len(t.samples)+len(t.waiting) > maxWaiting {
		t.fill()
	}
}

// sumUp sorts samples, and may change them.
func (e *Entry) sumUp(m *events.Measurement, samples []float64) {
	mean, highest := math.NaN(), math.NaN()
	if len(samples) > 0 {
		mean = stats.Mean(samples)
		slices.Sort(samples)
		highest = samples[len(samples)-1]
	}
	values := analysis.Estimates(m, samples, mean)
	e.typical = values[analysis.Typical]
	e.others.pack(&[...]float64{values[analysis.Median], values[analysis.Mean], values[analysis.Min], highest}, e.typical)
	e.spread = float32(min(analysis.Spread(m, samples), math.MaxFloat32))
}

// fill moves the waiting results to their tiles.
func (t *tiler) fill() {
	samples := t.samples
	for i := range t.waiting {
		e := &t.waiting[i]
		if e.samples >= 2 {
			e.others.written = t.packed
			e.sumUp(&events.Measurement{}, samples[:e.samples])
			t.packed = e.others.written
		}
		t.tileOf(e.Series / bandSize).add(e)
		samples = samples[e.samples:]
	}
	t.waiting, t.samples = t.waiting[:0], t.samples[:0]
}

func (t *tiler) tileOf(band uint64) *tileWriter {
	w := t.tiles[band]
	if w != nil {
		return w
	}
	if last := len(t.spare) - 1; last >= 0 {
		w, t.spare = t.spare[last], t.spare[:last]
		w.tile = w.tile[:0]
	} else {
		w = new(tileWriter)
	}
	if t.tiles == nil {
		t.tiles = map[uint64]*tileWriter{}
	}
	t.tiles[band] = w
	return w
}

// end reports whether there are results since the last end. They must be written before the next is added.
func (t *tiler) end() bool {
	some := t.count > 0
	t.count = 0
	return some
}

func (t *tiler) write(tx *projections.Tx, o *Origin) {
	t.fill()
	var list []byte
	for _, band := range slices.Sorted(maps.Keys(t.tiles)) {
		list = binary.AppendUvarint(list, band)
		tx.SetFactAt(o.tileKey(band), t.tiles[band].tile, o.Position)
		t.spare = append(t.spare, t.tiles[band])
	}
	tx.SetFactAt(tileLists.Key().Uint(o.Position), list, o.Position)
	t.tiles = nil
}
