package history

import (
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
)

// interest says which origins a walk needs: those of the wanted settings, at
// places that have one from position since on. A place is read whole, so that its
// visits have the same order whenever their origins arrived. since may be raised
// during the walk.
type interest struct {
	since  uint64
	wanted func(setting uint64) bool
	// noVoid leaves out the origins that are void.
	noVoid bool
}

func (in *interest) covers(p placing) bool { return (!p.void || !in.noVoid) && in.wanted(p.setting) }

// among returns the positions of the origins that it covers.
func (in *interest) among(placings []placing) (positions []uint64) {
	for _, p := range placings {
		if in.covers(p) {
			positions = append(positions, p.position)
		}
	}
	return positions
}

// places yields the positions of the origins at each place, from one back to the first.
func (c *comparison) places(ordering comparator.Ordering, from events.Revision, in *interest) iter.Seq2[bool, []uint64] {
	return func(yield func(atStart bool, positions []uint64) bool) {
		w := c.newTrailWalk(in)
		defer w.close()
		start := placeKey(c.run.Project, ordering, from)
		for next := start; next != nil; {
			all := c.nativePlaces(ordering, next)
			next = nil
			for place, placings := range all {
				void := !slices.ContainsFunc(placings, func(p placing) bool { return !p.void })
				beyond := w.passNative(ordering, place, void)
				if positions := in.among(placings); positions != nil && !yield(place == string(start), positions) {
					return
				}
				if beyond != "" {
					next = projections.Key(beyond)
					break
				}
			}
		}
	}
}

// nativePlaces yields the key and the placings of each place that has any, from one back to the first.
func (c *comparison) nativePlaces(ordering comparator.Ordering, from projections.Key) iter.Seq2[string, []placing] {
	return func(yield func(string, []placing) bool) {
		var place string
		var placings []placing
		for row := range c.FactsBefore(timelineKey(c.run.Project, ordering), from.End()) {
			if key := row.Key[:len(from)]; string(key) != place {
				if len(placings) > 0 && !yield(place, placings) {
					return
				}
				place, placings = string(key), placings[:0]
			}
			if p, _ := cutPlacing(row.Value); len(placings) == 0 || placings[len(placings)-1].position != p.position { // the last word comes first
				placings = append(placings, p)
			}
		}
		if len(placings) > 0 {
			yield(place, placings)
		}
	}
}

// ancestors is [comparison.places] along a chain of commits.
func (c *comparison) ancestors(chain iter.Seq[string], in *interest) iter.Seq2[bool, []uint64] {
	return func(yield func(atStart bool, positions []uint64) bool) {
		w := c.newTrailWalk(in)
		defer w.close()
		// Past some commits it may be cheaper to list the revisions that have
		// results than to look for each, as in a large repository that is new to us, or for a young series.
		var left map[string]bool
		var passed []string
		steps, listAt := 0, 64
		for commit := range w.commits(chain) {
			steps++
			if steps == listAt && left == nil {
				left, listAt = c.measuredRevisions(in, 2*steps), 4*steps
				for _, done := range passed {
					delete(left, done)
				}
			}
			if left == nil {
				passed = append(passed, commit)
			}
			if left != nil && !left[commit] {
				if len(left) == 0 {
					return
				}
				continue
			}
			delete(left, commit)
			if positions := in.among(w.placings(commit)); positions != nil && !yield(steps == 1, positions) {
				return
			}
		}
	}
}

// measuredRevisions returns nil if that takes more than some rows.
func (c *comparison) measuredRevisions(in *interest, rows int) map[string]bool {
	revisions := map[string]bool{}
	for row := range c.FactsFrom(arrivalKey(c.run.Project, in.since), arrivalKey(c.run.Project, c.Position()+1)) {
		rows--
		if rows < 0 {
			return nil
		}
		if p, revision := cutPlacing(row.Value); p.position >= in.since && in.covers(p) {
			revisions[string(revision)] = true
		}
	}
	return revisions
}
