package comparator

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

// stored says where a result is.
type stored struct {
	origin uint64
	index  int
}

// attempt is one result.
type attempt struct {
	stored stored
	origin *series.Origin
	ref    events.ResultRef
	traits series.Traits
	value  float64
	// unusable says why the result is no evidence, or is empty.
	unusable string
}

func (c *comparison) attempt(o *series.Origin, e *series.Entry) attempt {
	value, estimated := e.Estimate(c.estimator)
	a := attempt{stored{o.Position, e.Index}, o, o.Ref(e), e.Traits, value, c.Withdrawn(o)}
	switch {
	case a.unusable != "":
	case e.Status != events.StatusSuccess:
		a.unusable = "status " + string(e.Status)
	case !estimated:
		a.unusable = "no estimate"
	}
	return a
}

// compareAttempts orders the attempts of one run by start and then by key, in
// which longer is later so that attempt 10 follows attempt 9.
func compareAttempts(a, b attempt) int {
	return cmp.Or(
		a.origin.StartedAt.Compare(b.origin.StartedAt),
		cmp.Compare(len(a.ref.IngestKey), len(b.ref.IngestKey)),
		cmp.Compare(a.ref.IngestKey, b.ref.IngestKey),
		cmp.Compare(a.ref.Producer, b.ref.Producer))
}

// point is the usable attempts of one visit in one series.
type point []attempt

func (p point) value() float64 {
	if len(p) == 1 {
		return p[0].value
	}
	values := make([]float64, len(p))
	for i, a := range p {
		values[i] = a.value
	}
	return stats.MedianOf(values)
}

// evidence is what precedes a target in its series, nearest first.
type evidence struct {
	ordering Ordering
	points   []point
	excluded []attempt
}

// target is the run's last attempt in a series.
type target struct {
	attempt
	series      uint64
	definition  *series.Definition
	fingerprint string
	visit       *visit
	attempts    int
	evidence    evidence
}

// gather finds the evidence for targets that share a visit, by its best ordering.
// A series that this leaves short tries the next, as when a project starts to
// number its revisions.
func (c *comparison) gather(from *visit, targets []*target) {
	for _, ordering := range orderingsOf(from.first()) {
		found := c.walk(from, ordering, targets)
		targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool {
			if e := found[t.series]; t.evidence.ordering == "" || len(e.points) > len(t.evidence.points) {
				t.evidence = *e
			}
			least, _ := c.method.needs(t.traits)
			return len(t.evidence.points) >= least
		})
	}
}

// walk goes back from a visit until every target has a full window or nothing is left.
func (c *comparison) walk(from *visit, ordering Ordering, targets []*target) map[uint64]*evidence {
	type search struct {
		evidence
		want  int
		fresh point // from the current visit
	}
	found, open := map[uint64]*evidence{}, map[uint64]*search{}
	for _, t := range targets {
		s := &search{evidence: evidence{ordering: ordering}}
		_, s.want = c.method.needs(t.traits)
		found[t.series], open[t.series] = &s.evidence, s
	}
	// An origin older than every open series holds none of them, so one new
	// benchmark does not make us read the whole history.
	var since uint64
	var near series.Near
	narrow := func() {
		since, near = ^uint64(0), series.Near{}
		for number := range open {
			near.Add(number)
			since = min(since, c.Definition(number).Since)
		}
	}
	narrow()
	if len(open) == 0 {
		return found
	}
	var touched []uint64
	for v := range c.before(from, ordering, &since, func(setting uint64) bool { return setting == from.first().Setting }) {
		for _, o := range v.origins {
			for e := range c.Entries(o, near) {
				if s := open[e.Series]; s != nil && !e.Condition {
					if s.fresh == nil {
						touched = append(touched, e.Series)
					}
					s.fresh = append(s.fresh, c.attempt(o, e))
				}
			}
		}
		before := len(open)
		for _, number := range touched {
			s := open[number]
			if s.take(s.fresh); len(s.points) == s.want {
				delete(open, number)
			}
			s.fresh = nil
		}
		if touched = touched[:0]; len(open) == 0 {
			break
		} else if len(open) < before {
			narrow()
		}
	}
	return found
}

// take adds a visit's attempts: the usable ones as a point, the others as exclusions.
func (e *evidence) take(attempts []attempt) {
	slices.SortFunc(attempts, compareAttempts)
	usable := slices.DeleteFunc(attempts, func(a attempt) bool {
		if a.unusable != "" {
			e.excluded = append(e.excluded, a)
		}
		return a.unusable != ""
	})
	if len(usable) > 0 {
		e.points = append(e.points, usable)
	}
}
