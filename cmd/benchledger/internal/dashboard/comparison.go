package dashboard

import (
	"cmp"
	"math"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// comparison is what pages need of a report in either mode. It is shared, and never changed.
type comparison struct {
	// Comparison has lost its units and exclusions, which would keep the whole document alive in the cache.
	report.Comparison
	// units are worst first, and include the missing ones. details has an item for each.
	units   []*change
	details []unitDetail
	// LeftOut counts the excluded results by reason.
	LeftOut             map[string]int
	Baseline, Contender string
	beside              *report.Beside

	// Decision, Reasons and open come from the gate, if it was asked.
	Decision gate.Decision
	Reasons  []gate.Reason
	open     []analysis.Regression
}

type unitDetail struct {
	// evidence is the reference points and then the value, or the effect in each round.
	evidence []float64
	notes    []string
}

// depth says how a run is compared. Each costs more than the one before.
type depth int

const (
	verdictsOnly depth = iota
	withSources
	withDecision
)

func (v *visit) compare(run string, d depth) (*comparison, error) {
	key := cacheKey{v.scope.Project, run, v.position, d}
	if c, ok := v.comparisons.Get(key); ok {
		return c, nil
	}
	var c *comparison
	switch d {
	case withDecision:
		result, err := v.ledger.Check(v.ctx, v.scope, run, comparator.Options{})
		if err != nil {
			return nil, err
		}
		if sides := result.Sides; sides != nil {
			c = newComparison(report.OfSides(sides), &sides.Run)
			c.Baseline, c.Contender = render.Safe(sides.BaselineName), render.Safe(sides.ContenderName)
		} else {
			c = newComparison(report.OfHistory(result.Report), &result.Run)
			c.open, c.beside = result.Open, report.BesideOf(result.Report)
		}
		c.Decision, c.Reasons = result.Decision, result.Reasons
	default:
		history, err := v.ledger.CompareHistory(v.ctx, v.scope, run, comparator.Options{Brief: d == verdictsOnly})
		if err != nil {
			return nil, err
		}
		c = newComparison(report.OfHistory(history), &history.Run)
		c.beside = report.BesideOf(history)
	}
	v.comparisons.put(key, c)
	return c, nil
}

func newComparison(whole *report.Comparison, run *runs.Run) *comparison {
	c := &comparison{Comparison: *whole, LeftOut: map[string]int{}}
	c.Units, c.Exclusions = nil, nil
	for _, e := range whole.Exclusions {
		c.LeftOut[e.Reason]++
	}
	for _, u := range whole.Units {
		c.units = append(c.units, &change{
			subject: subject{u.Workload, u.Quantity, u.Place}, Series: u.Series, Unit: u.Unit, Run: run.Key, Revision: cmp.Or(run.Revision.Key, run.Submission),
			Verdict: u.Verdict, Reference: clone(u.ReferenceEstimate), Value: clone(u.Value), Effect: clone(u.Effect), Threshold: clone(u.Threshold),
			Band: report.BandText(u.Band), band: spanOf(u),
		})
		c.details = append(c.details, unitDetail{u.Evidence, u.Notes()})
	}
	return c
}

func clone(v *float64) *float64 {
	if v == nil {
		return nil
	}
	return new(*v)
}

// spanOf returns the values that would have been no change.
func spanOf(u *report.Unit) *chart.Span {
	if u.Threshold == nil || u.ReferenceEstimate == nil {
		return nil
	}
	reference, size := *u.ReferenceEstimate, math.Abs(*u.ReferenceEstimate)
	return &chart.Span{Low: reference + size*u.Band.Low, High: reference + size*u.Band.High}
}

// cacheKey has the position, so nothing in the cache is ever out of date.
type cacheKey struct {
	project, run string
	position     uint64
	depth        depth
}

// cache keeps the comparisons that were used last, up to a number of units in all.
type cache struct {
	*lru.Cache[cacheKey, *comparison]
	units atomic.Int64
}

const mostCachedUnits = 50_000 // about 40 MB

func newCache() *cache {
	c := &cache{}
	c.Cache, _ = lru.NewWithEvict(mostCachedUnits, func(_ cacheKey, old *comparison) { c.units.Add(-int64(len(old.units))) }) // the size is valid
	return c
}

func (c *cache) put(key cacheKey, value *comparison) {
	if known, _ := c.ContainsOrAdd(key, value); !known {
		c.units.Add(int64(len(value.units)))
	}
	for c.units.Load() > mostCachedUnits && c.Len() > 1 {
		c.RemoveOldest()
	}
}
