package history

import (
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Lineage says what comes just before a run.
type Lineage struct {
	Lines []LineStep
	// Series has an item for each series in which the run has a value that counts, or starts a new level.
	Series []SeriesStep
	// Window is the most points that the run's method looks back on.
	Window int
}

// LineStep is a run's place among those of its suite and machine.
type LineStep struct {
	Origin *series.Origin
	// Previous is the number of the run before, or 0.
	Previous uint64
	// Gap is the commit whose unknown parent keeps ancestry from saying which that is, if any.
	Gap string
}

// SeriesStep is a run's place in a series.
type SeriesStep struct {
	Origin *series.Origin
	Series uint64
	// Target is that of the series' unit in a comparison.
	Target events.ResultRef
	// From and FromSeries hold the nearest point, which may lie behind a link. From is nil if there is none.
	From       *series.Origin
	FromSeries uint64
	// Accepted says that a correction or the policy starts a new level at this run.
	Accepted bool
	// Restarts says that a correction of this very run does, so that nothing before it matters.
	Restarts bool
}

// Trace finds the same nearest points as [Compare], at a fraction of its cost. A run whose revision has no order follows nothing.
func Trace(reader *series.Reader, run *runs.Run, o comparator.Options) (*Lineage, error) {
	o.Brief = true
	c, err := newComparison(reader, run, o)
	if err != nil {
		return nil, err
	}
	c.inLogOrder = true
	window, reach := c.Method.Window, *c.Method.Reach
	reach.Window, c.Method.Reach = reach.MinPoints, &reach // enough to choose the same route
	visits, targets, _ := c.targets()
	release := c.gatherAll(visits, targets)
	defer release()
	return c.lineage(window, visits, targets), nil
}

// CompareAndTrace is [Compare] and [Trace] in one walk.
func CompareAndTrace(reader *series.Reader, run *runs.Run, o comparator.Options) (report *comparator.Report, l *Lineage, err error) {
	c, err := newComparison(reader, run, o)
	if err != nil {
		return nil, nil, err
	}
	report, err = c.compare(func(visits []*visit, targets []*target) { l = c.lineage(c.Method.Window, visits, targets) })
	return report, l, err
}

func (c *comparison) lineage(window int, visits []*visit, targets []*target) *Lineage {
	l := &Lineage{Window: window, Series: make([]SeriesStep, 0, len(targets))}
	for _, from := range visits {
		if routes := c.routes(from); routes != nil {
			l.Lines = append(l.Lines, c.lineStep(from, routes[0]))
		}
	}
	for _, t := range targets {
		e := &t.evidence
		restarts := e.stopped && len(e.points) == 0
		if e.route == nil || (t.unusable() != "" && !restarts) {
			continue
		}
		step := SeriesStep{Origin: t.origin, Series: t.series, Target: t.ref(), Accepted: restarts || e.accepted > 0, Restarts: restarts && e.excluded == nil}
		if len(e.points) > 0 {
			step.From, step.FromSeries = e.points[0][0].origin, e.points[0][0].series
		}
		l.Series = append(l.Series, step)
	}
	return l
}

func (c *comparison) lineStep(from *visit, best *route) LineStep {
	step, byAncestry := LineStep{Origin: from.first()}, false
	for r, origins := range c.lineBefore(from, c.InLine) {
		step.Previous, byAncestry = origins[0].Run, r.ordering == comparator.Ancestry
		break
	}
	if best.shallow && !byAncestry {
		step.Gap = ancestry.Frontier(c.View, c.run.Project, from.first().Revision.Key)
	}
	return step
}

// lineBefore yields the origins that count of each earlier run of a visit's suite and machine, nearest first. No void one may count.
func (c *comparison) lineBefore(from *visit, counts func(*series.Origin) bool) iter.Seq2[*route, []*series.Origin] {
	own := from.first().Setting
	sameLine := &interest{noVoid: true, wanted: func(setting uint64) bool { return setting == own || c.Line(setting) == c.Line(own) }}
	return func(yield func(*route, []*series.Origin) bool) {
		for _, r := range c.routes(from) {
			for v := range c.visits(r, sameLine) {
				counting := slices.DeleteFunc(v.origins, func(o *series.Origin) bool { return !counts(o) })
				if len(counting) > 0 && !yield(r, counting) {
					return
				}
			}
		}
	}
}
