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
	series uint64
	ref    events.ResultRef
	traits series.Traits
	value  float64
	// unusable says why the result is no evidence, or is empty.
	unusable string
}

func (c *comparison) attempt(o *series.Origin, e *series.Entry) attempt {
	value, estimated := e.Estimate(c.estimator)
	a := attempt{stored{o.Position, e.Index}, o, e.Series, o.Ref(e), e.Traits, value, c.Excluded(o, e.Series)}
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
	route      *route
	points     []point
	excluded   []attempt
	boundaries []Boundary
	// stopped says that a boundary keeps the reference from reaching further.
	stopped bool
}

// target is the run's last attempt in a series.
type target struct {
	attempt
	definition  *series.Definition
	fingerprint string
	visit       *visit
	attempts    int
	evidence    evidence
}

// gather finds the evidence for targets that share a visit, by its best route.
// A series that this leaves short tries the next, as in a shallow clone or when a
// project starts to number its revisions.
func (c *comparison) gather(from *visit, targets []*target) {
	for _, r := range c.routes(from) {
		searches := make([]*search, len(targets))
		for i, t := range targets {
			searches[i] = c.newSearch(t, r)
		}
		c.pursue(r, searches)
		targets = nil
		for _, s := range searches {
			t := s.target
			if t.evidence.route == nil || len(s.points) > len(t.evidence.points) {
				t.evidence = s.evidence
			}
			if least, _ := c.method.needs(t.traits); len(t.evidence.points) < least && !t.evidence.stopped {
				targets = append(targets, t)
			}
		}
	}
}

// take adds a visit's attempts: the usable ones as a point, the others as exclusions.
func (e *evidence) take(attempts []attempt) {
	slices.SortFunc(attempts, compareAttempts)
	usable := attempts
	if slices.ContainsFunc(attempts, func(a attempt) bool { return a.unusable != "" }) {
		usable = nil
		for _, a := range attempts {
			if a.unusable == "" {
				usable = append(usable, a)
			} else {
				e.excluded = append(e.excluded, a)
			}
		}
	}
	if len(usable) > 0 {
		e.points = append(e.points, usable)
	}
}
