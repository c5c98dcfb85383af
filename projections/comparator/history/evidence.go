package history

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/series"
)

// attempt is one result. It is small, since a comparison holds a window of them for each series.
type attempt struct {
	origin *series.Origin
	series uint64
	value  float64
	// spread and spreadDF are those of [series.Entry.Spread].
	spread   float32
	spreadDF int32
	// index is the result's within its origin, and job that of [comparison.job].
	index, job int32
	// remarks is nil for usable harness output, whose keys are derived.
	remarks *remarks
}

type remarks struct{ key, unusable string }

// unusable says why the result is no evidence, or is empty.
func (a *attempt) unusable() string {
	if a.remarks == nil {
		return ""
	}
	return a.remarks.unusable
}

// note overwrites an attempt with a result. Doing so in place is much quicker than returning one.
func (c *comparison) note(a *attempt, o *series.Origin, job int, e *series.Entry) {
	value, estimated := e.Estimate(c.Estimator)
	spread, df := e.Spread()
	a.origin, a.series, a.value, a.spread, a.spreadDF = o, e.Series, value, float32(spread), int32(df)
	a.index, a.job, a.remarks = int32(e.Index), int32(job), nil
	unusable := c.Excluded(o, e.Series)
	switch {
	case unusable != "":
	case e.Status != events.StatusSuccess:
		unusable = "status " + string(e.Status)
	case !estimated:
		unusable = "no estimate"
	}
	if unusable != "" || e.IngestKey != "" {
		a.remarks = &remarks{e.IngestKey, unusable}
	}
}

func (a *attempt) ref() events.ResultRef {
	e := series.Entry{Index: int(a.index)}
	if a.remarks != nil {
		e.IngestKey = a.remarks.key
	}
	return a.origin.Ref(&e)
}

// compareAttempts orders the attempts of one run by start and then by key, in
// which longer is later so that attempt 10 follows attempt 9.
func compareAttempts(a, b attempt) int {
	x, y := a.ref(), b.ref()
	return cmp.Or(
		a.origin.StartedAt.Compare(b.origin.StartedAt),
		cmp.Compare(len(x.IngestKey), len(y.IngestKey)),
		cmp.Compare(x.IngestKey, y.IngestKey),
		cmp.Compare(x.Producer, y.Producer))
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

func (p point) fillIn(m *methods.Point) {
	a := &p[0]
	m.Value, m.Spread, m.SpreadDF, m.Job, m.Processor = p.value(), float64(a.spread), int(a.spreadDF), int(a.job), a.origin.Processor
}

// evidence is what precedes a target in its series, nearest first.
type evidence struct {
	route      *route
	points     []point
	excluded   []attempt
	boundaries []comparator.Boundary
	// stopped says that a boundary keeps the reference from reaching further.
	stopped bool
	// earlier continues points beyond accepted changes, for the noise alone. breaks
	// counts, for each such change, how many of points and earlier follow it.
	earlier []point
	breaks  []int
	// accepted counts from 1 to the policy's line that is new in the target's run, or is 0.
	accepted int
}

// target is the run's last attempt in a series.
type target struct {
	attempt
	traits   series.Traits
	subject  analysis.Subject
	visit    *visit
	attempts int
	evidence evidence
	// judged is what the method is given, and its answer.
	judged methods.Series
}

// values returns those of the points, oldest first.
func (t *target) values() []float64 {
	values := make([]float64, len(t.evidence.points))
	for i := range values {
		if t.judged.Past != nil { // which has them closer together
			values[len(values)-1-i] = t.judged.Past[i].Value
		} else {
			values[len(values)-1-i] = t.evidence.points[i].value()
		}
	}
	return values
}

func (t *target) fillInSeries(a *arena, unit string) {
	s, e := &t.judged, &t.evidence
	s.Subject, s.Unit, s.Direction, s.Deterministic = t.subject, unit, t.traits.Direction, t.traits.Deterministic
	n := len(e.points) + len(e.earlier)
	points := a.values.take(n)[:n]
	for i, p := range e.points {
		p.fillIn(&points[i])
	}
	for i, p := range e.earlier {
		p.fillIn(&points[len(e.points)+i])
	}
	point{t.attempt}.fillIn(&s.Now)
	s.Past, s.Earlier, s.Breaks = points[:len(e.points)], points[len(e.points):], e.breaks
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
		c.searchAll(r, searches)
		targets = nil
		for _, s := range searches {
			t := s.target
			if t.evidence.route == nil || len(s.points) > len(t.evidence.points) {
				t.evidence = s.evidence
			}
			if least, _ := c.Method.Needs(t.traits.Deterministic); len(t.evidence.points) < least && !t.evidence.stopped {
				targets = append(targets, t)
			}
		}
	}
}
