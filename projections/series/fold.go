package series

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "series", Version: 8, New: func() projections.Folder {
	return &folder{numbers: map[string]*numbered{}, tiles: map[uint64]*tileWriter{}}
}}

// maxRemembered bounds the memory spent on saving a lookup for each result.
const maxRemembered = 1 << 18

type folder struct {
	// next is the origin that the open part's next context will have.
	next    Origin
	origin  *Origin
	project string
	count   int                    // the origin's results so far
	tiles   map[uint64]*tileWriter // their entries, by band
	spare   []*tileWriter

	numbers map[string]*numbered
	last    *numbered
	// complete is a setting all of whose series are in numbers, so that a new one needs no lookup.
	complete uint64
	highest  uint64 // 0 until loaded
	grew     bool

	value   []byte
	entry   Entry
	samples []float64
}

// numbered is a series' identity and number.
type numbered struct {
	identity string
	number   uint64
	// next came after it last time, and mostly does again.
	next *numbered
}

func (f *folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.Result:
		f.add(tx, e)
		f.next.Before++
	case *events.Context:
		f.open(tx, r, f.next, e)
	case *events.PartOpened:
		f.next = Origin{Run: runs.Number(&tx.View, r.Project, e.Run), RunKey: e.Run}
		if !e.Keyed {
			f.next.KeyPrefix = e.KeyPrefix()
			if e.Shard.Count > 0 {
				f.next.Shard = r.Position
			}
		}
	case *events.RunFinished:
		run, _ := runs.Find(&tx.View, r.Project, e.Run)
		context, results := verdicts.Results(&tx.View, &run)
		if len(results) > 0 {
			f.open(tx, r, Origin{Run: run.Position, RunKey: run.Key, Replay: run.Replay}, context)
		}
		for _, result := range results {
			f.add(tx, result)
		}
		f.Settle(tx)
	}
}

// Settle is never called between a context and its last result, so tiles are
// written whole.
func (f *folder) Settle(tx *projections.Tx) {
	f.flush(tx)
	if f.grew {
		projections.SetVersion(tx, counter.Key(), f.highest)
		f.grew = false
	}
}

func (f *folder) flush(tx *projections.Tx) {
	if len(f.tiles) == 0 {
		return
	}
	var list []byte
	for _, band := range slices.Sorted(maps.Keys(f.tiles)) {
		list = binary.AppendUvarint(list, band)
		tx.SetFactAt(f.origin.tileKey(band), f.tiles[band].tile, f.origin.Position)
		f.spare = append(f.spare, f.tiles[band])
	}
	tx.SetFactAt(tileLists.Key().Uint(f.origin.Position), list, f.origin.Position)
	f.tiles = map[uint64]*tileWriter{}
}

func (f *folder) open(tx *projections.Tx, r *events.Record, o Origin, c *events.Context) {
	f.flush(tx)
	o.Position = r.Position
	o.describe(c)
	setting := projections.Encode(&tx.View, settingOf(r.Project, c))
	digest := sha256.Sum256(setting)
	key := append(settingKeys.Key(), digest[:]...)
	var known bool
	o.Setting, known = projections.Fact[uint64](&tx.View, key)
	if !known {
		o.Setting, f.complete = r.Position, r.Position
		projections.SetFact(tx, key, o.Setting)
		tx.SetFact(settings.Key().Uint(o.Setting), setting)
	}
	projections.SetFact(tx, origins.Key().Uint(o.Position), &o)
	projections.SetFact(tx, contexts.Key().Uint(o.Position), c)
	moveTip(tx, r.Project, &o)
	tx.SetFact(runOrigins.Key().Uint(o.Run).Uint(o.Position), nil)
	if highest, _ := tx.Latest(furthest.Key().Uint(o.Setting)); bytes.Compare(o.AppendOrder(nil), highest) > 0 {
		tx.SetVersion(furthest.Key().Uint(o.Setting), o.AppendOrder(nil))
	}
	f.origin, f.project, f.count = &o, r.Project, 0
}

func (f *folder) add(tx *projections.Tx, r *events.Result) {
	m := &r.Measurement
	f.samples = m.Observations.AppendIncluded(f.samples[:0])
	mean, highest := math.NaN(), math.NaN()
	if len(f.samples) > 0 {
		mean = stats.Mean(f.samples)
		slices.Sort(f.samples)
		highest = f.samples[len(f.samples)-1]
	}
	e, values := &f.entry, analysis.Estimates(m, f.samples, mean)
	e.Series, e.Index, e.IngestKey, e.Traits, e.samples = f.number(tx, r), f.count, r.IngestKey, TraitsOf(m), len(f.samples)
	e.typical = values[analysis.Typical]
	e.others.pack(&[...]float64{values[analysis.Median], values[analysis.Mean], values[analysis.Min], highest}, e.typical)
	e.spread = float32(min(analysis.Spread(m, f.samples), math.MaxFloat32))
	f.tileOf(e.Series / bandSize).add(e)
	f.count++
}

func (f *folder) tileOf(band uint64) *tileWriter {
	w := f.tiles[band]
	if w != nil {
		return w
	}
	if last := len(f.spare) - 1; last >= 0 {
		w, f.spare = f.spare[last], f.spare[:last]
		w.tile = w.tile[:0]
	} else {
		w = new(tileWriter)
	}
	f.tiles[band] = w
	return w
}

// number returns the number of a result's series, defining it if it is new.
func (f *folder) number(tx *projections.Tx, r *events.Result) uint64 {
	w, q := &r.Workload, &r.Measurement.Quantity
	rest := appendText(appendText(binary.AppendUvarint(f.value[:0], f.origin.Setting), q.Name), w.Parameters.String())
	if w.Dataset != nil {
		rest = append(rest, projections.Encode(&tx.View, w.Dataset)...)
	}
	f.value = appendText(rest, w.Name)
	if f.last != nil && f.last.next != nil && f.last.next.identity == string(f.value) {
		f.last = f.last.next
		return f.last.number
	}
	found := f.numbers[string(f.value)]
	if found == nil {
		found = &numbered{identity: string(f.value), number: f.find(tx, r)}
		if len(f.numbers) == maxRemembered {
			clear(f.numbers)
			f.complete, f.last = 0, nil
		}
		f.numbers[found.identity] = found
	}
	if f.last != nil {
		f.last.next = found
	}
	f.last = found
	return found.number
}

// find is [folder.number] for an identity that is not remembered.
func (f *folder) find(tx *projections.Tx, r *events.Result) uint64 {
	w, q := &r.Workload, &r.Measurement.Quantity
	digest := sha256.Sum256(f.value)
	key := append(names.Key().Text(f.project).Text(w.Name), digest[:16]...)
	var number uint64
	if f.complete != f.origin.Setting {
		if stored, ok := tx.Fact(key); ok {
			number, _ = binary.Uvarint(stored)
		}
	}
	if number == 0 {
		if f.highest == 0 {
			f.highest, _ = projections.Latest[uint64](&tx.View, counter.Key())
		}
		f.highest++
		number, f.grew = f.highest, true
		tx.SetFact(key, binary.AppendUvarint(nil, number))
		d := Definition{f.origin.Setting, *w, q.Name, q.Unit, q.Better(), f.origin.Position}
		tx.SetFact(definitions.Key().Uint(number), d.append(&tx.View, nil))
	}
	return number
}
