package history

import (
	"iter"
	"slices"
	"sync"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// trail remembers what walks have found in a project's timelines. Judging a whole log walks nearly
// the same commits for each run, and would step over every retracted run each time.
// It is only a cache: a walk finds the same origins without it.
type trail struct {
	mu sync.Mutex
	// upTo is the position at which all stops are true. Only a view that is there adds any.
	upTo uint64
	// stops are commits and, by their keys, the void places of other orderings, of which highest has the last.
	stops   map[string]*stop
	highest map[comparator.Ordering]string
	// leapsFrom is the last position at which an origin came to lie where walks may have leapt.
	leapsFrom uint64
}

// stop is a place, as it has been since a position.
type stop struct {
	since    uint64
	placings []placing
	// beyond is an earlier place, from here up to which all has been void since leapSince.
	beyond    string
	leapSince uint64
}

const maxStops = 1 << 14

var sharedTrails memo.Memo[string, *trail]

// trail returns the project's, moved on to the view. It is nil but for the comparisons that come in the order of the log.
func (c *comparison) trail() *trail {
	if !c.inLogOrder || len(c.options.BaseChain) > 0 || c.Position() > c.Memory().Committed {
		return nil
	}
	t := sharedTrails.Get(c.View, c.run.Project, 0, func() (*trail, int) {
		return &trail{stops: map[string]*stop{}, highest: map[comparator.Ordering]string{}}, 1 << 20
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.stops) > 0 && t.upTo < c.Position() {
		for row := range c.FactsFrom(arrivalKey(c.run.Project, t.upTo+1), arrivalKey(c.run.Project, c.Position()+1)) {
			p, revision := cutPlacing(row.Value)
			if s := t.stops[string(revision)]; (s != nil && s.beyond != "") || (!p.void && c.isAmongVoid(t, p.position)) {
				t.leapsFrom = row.Position
			}
			delete(t.stops, string(revision))
		}
	}
	if t.upTo < c.Position() && (len(t.stops) > maxStops || c.Err() != nil) {
		t.stops = map[string]*stop{}
	}
	t.upTo = max(t.upTo, c.Position())
	return t
}

// isAmongVoid reports whether an origin has a number or a time that is not after every void one.
func (c *comparison) isAmongVoid(t *trail, origin uint64) bool {
	for ordering, highest := range t.highest {
		r := c.Origin(origin).Revision
		if slices.Contains(nativeOrderings(r), ordering) && string(placeKey(c.run.Project, ordering, r)) <= highest {
			return true
		}
	}
	return false
}

// trailWalk is one walk back through a timeline.
type trailWalk struct {
	*comparison
	cursor *projections.Cursor
	// trail may be nil.
	trail *trail
	leaps bool
	// void are the stops just passed at which all is void, the last of them at voidAt.
	void   []*stop
	voidAt string
	// last is the stop of the current place, if it has one.
	last *stop
}

func (c *comparison) newTrailWalk(in *interest) *trailWalk {
	t := c.trail()
	return &trailWalk{comparison: c, cursor: c.Cursor(), trail: t, leaps: t != nil && in.noVoid}
}

// close lands on the last stop, if a walk has found nothing else up to its end.
func (w *trailWalk) close() {
	w.cursor.Close()
	w.void = w.void[:max(0, len(w.void)-1)]
	w.land(w.voidAt)
}

// commits yields a chain, less some stretches at which all is void.
func (w *trailWalk) commits(chain iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{} // git has no cycles, but events written by hand may
		for chain != nil {
			from := chain
			chain = nil
			for commit := range from {
				if seen[commit] {
					return
				}
				seen[commit], w.last = true, nil
				if !yield(commit) {
					w.land(commit)
					return
				}
				if beyond := w.pass(commit); beyond != "" {
					chain = ancestry.Walk(w.View, w.run.Project, beyond)
					break
				}
			}
		}
	}
}

// placings returns those of the current commit.
func (w *trailWalk) placings(commit string) []placing {
	t := w.trail
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s := t.stops[commit]; s != nil && s.since <= w.Position() {
			w.last = s
			return s.placings
		}
	}
	key := placeKey(w.run.Project, comparator.Ancestry, events.Revision{Key: commit})
	placings := placingsIn(w.cursor.Facts(key, key.End(), false))
	if w.mayAdd() {
		w.last = &stop{since: w.Position(), placings: placings}
		t.stops[commit] = w.last
	}
	return placings
}

// mayAdd is called with the trail's lock held.
func (w *trailWalk) mayAdd() bool {
	return w.trail != nil && w.trail.upTo == w.Position() && len(w.trail.stops) <= maxStops && w.Err() == nil
}

// passNative is [trailWalk.pass] for a place by number or time.
func (w *trailWalk) passNative(ordering comparator.Ordering, place string, void bool) (beyond string) {
	w.last = nil
	if t := w.trail; void && w.leaps {
		t.mu.Lock()
		if t.stops[place] == nil && w.mayAdd() {
			t.stops[place], t.highest[ordering] = &stop{}, max(place, t.highest[ordering])
		}
		w.last = t.stops[place]
		t.mu.Unlock()
	}
	return w.pass(place)
}

// pass leaves the current place, and returns where to go on if that is not the next.
func (w *trailWalk) pass(place string) (beyond string) {
	s := w.last
	if !w.leaps || s == nil || slices.ContainsFunc(s.placings, func(p placing) bool { return !p.void }) {
		w.land(place)
		return ""
	}
	w.void, w.voidAt = append(w.void, s), place
	w.trail.mu.Lock()
	defer w.trail.mu.Unlock()
	if s.leapSince < w.trail.leapsFrom || s.leapSince > w.Position() {
		return ""
	}
	return s.beyond
}

// land lets later walks leap to a place from the void ones just before it.
func (w *trailWalk) land(place string) {
	if len(w.void) == 0 {
		return
	}
	w.trail.mu.Lock()
	defer w.trail.mu.Unlock()
	for _, s := range w.void {
		if w.mayAdd() && (s.beyond != place || s.leapSince < w.trail.leapsFrom) {
			s.beyond, s.leapSince = place, w.Position()
		}
	}
	w.void = w.void[:0]
}
