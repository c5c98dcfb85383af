package comparator

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/series"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "comparator", Version: 1, New: func() projections.Folder { return folder{} }}

// timelines holds every origin that could be a reference, once for each ordering
// that it has: project, ordering, place of its revision, position → setting.
const timelines projections.Table = "comparator/timeline"

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	switch r.Body.(type) {
	case *events.Context, *events.RunFinished:
	default:
		return
	}
	o, ok := series.FindOrigin(&tx.View, r.Position)
	if !ok || o.Dirty() {
		return
	}
	for _, ordering := range orderingsOf(&o) {
		tx.SetFact(placeKey(r.Project, ordering, &o).Uint(o.Position), binary.AppendUvarint(nil, o.Setting))
	}
}

// orderingsOf lists the orderings that an origin has, best first.
func orderingsOf(o *series.Origin) (orderings []Ordering) {
	if o.Revision.NativeOrder != nil {
		orderings = append(orderings, NativeOrder)
	}
	if !o.Revision.NativeTime.IsZero() {
		orderings = append(orderings, NativeTime)
	}
	return orderings
}

func timelineKey(project string, ordering Ordering) projections.Key {
	return timelines.Key().Text(project).Text(string(ordering))
}

func placeKey(project string, ordering Ordering, o *series.Origin) projections.Key {
	if ordering == NativeOrder {
		return timelineKey(project, ordering).Int(*o.Revision.NativeOrder)
	}
	return timelineKey(project, ordering).Int(o.Revision.NativeTime.UnixNano())
}

// visit is the origins that one run has at one revision. Their results in a
// series make one point.
type visit struct {
	origins []*series.Origin
	started events.Time // the earliest of them
}

func (v *visit) first() *series.Origin { return v.origins[0] }

// compare orders visits that share a place. The run key settles what is left,
// so that the order of arrival never does.
func (v *visit) compare(w *visit) int {
	return cmp.Or(v.started.Compare(w.started), cmp.Compare(v.first().RunKey, w.first().RunKey),
		cmp.Compare(v.first().Revision.Key, w.first().Revision.Key))
}

// visitsOf groups origins by run and revision, latest first.
func visitsOf(origins []*series.Origin) (visits []*visit) {
	type key struct {
		run      uint64
		revision string
	}
	byKey := map[key]*visit{}
	for _, o := range origins {
		k, started := key{o.Run, o.Revision.Key}, o.StartedAt
		v := byKey[k]
		if v == nil {
			v = &visit{started: started}
			byKey[k], visits = v, append(visits, v)
		}
		if v.origins = append(v.origins, o); started.Compare(v.started) < 0 {
			v.started = started
		}
	}
	slices.SortFunc(visits, func(a, b *visit) int { return b.compare(a) })
	return visits
}

// before yields the visits that precede target under an ordering, nearest first.
// It reads only origins of the wanted settings, and only at places that have one
// from position *since on, which the caller may raise as it goes. A place is read
// whole, so that its visits have the same order whenever their origins arrived.
func (c *comparison) before(target *visit, ordering Ordering, since *uint64, wanted func(setting uint64) bool) iter.Seq[*visit] {
	return func(yield func(*visit) bool) {
		own := placeKey(c.run.Project, ordering, target.first())
		place, pending := slices.Clone(own), []uint64(nil)
		flush := func() bool {
			var origins []*series.Origin
			if len(pending) > 0 && slices.Max(pending) >= *since {
				for _, position := range pending {
					origins = append(origins, c.Origin(position))
				}
			}
			for _, v := range visitsOf(origins) {
				if (!slices.Equal(place, own) || precedes(v, target)) && !yield(v) {
					return false
				}
			}
			pending = pending[:0]
			return true
		}
		for row := range c.FactsBefore(timelineKey(c.run.Project, ordering), own.End()) {
			if !slices.Equal(row.Key[:len(own)], place) {
				if !flush() {
					return
				}
				copy(place, row.Key)
			}
			if setting, _ := binary.Uvarint(row.Value); wanted(setting) {
				pending = append(pending, row.Position)
			}
		}
		flush()
	}
}

// precedes orders a visit against a target at the same place. A dirty target
// comes after every clean run of its revision.
func precedes(v, target *visit) bool {
	sameRevision := v.first().Revision.Key == target.first().Revision.Key
	if sameRevision && v.first().Run == target.first().Run {
		return false
	}
	return (sameRevision && target.first().Dirty()) || v.compare(target) < 0
}
