package series

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/internal/memo"
	"github.com/benchledger/benchledger/projections/runs"
)

// Reasons why results do not count.
const (
	Retracted  = "retracted"
	Superseded = "superseded"
	Replay     = "replay"
	// Paired is only shown: a side of a paired run counts in its own run, and in no history.
	Paired = "paired"
)

// Withdrawn returns why none of an origin's results count, or "".
func (r *Reader) Withdrawn(o *Origin) string {
	if o.Shard == 0 && !r.corrected && !o.Replay {
		return ""
	}
	return r.withdrawn.get(o.Position, func() string {
		switch {
		case o.Shard != 0 && runs.PartAt(r.View, o.Run, o.Shard).Superseded:
			return Superseded
		case r.corrected && runs.Retracted(r.View, o.Run) != nil:
			return Retracted
		case o.Replay:
			return Replay
		}
		return ""
	})
}

// Paired reports whether an origin is a side of a paired run, and so never a reference.
func (r *Reader) Paired(o *Origin) bool {
	const page = 1 << 18 // positions: few runs are paired, so one scan answers for many
	first := o.Run / page * page
	return r.paired.get(first, func() map[uint64]bool { return runs.PairedAmong(r.View, first, first+page) })[o.Run]
}

// Excluded returns why an origin's results in a stored series do not count, or "".
func (r *Reader) Excluded(o *Origin, number uint64) string {
	reason := r.Withdrawn(o)
	for _, c := range r.Corrections(o, number) {
		if reason == "" && c.Type == events.TypeResultsRetracted {
			return Retracted
		}
	}
	return reason
}

// InLine reports whether an origin has a place among the runs of its [Reader.Line]. One that
// is withdrawn keeps it if a new level starts there, since references still stop at that.
func (r *Reader) InLine(o *Origin) bool {
	return r.Withdrawn(o) == "" || slices.ContainsFunc(r.correctionsOf(o), func(c corrections.Correction) bool { return c.Type.IsBoundary() })
}

func (r *Reader) correctionsOf(o *Origin) []corrections.Correction {
	return r.corrections.get(o.Run, func() []corrections.Correction {
		return corrections.InForce(r.View, &corrections.Correction{Project: r.project, Run: o.RunKey})
	})
}

// Corrections returns those in force that name an origin's run and cover a stored series.
func (r *Reader) Corrections(o *Origin, number uint64) (found []*corrections.Correction) {
	if !r.corrected {
		return nil
	}
	all := r.correctionsOf(o)
	for i := range all {
		c := &all[i]
		covered := r.covered.get(c.Position, func() map[events.Digest]bool {
			set := map[events.Digest]bool{}
			for _, ref := range c.Series {
				set[ref.Series] = true
			}
			return set
		})
		if len(c.Series) == 0 || covered[r.Ref(number).Series] {
			found = append(found, c)
		}
	}
	return found
}

// Accepts reports whether a correction accepts an origin's results in a stored series.
func (r *Reader) Accepts(o *Origin, number uint64) bool {
	return slices.ContainsFunc(r.Corrections(o, number), func(c *corrections.Correction) bool { return c.Type == events.TypeChangeAccepted })
}

// Ref names a stored series as corrections do.
func (r *Reader) Ref(number uint64) events.SeriesRef {
	return r.refs.get(number, func() events.SeriesRef {
		d := r.Definition(number)
		ref := events.SeriesRef{Workload: d.Workload.Name, Quantity: d.Quantity}
		r.Fail(ref.Series.UnmarshalText([]byte(r.storedFingerprint(number, analysis.Typical))))
		return ref
	})
}

// Resolve returns the stored series that a correction names.
func (r *Reader) Resolve(ref events.SeriesRef) (uint64, bool) {
	number, ok := r.byRef.get(ref.Workload, func() map[events.SeriesRef]uint64 {
		numbers := map[events.SeriesRef]uint64{}
		for _, n := range r.Named(ref.Workload) {
			numbers[r.Ref(n)] = n
		}
		return numbers
	})[ref]
	return number, ok
}

// InRun returns the stored series in which a run has results, by number.
func (r *Reader) InRun(run uint64) (numbers []uint64) {
	for _, o := range r.OriginsOf(run) {
		for e := range r.Entries(o, nil) {
			numbers = append(numbers, e.Series)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

type link struct {
	from   events.SeriesRef
	reason string
}

// Generation is the stored series that links put before those of the generation after it.
type Generation struct {
	Series []uint64
	// Reason is the first link's.
	Reason string
}

// linkage is a project's links that are in force.
type linkage struct {
	links    map[events.Digest][]link
	linkedAt map[events.Digest]events.Time
}

// sharedLinkage is by the position of the last change.
var sharedLinkage memo.Memo[uint64, linkage]

func (r *Reader) readLinks() {
	if r.links != nil || !r.corrected {
		return
	}
	changed := corrections.LastRelinked(r.View, r.project)
	r.linkage = sharedLinkage.Get(r.View, changed, changed, func() (all linkage, size int) {
		all = linkage{map[events.Digest][]link{}, map[events.Digest]events.Time{}}
		for _, c := range corrections.InForce(r.View, &corrections.Correction{Project: r.project, Type: events.TypeSeriesLinked}) {
			for _, l := range c.Links {
				all.links[l.To.Series], all.linkedAt[l.From.Series] = append(all.links[l.To.Series], link{l.From, c.Reason}), c.Time
				size += 256 + len(l.From.Workload) + len(c.Reason)
			}
		}
		return all, size
	})
}

// LinkedSince reports whether a link made at a time or later lets another series continue a stored one.
func (r *Reader) LinkedSince(number uint64, t events.Time) bool {
	r.readLinks()
	return len(r.links) > 0 && slices.ContainsFunc(r.Family(number), func(n uint64) bool {
		at, linked := r.linkedAt[r.Ref(n).Series]
		return linked && at.Compare(t) >= 0
	})
}

// Predecessors returns what a stored series continues through links, nearest first.
func (r *Reader) Predecessors(number uint64) (generations []Generation) {
	r.readLinks()
	if len(r.links) == 0 {
		return nil
	}
	current := r.Family(number)
	for seen := slices.Clone(current); ; {
		var next Generation
		for _, n := range current {
			for _, l := range r.links[r.Ref(n).Series] {
				if from, ok := r.Resolve(l.from); ok && !slices.Contains(seen, from) {
					seen = append(seen, r.Family(from)...)
					next.Series, next.Reason = append(next.Series, r.Family(from)...), cmp.Or(next.Reason, l.reason)
				}
			}
		}
		if next.Series == nil {
			return generations
		}
		generations, current = append(generations, next), next.Series
	}
}
