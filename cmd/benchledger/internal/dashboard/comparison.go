package dashboard

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
)

// comparison is what pages need of a report in either mode. It is shared, and never changed.
type comparison struct {
	// units are worst first, and include the missing ones.
	units               []unit
	Method              comparator.Method
	Estimator           string
	LocalOnly           bool
	Baseline, Contender string
	Invariants          []comparator.FailedInvariant
	// Exclusions counts the results left out, by reason.
	Exclusions map[string]int

	// Decision, Reasons and open come from the gate, if it was asked.
	Decision gate.Decision
	Reasons  []gate.Reason
	open     []comparator.Regression
}

type unit struct {
	change
	// evidence is the reference points and then the value, or the effect in each round.
	evidence []float64
	notes    []string
}

// depth says how a run is compared. Each in history mode costs more than the one before.
type depth int

const (
	verdictsOnly depth = iota
	withSources
	withDecision
	betweenSides
)

func (v *visit) compare(run string, d depth) (*comparison, error) {
	key := cacheKey{v.scope.Project, run, v.position, d}
	if c := v.comparisons.get(key); c != nil {
		return c, nil
	}
	var c *comparison
	switch d {
	case betweenSides:
		report, err := v.ledger.CompareRun(v.ctx, v.scope, run, comparator.RunOptions{})
		if err != nil {
			return nil, err
		}
		c = v.ofSides(report)
	case withDecision:
		result, err := v.ledger.Check(v.ctx, v.scope, run, comparator.Options{})
		if err != nil {
			return nil, err
		}
		c = v.ofHistory(result.Report)
		c.Decision, c.Reasons, c.open = result.Decision, result.Reasons, result.Open
	default:
		report, err := v.ledger.CompareHistory(v.ctx, v.scope, run, comparator.Options{Brief: d == verdictsOnly})
		if err != nil {
			return nil, err
		}
		c = v.ofHistory(report)
	}
	slices.SortStableFunc(c.units, func(a, b unit) int {
		return cmp.Or(cmp.Compare(severity(a.Verdict), severity(b.Verdict)), cmp.Compare(size(b.Effect), size(a.Effect)))
	})
	v.comparisons.put(key, c)
	return c, nil
}

func countExclusions(all []comparator.Exclusion) map[string]int {
	counts := map[string]int{}
	for _, e := range all {
		counts[e.Reason]++
	}
	return counts
}

func (c *change) take(o *comparator.Outcome) {
	// Copies, or the cache would keep the whole document alive.
	own := func(v *float64) *float64 {
		if v == nil {
			return nil
		}
		return new(*v)
	}
	c.Verdict, c.Reference, c.Effect, c.Threshold, c.Value = o.Verdict, own(o.ReferenceEstimate), own(o.Effect), own(o.Threshold), own(c.Value)
}

func (v *visit) ofHistory(r *comparator.Report) *comparison {
	doc := &r.Document
	c := &comparison{Method: doc.Method, Estimator: doc.Estimator.Name, LocalOnly: doc.LocalOnly, Exclusions: countExclusions(doc.Exclusions)}
	c.units = make([]unit, 0, len(doc.Units)+len(doc.Missing))
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		one := unit{evidence: d.Points, notes: v.words.HistoryNotes(u, d), change: change{
			subject: subject{u.Workload, u.Quantity, d.Place}, Series: u.Series, Unit: d.Unit, Value: d.Value,
			Run: r.Run.Key, Revision: cmp.Or(r.Run.Revision.Key, r.Run.Submission),
		}}
		if one.take(&u.Outcome); d.Value != nil {
			one.evidence = append(slices.Clip(d.Points), *d.Value)
		}
		one.band = bandOf(&u.Outcome, strings.HasSuffix(doc.Method.Name, "/prediction") && !slices.ContainsFunc(one.evidence, func(v float64) bool { return v <= 0 }))
		c.units = append(c.units, one)
	}
	for i, m := range doc.Missing {
		c.units = append(c.units, unit{change: change{subject: subject{m.Workload, m.Quantity, r.Absent[i]}, Series: m.Series, Verdict: missing}})
	}
	return c
}

// bandOf returns the values within a threshold. A method that works on logarithms states the
// threshold of the side that the value is on, and the other side is as many times away.
func bandOf(o *comparator.Outcome, logarithmic bool) *chart.Span {
	if o.Threshold == nil || o.ReferenceEstimate == nil || o.Effect == nil {
		return nil
	}
	reference := *o.ReferenceEstimate
	if factor := 1 + math.Copysign(*o.Threshold, *o.Effect); logarithmic && factor > 0 {
		return &chart.Span{Low: min(reference*factor, reference/factor), High: max(reference*factor, reference/factor)}
	}
	reach := math.Abs(reference * *o.Threshold)
	return &chart.Span{Low: reference - reach, High: reference + reach}
}

func (v *visit) ofSides(r *comparator.RunReport) *comparison {
	doc := &r.Document
	c := &comparison{
		Method: doc.Method, Estimator: doc.Estimator.Name, LocalOnly: doc.LocalOnly, Exclusions: countExclusions(doc.Exclusions),
		Baseline: render.Safe(r.BaselineName), Contender: render.Safe(r.ContenderName), Invariants: doc.FailedInvariants,
	}
	for i := range doc.Units {
		u, d := &doc.Units[i], &r.Details[i]
		one := unit{notes: v.words.SideNotes(u, d), change: change{
			subject: subject{Workload: u.Workload, Quantity: u.Quantity}, Series: u.Series.Contender, Unit: d.Unit, Value: d.Value,
		}}
		one.take(&u.Outcome)
		for _, round := range d.Rounds {
			if round.Effect != nil {
				one.evidence = append(one.evidence, *round.Effect)
			}
		}
		c.units = append(c.units, one)
	}
	for _, m := range doc.Missing {
		c.units = append(c.units, unit{
			change: change{subject: subject{Workload: m.Workload, Quantity: m.Quantity}, Verdict: missing}, notes: []string{"no " + string(m.Side)},
		})
	}
	return c
}

// cacheKey has the position, so nothing in the cache is ever out of date.
type cacheKey struct {
	project, run string
	position     uint64
	depth        depth
}

// cache keeps comparisons. When it is full it starts again, as most of it is then of positions that have passed.
type cache struct {
	sync.Mutex
	entries map[cacheKey]*comparison
	units   int
}

func (c *cache) get(key cacheKey) *comparison {
	c.Lock()
	defer c.Unlock()
	return c.entries[key]
}

func (c *cache) put(key cacheKey, value *comparison) {
	const mostUnits = 50_000 // about 40 MB
	c.Lock()
	defer c.Unlock()
	if c.entries == nil || c.units > mostUnits {
		c.entries, c.units = map[cacheKey]*comparison{}, 0
	}
	c.entries[key], c.units = value, c.units+1+len(value.units)
}
