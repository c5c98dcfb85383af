package history

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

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

// precedes orders a visit against a target at the same place. A dirty target
// comes after every clean run of its revision.
func precedes(v, target *visit) bool {
	sameRevision := v.first().Revision.Key == target.first().Revision.Key
	if sameRevision && v.first().Run == target.first().Run {
		return false
	}
	return (sameRevision && target.first().Dirty()) || v.compare(target) < 0
}
