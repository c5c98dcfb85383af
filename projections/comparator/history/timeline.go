package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "history", Version: 1, New: func() projections.Folder { return folder{} }}

// timelines holds every origin that could be a reference, once for each ordering
// that it has: project, ordering, place of its revision, position → setting. Under
// ancestry the place is the revision's key, and the graph gives the order.
const timelines projections.Table = "comparator/timeline"

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.Context, *events.RunFinished:
	case *events.RunSealed:
		noteLines(tx, r.Project, e.Run, e.Policy)
		return
	case *events.RunConfigured:
		noteLines(tx, r.Project, e.Run, e.Policy)
		return
	default:
		return
	}
	o, ok := series.FindOrigin(&tx.View, r.Position)
	if !ok || o.Dirty() {
		return
	}
	for _, ordering := range append(nativeOrderings(o.Revision), comparator.Ancestry) {
		tx.SetFact(placeKey(r.Project, ordering, o.Revision).Uint(o.Position), binary.AppendUvarint(nil, o.Setting))
	}
}

// nativeOrderings lists the orderings that a revision has of itself, best first.
func nativeOrderings(r events.Revision) (orderings []comparator.Ordering) {
	if r.NativeOrder != nil {
		orderings = append(orderings, comparator.NativeOrder)
	}
	if !r.NativeTime.IsZero() {
		orderings = append(orderings, comparator.NativeTime)
	}
	return orderings
}

func timelineKey(project string, ordering comparator.Ordering) projections.Key {
	return timelines.Key().Text(project).Text(string(ordering))
}

func placeKey(project string, ordering comparator.Ordering, r events.Revision) projections.Key {
	switch k := timelineKey(project, ordering); ordering {
	case comparator.NativeOrder:
		return k.Int(*r.NativeOrder)
	case comparator.NativeTime:
		return k.Int(r.NativeTime.UnixNano())
	default:
		return k.Text(r.Key)
	}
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
		v.origins = append(v.origins, o)
		if started.Compare(v.started) < 0 {
			v.started = started
		}
	}
	slices.SortFunc(visits, func(a, b *visit) int { return b.compare(a) })
	return visits
}

// interest says which origins a walk needs: those of the wanted settings, at
// places that have one from position since on. A place is read whole, so that its
// visits have the same order whenever their origins arrived. since may be raised
// during the walk.
type interest struct {
	since  uint64
	wanted func(setting uint64) bool
}

func (in *interest) covers(row projections.Row) bool {
	setting, _ := binary.Uvarint(row.Value)
	return in.wanted(setting)
}

// places yields the positions of the origins at each place, from one back to the first.
func (c *comparison) places(ordering comparator.Ordering, from events.Revision, in *interest) iter.Seq2[bool, []uint64] {
	return func(yield func(atStart bool, positions []uint64) bool) {
		start := placeKey(c.run.Project, ordering, from)
		place, pending := slices.Clone(start), []uint64(nil)
		for row := range c.FactsBefore(timelineKey(c.run.Project, ordering), start.End()) {
			if !slices.Equal(row.Key[:len(start)], place) {
				if !yield(slices.Equal(place, start), pending) {
					return
				}
				copy(place, row.Key)
				pending = pending[:0]
			}
			if in.covers(row) {
				pending = append(pending, row.Position)
			}
		}
		yield(slices.Equal(place, start), pending)
	}
}

// ancestors is [comparison.places] along a chain of commits.
func (c *comparison) ancestors(chain iter.Seq[string], in *interest) iter.Seq2[bool, []uint64] {
	// Past this many commits it is cheaper to list the revisions that have
	// results than to look for each, as in a large repository that is new to us.
	const lookups = 512
	return func(yield func(atStart bool, positions []uint64) bool) {
		cursor := c.Cursor()
		defer cursor.Close()
		var left map[string]bool
		steps := 0
		for commit := range chain {
			steps++
			if steps == lookups {
				left = c.measuredRevisions(in)
			}
			if left != nil && !left[commit] {
				if len(left) == 0 {
					return
				}
				continue
			}
			delete(left, commit)
			var positions []uint64
			key := placeKey(c.run.Project, comparator.Ancestry, events.Revision{Key: commit})
			for row := range cursor.Facts(key, key.End(), false) {
				if in.covers(row) {
					positions = append(positions, row.Position)
				}
			}
			if !yield(steps == 1, positions) {
				return
			}
		}
	}
}

func (c *comparison) measuredRevisions(in *interest) map[string]bool {
	revisions, prefix := map[string]bool{}, timelineKey(c.run.Project, comparator.Ancestry)
	for row := range c.Facts(prefix) {
		if row.Position >= in.since && in.covers(row) {
			revision, _, _ := bytes.Cut(row.Key[len(prefix):], []byte{0})
			revisions[string(revision)] = true
		}
	}
	return revisions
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
