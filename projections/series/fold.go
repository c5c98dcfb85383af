package series

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "series", Version: 1, New: func() projections.Folder {
	return &folder{numbers: map[string]uint64{}}
}}

const (
	entriesPerRow = 4096
	// maxRemembered bounds the memory spent on saving a lookup for each result.
	maxRemembered = 1 << 18
)

type folder struct {
	// next is the origin that the open part's next context will have.
	next    Origin
	origin  *Origin
	project string
	order   projections.Key
	count   int    // the origin's results so far
	chunk   []byte // those not yet written

	numbers map[string]uint64
	highest uint64 // 0 until loaded
	grew    bool

	key     projections.Key
	value   []byte
	samples []float64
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
			if f.next.KeyPrefix = e.KeyPrefix(); e.Shard.Count > 0 {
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

// Settle is never called between a context and its last result, so rows of
// entries always break at the same places.
func (f *folder) Settle(tx *projections.Tx) {
	f.flush(tx)
	if f.grew {
		projections.SetVersion(tx, counter.Key(), f.highest)
		f.grew = false
	}
}

func (f *folder) flush(tx *projections.Tx) {
	if len(f.chunk) > 0 {
		tx.SetBatchFact(entries.Key().Uint(f.origin.Position).Uint(uint64(f.count)), f.chunk)
		f.chunk = f.chunk[:0]
	}
}

func (f *folder) open(tx *projections.Tx, r *events.Record, o Origin, c *events.Context) {
	f.flush(tx)
	o.Position, o.Context = r.Position, *c
	setting := projections.Encode(&tx.View, settingOf(r.Project, c))
	digest := sha256.Sum256(setting)
	key := append(settingKeys.Key(), digest[:]...)
	var known bool
	if o.Setting, known = projections.Fact[uint64](&tx.View, key); !known {
		o.Setting = r.Position
		projections.SetFact(tx, key, o.Setting)
		tx.SetFact(settings.Key().Uint(o.Setting), setting)
	}
	projections.SetFact(tx, origins.Key().Uint(o.Position), &o)
	tx.SetFact(runOrigins.Key().Uint(o.Run).Uint(o.Position), nil)
	f.origin, f.project, f.count, f.order = &o, r.Project, 0, historyOrder(&o)
}

// historyOrder places an origin in a series' history by the best order that it
// has. A dirty result comes just after its revision.
func historyOrder(o *Origin) (k projections.Key) {
	revision, started := o.Context.Revision, o.Context.Provenance.StartedAt.UnixNano()
	switch {
	case revision.NativeOrder != nil:
		k = append(k, 2).Int(*revision.NativeOrder)
	case !revision.NativeTime.IsZero():
		k = append(k, 1).Int(revision.NativeTime.UnixNano())
	default:
		k = append(k, 0).Int(started)
	}
	if k = append(k, 0); o.Dirty() {
		k[len(k)-1] = 1
	}
	return k.Int(started)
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
	e := Entry{Series: f.number(tx, r), IngestKey: r.IngestKey, Traits: traitsOf(m), estimates: estimate(m, f.samples, mean)}

	f.key = append(projections.Key(append(f.key[:0], points+"\x00"...)).Uint(e.Series), f.order...).Uint(tx.Position())
	f.value = binary.AppendUvarint(append(f.value[:0], e.pack()), tx.Position()-f.origin.Position)
	f.value = binary.AppendUvarint(f.value, uint64(len(f.samples)))
	tx.SetFact(f.key, appendFloats(f.value, e.estimates[Typical], e.estimates[Min], highest))

	f.chunk = e.append(f.chunk)
	if f.count++; f.count%entriesPerRow == 0 {
		f.flush(tx)
	}
}

// number returns the number of a result's series, defining it if it is new.
func (f *folder) number(tx *projections.Tx, r *events.Result) uint64 {
	w, q := &r.Workload, &r.Measurement.Quantity
	rest := appendText(appendText(binary.AppendUvarint(f.value[:0], f.origin.Setting), q.Name), w.Parameters.String())
	if w.Dataset != nil {
		rest = append(rest, projections.Encode(&tx.View, w.Dataset)...)
	}
	f.value = appendText(rest, w.Name)
	if number, ok := f.numbers[string(f.value)]; ok {
		return number
	}
	digest := sha256.Sum256(f.value)
	key := append(names.Key().Text(f.project).Text(w.Name), digest[:16]...)
	var number uint64
	if stored, ok := tx.Fact(key); ok {
		number, _ = binary.Uvarint(stored)
	} else {
		if f.highest == 0 {
			f.highest, _ = projections.Latest[uint64](&tx.View, counter.Key())
		}
		f.highest++
		number, f.grew = f.highest, true
		tx.SetFact(key, binary.AppendUvarint(nil, number))
		d := Definition{f.origin.Setting, *w, q.Name, q.Unit, q.Direction, f.origin.Position}
		tx.SetFact(definitions.Key().Uint(number), d.append(&tx.View, nil))
	}
	if len(f.numbers) == maxRemembered {
		clear(f.numbers)
	}
	f.numbers[string(f.value)] = number
	return number
}
