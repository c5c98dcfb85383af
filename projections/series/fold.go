package series

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "series", Version: 8, New: func() projections.Folder {
	return &folder{numbers: map[string]*numbered{}}
}}

// maxRemembered bounds the memory spent on saving a lookup for each result.
const maxRemembered = 1 << 18

type folder struct {
	// next is the origin that the open part's next context will have.
	next    Origin
	origin  *Origin
	project string
	tiler   tiler // has the origin's results so far

	numbers map[string]*numbered
	last    *numbered
	// complete is a setting all of whose series are in numbers, so that a new one needs no lookup.
	complete uint64
	highest  uint64 // 0 until loaded
	grew     bool

	value []byte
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
		f.tiler.add(f.number(tx, e), e)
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
			f.tiler.add(f.number(tx, result), result)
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
	if o := f.origin; f.tiler.end() {
		tx.PutOff(func() { f.tiler.write(tx, o) })
	}
}

func (f *folder) open(tx *projections.Tx, r *events.Record, o Origin, c *events.Context) {
	f.flush(tx)
	tx.CatchUp()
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
	f.origin, f.project = &o, r.Project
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
		d := Definition{Setting: f.origin.Setting, Workload: *w, Quantity: q.Name, Unit: q.Unit, Direction: q.Better(), Since: f.origin.Position}
		tx.SetFact(definitions.Key().Uint(number), d.append(&tx.View, nil))
	}
	return number
}
