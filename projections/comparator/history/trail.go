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

// trail remembers what walks have found at a project's commits. Judging a whole log walks nearly
// the same commits for each run, and would step over every retracted run each time.
// It is only a cache: a walk finds the same origins without it.
type trail struct {
	mu sync.Mutex
	// upTo is the position at which all stops are true. Only a view that is there adds any.
	upTo  uint64
	stops map[string]*stop
	// leapsFrom is the last position at which a commit that had been leapt over got an origin.
	leapsFrom uint64
}

// stop is a commit, as it has been since a position.
type stop struct {
	since    uint64
	placings []placing
	// beyond is an ancestor, from here up to which all has been void since leapSince.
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
	t := sharedTrails.Get(c.View, c.run.Project, 0, func() (*trail, int) { return &trail{stops: map[string]*stop{}}, 1 << 20 })
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.stops) > 0 && t.upTo < c.Position() {
		for row := range c.FactsFrom(arrivalKey(c.run.Project, t.upTo+1), arrivalKey(c.run.Project, c.Position()+1)) {
			_, revision := cutPlacing(row.Value)
			if s := t.stops[string(revision)]; s != nil && s.beyond != "" {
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

// trailWalk is one walk through ancestry.
type trailWalk struct {
	*comparison
	cursor *projections.Cursor
	// trail may be nil.
	trail *trail
	leaps bool
	// void are the stops just passed at which all is void, and last the stop of the current commit, if that was read.
	void []*stop
	last *stop
}

func (c *comparison) newTrailWalk(in *interest) *trailWalk {
	t := c.trail()
	return &trailWalk{comparison: c, cursor: c.Cursor(), trail: t, leaps: t != nil && in.noVoid}
}

func (w *trailWalk) close() { w.cursor.Close() }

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

// pass leaves the current commit, and returns where to go on if that is not its parent.
func (w *trailWalk) pass(commit string) (beyond string) {
	s := w.last
	if !w.leaps || s == nil || slices.ContainsFunc(s.placings, func(p placing) bool { return !p.void }) {
		w.land(commit)
		return ""
	}
	w.void = append(w.void, s)
	w.trail.mu.Lock()
	defer w.trail.mu.Unlock()
	if s.leapSince < w.trail.leapsFrom || s.leapSince > w.Position() {
		return ""
	}
	return s.beyond
}

// land lets later walks leap to a commit from the void ones just before it.
func (w *trailWalk) land(commit string) {
	if len(w.void) == 0 {
		return
	}
	w.trail.mu.Lock()
	defer w.trail.mu.Unlock()
	for _, s := range w.void {
		if w.mayAdd() && (s.beyond != commit || s.leapSince < w.trail.leapsFrom) {
			s.beyond, s.leapSince = commit, w.Position()
		}
	}
	w.void = w.void[:0]
}
