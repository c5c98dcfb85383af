package dashboard

import (
	"cmp"
	"math"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/checks"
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
	// beside says what came of measuring it again, and rounds is the run that has those.
	beside []render.Block
	rounds string

	// These come from the gate, if it was asked.
	Decision                gate.Decision
	findings, next, earlier []render.Block
	waived                  map[string]render.Cell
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

// compare judges a run by its own settings or, at the depths of its own page, by those of its newest logged check.
func (v *visit) compare(run string, d depth) (*comparison, error) {
	key := cacheKey{v.scope.Project, run, v.position, d, v.hints() == nil}
	if c, ok := v.comparisons.Get(key); ok {
		return c, nil
	}
	var c *comparison
	o := comparator.Options{Brief: true}
	if d != verdictsOnly {
		detail, err := v.ledger.Run(v.ctx, v.scope, run)
		if err != nil {
			return nil, err
		}
		o = asChecked(detail)
	}
	switch d {
	case withDecision:
		result, err := v.ledger.Check(v.ctx, v.scope, run, o)
		if err != nil {
			return nil, err
		}
		c = v.decided(result)
	default:
		history, err := v.ledger.CompareHistory(v.ctx, v.scope, run, o)
		if err != nil {
			return nil, err
		}
		c = ofHistory(history, report.OfHistory(history))
	}
	v.comparisons.put(key, c)
	return c, nil
}

func asChecked(run *ledger.RunDetail) comparator.Options {
	return checks.AsChecked(&run.Run, run.Checks)
}

func (v *visit) decided(result *checks.Result) (c *comparison) {
	var whole *report.Comparison
	if sides := result.Sides; sides != nil {
		whole = report.OfSides(sides)
		c = newComparison(whole, &sides.Run)
		c.Baseline, c.Contender, c.rounds = render.Safe(sides.BaselineName), render.Safe(sides.ContenderName), sides.Run.Key
	} else {
		whole = report.OfHistory(result.Report)
		c = ofHistory(result.Report, whole)
	}
	t := report.TriageOf(result, whole, v.hints())
	c.Decision, c.waived = result.Decision, t.Waived
	c.findings, c.next, c.earlier = t.Findings.Blocks(mostFindings), t.Next.Blocks(mostRows), t.Earlier.Blocks(mostRows)
	return c
}

const mostFindings = 10

func ofHistory(history *comparator.Report, whole *report.Comparison) *comparison {
	c := newComparison(whole, &history.Run)
	if beside := report.BesideOf(history); beside != nil {
		c.beside, c.rounds = report.Confirmed(history, whole).Blocks(mostRows), beside.Run
	}
	return c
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
	// bare says that its commands name no project.
	bare bool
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
