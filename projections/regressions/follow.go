package regressions

import (
	"cmp"
	"math"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
)

// settledPoints is how many points it takes to know a series' noise well.
const settledPoints = 10

// follow takes in a later run's verdict.
func (e *entry) follow(u *comparator.Unit, d *comparator.Detail) {
	e.Latest = d.Value
	if u.Reason == "new-processor" || u.Reason == "no-time" {
		return
	}
	before, after := e.levels(&d.Basis)
	sees := !e.Unseen || (u.Threshold != nil && *u.Threshold < math.Abs(e.Effect)) // what history could not open, its luck does not fix
	e.Fixed = sees && e.isBack((*d.Value-before)/(after-before))
	if r := d.Remeasured; r != nil && r.Counts && r.Verdict == analysis.Improved {
		left := ((1+e.Effect)*(1+*r.Effect) - 1) / e.Effect
		e.Fixed = left < 0.5
	}
	// The old level was known from few points. If it lies within today's noise, so did the change.
	if e.Young && !e.Fixed && len(d.Points) >= settledPoints && e.Age >= settledPoints/2 && e.Age < len(d.Points) && u.Noise != nil {
		const deviations = 2.5
		e.void = math.Abs(analysis.Effect(before, *u.ReferenceEstimate)) <= deviations**u.Noise
	}
}

// levels returns the old and the new level as a later run's runner would have measured them.
func (e *entry) levels(b *analysis.Basis) (before, after float64) {
	if b.Evened != nil && e.Age <= b.Evened.Len() && e.DriftUntil == "" && e.Value > 0 {
		after = b.Evened.At(b.Evened.Len() - e.Age)
		return after / e.Value * e.Reference, after
	}
	factor := b.OnUsualRunner(1) * cmp.Or(b.Processors[e.Processor], 1)
	return e.Old / factor, e.New / factor
}

// isBack takes the share of the regression that is left. It must be within the threshold of the old level,
// and beyond it from the new one. So luck fixes a regression no more often than it opens one.
func (e *entry) isBack(left float64) bool {
	const rounding = 1e-9
	threshold := e.Threshold / math.Abs(e.Effect)
	return left <= min(threshold, 1-threshold)+rounding
}

// joinDrift makes one regression of a drift and of those that its runs opened. own has the
// indexes of the series' entries, and fresh is the entry that this run would open.
func joinDrift(entries []entry, own []int, fresh entry, drift *analysis.Drift) []entry {
	var whole *entry
	for _, at := range own {
		e := &entries[at]
		if e.Fixed || e.void || e.Age < drift.Ended || (e.Age > drift.Began && e.DriftUntil == "") {
			continue
		}
		if whole != nil && whole.Age < e.Age {
			whole, e = e, whole
		}
		e.void = whole != nil
		whole = cmp.Or(whole, e)
	}
	if whole == nil {
		entries = append(entries, fresh)
		whole = &entries[len(entries)-1]
	}
	beyond := func(value, other float64) bool { return (value-other)*(drift.To-drift.From) > 0 }
	// A drift can outlast the window, so it keeps where it began.
	if whole.DriftUntil == "" || beyond(whole.Reference, drift.From) {
		whole.Reference = drift.From
	}
	if whole.DriftUntil == "" || beyond(drift.To, whole.Value) {
		whole.Value, whole.DriftUntil, whole.FormerSeries = drift.To, fresh.Run, ""
	}
	whole.Old, whole.New, whole.Effect = whole.Reference, whole.Value, analysis.Effect(whole.Reference, whole.Value)
	whole.NewCode, whole.Young, whole.Processor = false, false, fresh.Processor
	whole.Threshold = min(whole.Threshold, math.Abs(whole.Effect)/2)
	return entries
}
