package comparator

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// search is one target's way back along a route.
type search struct {
	evidence
	target *target
	want   int
	// series are the stored series sought now, and later those that links put before them.
	series []uint64
	later  []series.Generation
	linked bool
	// oldest is the origin of the last attempt met. A linked series is only sought
	// before it, and while waiting the walk has not passed it yet.
	oldest  *series.Origin
	waiting bool
	fresh   []attempt // from the current visit
}

func (c *comparison) newSearch(t *target, r *route) *search {
	s := &search{evidence: evidence{route: r}, target: t, series: c.Family(t.series), later: c.Predecessors(t.series)}
	_, s.want = c.method.needs(t.traits)
	c.stopAt(s, []attempt{t.attempt})
	return s
}

func (s *search) done() bool { return s.stopped || len(s.points) == s.want }

// first is the oldest result that the reference has so far, or else the target.
func (s *search) first() events.ResultRef {
	if len(s.points) == 0 {
		return s.target.ref
	}
	return s.points[len(s.points)-1][0].ref
}

// stopAt ends a search at attempts of one run, if that run starts a new level or new noise.
func (c *comparison) stopAt(s *search, attempts []attempt) {
	var applied []uint64
	for _, a := range attempts {
		for _, correction := range c.Corrections(a.origin, a.series) {
			kind := map[events.Type]BoundaryKind{events.TypeChangeAccepted: ChangePoint, events.TypeDistributionReset: DistributionReset}[correction.Type]
			if kind != "" && !slices.Contains(applied, correction.Position) {
				applied = append(applied, correction.Position)
				s.boundaries, s.stopped = append(s.boundaries, Boundary{kind, s.first(), correction.Reason}), true
			}
		}
	}
}

// pursue walks back through the targets' own series, and then through each
// generation of the series that they continue.
func (c *comparison) pursue(r *route, searches []*search) {
	searches = slices.Clone(searches)
	c.walk(r, searches)
	for {
		searches = slices.DeleteFunc(searches, func(s *search) bool { return s.done() || len(s.later) == 0 })
		if len(searches) == 0 {
			return
		}
		type join struct {
			Boundary
			points, boundaries int
		}
		joins := make([]join, len(searches))
		for i, s := range searches {
			joins[i] = join{Boundary{Continuity, s.first(), s.later[0].Reason}, len(s.points), len(s.boundaries)}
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

// pursuit is the searches that a walk still serves, and what they need read.
type pursuit struct {
	interest
	open    map[uint64][]*search // by stored series
	near    series.Near
	waiting map[uint64][]*search // by the position of the origin that they wait for
}

// narrow drops the searches that are done. An origin older than every series
// left holds none of them, so one new benchmark does not make us read all history.
func (c *comparison) narrow(p *pursuit, searches []*search) {
	p.since, p.open, p.near, p.waiting = ^uint64(0), map[uint64][]*search{}, series.Near{}, map[uint64][]*search{}
	for _, s := range searches {
		if s.done() {
			continue
		}
		for _, number := range s.series {
			p.open[number], p.since = append(p.open[number], s), min(p.since, c.Definition(number).Since)
			p.near.Add(number)
		}
		if s.waiting {
			p.waiting[s.oldest.Position], p.since = append(p.waiting[s.oldest.Position], s), min(p.since, s.oldest.Position)
		}
	}
}

// walk goes back until every search is done or nothing is left.
func (c *comparison) walk(r *route, searches []*search) {
	settings := map[uint64]bool{}
	for _, s := range searches {
		for _, number := range s.series {
			settings[c.Definition(number).Setting] = true
		}
		if s.waiting {
			settings[s.oldest.Setting] = true
		}
	}
	p := &pursuit{interest: interest{wanted: func(setting uint64) bool { return settings[setting] }}}
	if c.narrow(p, searches); len(p.open) == 0 {
		return
	}
	for v := range c.visits(r, &p.interest) {
		finished := false
		for _, s := range c.meet(p, v) {
			fresh := s.fresh
			s.oldest, s.fresh = fresh[0].origin, nil
			s.take(fresh)
			c.stopAt(s, fresh)
			finished = finished || s.done()
		}
		for _, o := range v.origins {
			for _, s := range p.waiting[o.Position] {
				s.waiting = false
			}
		}
		if finished {
			if c.narrow(p, searches); len(p.open) == 0 {
				return
			}
		}
	}
}

// meet hands a visit's results to the searches that want them, and returns those.
func (c *comparison) meet(p *pursuit, v *visit) (met []*search) {
	for _, o := range v.origins {
		for e := range c.Entries(o, p.near) {
			for _, s := range p.open[e.Series] {
				if s.waiting || e.Condition || (!s.linked && c.Variant(o) != c.Variant(s.target.origin)) {
					continue
				}
				if s.fresh == nil {
					met = append(met, s)
				}
				s.fresh = append(s.fresh, c.attempt(o, e))
			}
		}
	}
	return met
}
