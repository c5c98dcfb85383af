package history

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

// search is one target's way back along a route.
type search struct {
	evidence
	target  *target
	variant string
	want    int
	// series are the stored series sought now, and later those that links put before them.
	series []uint64
	later  []series.Generation
	linked bool
	// oldest is the origin of the last attempt met. A linked series is only sought
	// before it, and while waiting the walk has not passed it yet.
	oldest  *series.Origin
	waiting bool
	fresh   []attempt  // from the current visit
	one     [1]attempt // where fresh mostly fits
	room    []attempt
	// newer is the run of the last point met.
	newer uint64
	// ended says that a boundary leaves nothing more to use.
	ended bool
}

func (c *comparison) newSearch(t *target, r *route) *search {
	s := &search{evidence: evidence{route: r}, target: t, series: c.Family(t.series), later: c.predecessors(t.series)}
	c.Spend(5 << 10) // with the target, and its unit in the report
	_, s.want = c.Method.Needs(t.traits.Deterministic)
	s.variant, s.fresh = c.Variant(t.origin), s.one[:0]
	c.stopAt(s, []attempt{t.attempt})
	// A failure gets no verdict. Where a benchmark fails in every run, each search would pass all the failures before it.
	s.ended = s.ended || (c.inLogOrder && t.traits.Status != events.StatusSuccess)
	return s
}

func (s *search) full() bool { return len(s.points)+len(s.earlier) == s.want }

func (s *search) done() bool { return s.ended || s.full() }

// first is the oldest result that the reference has so far, or else the target.
func (s *search) first() events.ResultRef {
	if len(s.points) == 0 {
		return s.target.ref()
	}
	return s.points[len(s.points)-1][0].ref()
}

// take adds a visit's attempts: the usable ones as a point, the others as exclusions.
func (c *comparison) take(s *search, attempts []attempt) {
	if len(attempts) > 1 {
		slices.SortFunc(attempts, compareAttempts)
	}
	s.oldest = attempts[0].origin
	c.Spend(768 * len(attempts)) // the document names each of these
	usable := point(attempts)
	if len(attempts) > 1 || attempts[0].unusable() != "" {
		usable = slices.DeleteFunc(slices.Clone(usable), func(a attempt) bool { return a.unusable() != "" })
	}
	if len(usable) > 0 {
		c.stopAtLine(s, usable[0].origin.Run)
	}
	if s.ended {
		return
	}
	if len(usable) < len(attempts) && !s.full() && !s.stopped {
		for _, a := range attempts {
			if a.unusable() != "" {
				s.excluded = append(s.excluded, a)
			}
		}
	}
	if len(usable) > 0 {
		s.add(c.arena, usable)
	}
	c.stopAt(s, attempts)
}

func (s *search) add(a *arena, p point) {
	if s.points == nil && !s.stopped {
		s.points = a.points.take(min(s.want, 4))
	} else if len(s.points) == 4 && !s.stopped && !s.full() { // there is a history, then
		s.points = append(a.points.take(min(s.want, methods.UsualWindow)), s.points...)
	}
	switch {
	case s.full():
	case s.stopped:
		s.earlier = append(s.earlier, s.keep(a, p))
	default:
		s.points = append(s.points, s.keep(a, p))
	}
}

// keep copies a point to room that many share.
func (s *search) keep(a *arena, p point) point {
	if len(p) > cap(s.room)-len(s.room) {
		left := s.want - len(s.points) - len(s.earlier)
		s.room = a.attempts.take(max(len(p), min(left, 4+4*len(s.points))))
	}
	for i := range p { // mostly one, which is quicker to assign than to copy
		s.room = append(s.room, p[i])
	}
	return slices.Clip(s.room[len(s.room)-len(p):])
}

var boundaryKinds = map[events.Type]comparator.BoundaryKind{events.TypeChangeAccepted: comparator.ChangePoint, events.TypeDistributionReset: comparator.DistributionReset}

// stopAt ends the reference at attempts of one run, if that run starts a new level or new noise.
func (c *comparison) stopAt(s *search, attempts []attempt) {
	var applied []uint64
	listed := !s.stopped
	for i := range attempts {
		a := &attempts[i]
		for _, correction := range c.Corrections(a.origin, a.series) {
			kind := boundaryKinds[correction.Type]
			if kind != "" && !slices.Contains(applied, correction.Position) {
				applied = append(applied, correction.Position)
				c.stop(s, kind, correction.Reason, listed)
			}
		}
	}
}

// stopAtLine ends the reference before a run if the one after it logged a new line that accepts a change.
func (c *comparison) stopAtLine(s *search, run uint64) {
	newer := s.newer
	s.newer = run
	switch {
	case newer == 0:
		s.accepted = policy.AcceptedBy(c.Policy.Accept, c.linesOf(run), &s.target.subject)
	case c.accepts:
		lines := c.linesOf(newer)
		if n := policy.AcceptedBy(lines, c.linesOf(run), &s.target.subject); n > 0 {
			c.stop(s, comparator.ChangePoint, lines[n-1].Reason, !s.stopped && !s.full())
		}
	}
}

func (c *comparison) stop(s *search, kind comparator.BoundaryKind, reason string, listed bool) {
	if listed {
		s.boundaries = append(s.boundaries, comparator.Boundary{Kind: kind, At: s.first(), Detail: reason})
	}
	s.stopped, s.ended = true, s.ended || kind == comparator.DistributionReset || !c.Method.KeepsNoise || len(s.points) == 0
	s.breaks = append(s.breaks, len(s.points)+len(s.earlier))
}

// searchAll walks back through the targets' own series, and then through each
// generation of the series that they continue.
func (c *comparison) searchAll(r *route, searches []*search) {
	searches = slices.Clone(searches)
	c.walk(r, searches)
	for {
		searches = slices.DeleteFunc(searches, func(s *search) bool { return s.done() || len(s.later) == 0 })
		if len(searches) == 0 {
			return
		}
		type join struct {
			comparator.Boundary
			points, boundaries int
		}
		joins := make([]join, len(searches))
		for i, s := range searches {
			joins[i] = join{comparator.Boundary{Kind: comparator.Continuity, At: s.first(), Detail: s.later[0].Reason}, len(s.points), len(s.boundaries)}
			s.series, s.later, s.linked, s.waiting = s.later[0].Series, s.later[1:], true, s.oldest != nil
		}
		c.walk(r, searches)
		for i, s := range searches {
			if j := joins[i]; len(s.points) > j.points {
				s.boundaries = slices.Insert(s.boundaries, j.boundaries, j.Boundary)
			}
		}
	}
}

// openSearches is the searches that a walk still serves, and what they need read.
type openSearches struct {
	interest
	open    bySeries
	near    series.Near
	waiting map[uint64][]*search // by the position of the origin that they wait for
	met     []*search            // at the current visit
}

// narrow drops the searches that are done. An origin older than every series
// left holds none of them, so one new benchmark does not make us read all history.
func (c *comparison) narrow(p *openSearches, searches []*search) {
	p.since, p.open, p.near, p.waiting = ^uint64(0), bySeries{pages: map[uint64]*page{}}, series.Near{}, map[uint64][]*search{}
	for _, s := range searches {
		if s.done() {
			continue
		}
		for _, number := range s.series {
			p.open.add(number, s)
			p.near.Add(number)
			p.since = min(p.since, c.Definition(number).Since)
		}
		if s.waiting {
			p.waiting[s.oldest.Position], p.since = append(p.waiting[s.oldest.Position], s), min(p.since, s.oldest.Position)
		}
	}
}

// walk goes back until every search is done or nothing is left.
func (c *comparison) walk(r *route, searches []*search) {
	settings, noVoid := map[uint64]bool{}, c.options.Brief
	for _, s := range searches {
		noVoid = noVoid && !s.linked && len(s.later) == 0 // a link goes on before the oldest attempt, usable or not
		for _, number := range s.series {
			settings[c.Definition(number).Setting] = true
		}
		if s.waiting {
			settings[s.oldest.Setting] = true
		}
	}
	p := &openSearches{interest: interest{noVoid: noVoid, wanted: func(setting uint64) bool { return settings[setting] }}}
	c.narrow(p, searches)
	if len(p.near) == 0 {
		return
	}
	for v := range c.visits(r, &p.interest) {
		finished := false
		c.meet(p, v)
		for _, s := range p.met {
			c.take(s, s.fresh)
			s.fresh, finished = s.fresh[:0], finished || s.done()
		}
		for _, o := range v.origins {
			for _, s := range p.waiting[o.Position] {
				s.waiting = false
			}
		}
		if finished {
			c.narrow(p, searches)
			if len(p.near) == 0 {
				return
			}
		}
	}
}

// meet hands a visit's results to the searches that want them.
func (c *comparison) meet(p *openSearches, v *visit) {
	p.met = p.met[:0]
	for _, o := range v.origins {
		job, variant := c.job(o), c.Variant(o)
		c.metUnclean = c.metUnclean || o.Tree != events.Clean
		for e := range c.Entries(o, p.near) {
			for _, s := range p.open.get(e.Series) {
				if s.waiting || e.Condition || (!s.linked && variant != s.variant) {
					continue
				}
				if len(s.fresh) == 0 {
					p.met = append(p.met, s)
				}
				s.fresh = slices.Grow(s.fresh, 1)[:len(s.fresh)+1]
				c.note(&s.fresh[len(s.fresh)-1], o, job, e)
			}
		}
	}
}
