package comparator

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// absentee is a missing series, and where it was last seen.
type absentee struct {
	Missing
	series uint64
	origin *series.Origin
	traits series.Traits
	// from is the visit that lacks it.
	from *visit
}

// findMissing lists the series that the nearest complete run of the same suite
// and machine had, and that this run neither has nor continues.
func (c *comparison) findMissing(visits []*visit, targets []*target) (missing []absentee) {
	// A variant is left out of account: a new kernel, say, takes no benchmark away.
	seen, names := map[uint64]bool{}, map[string]bool{}
	see := func(numbers []uint64) {
		for _, number := range numbers {
			seen[number], names[c.Definition(number).Workload.Name] = true, true
		}
	}
	for _, t := range targets {
		see(c.Family(t.series))
		for _, generation := range c.Predecessors(t.series) {
			see(generation.Series)
		}
	}
	for _, from := range visits {
		for _, o := range c.nearestComplete(from) {
			for e := range c.Entries(o, nil) {
				if seen[e.Series] || e.Condition || c.Excluded(o, e.Series) != "" {
					continue
				}
				// A harness may report a failure under fewer parameters than a result,
				// so a benchmark that works again is not missed under its failed name.
				d := c.Definition(e.Series)
				if e.Status != events.StatusSuccess && names[d.Workload.Name] {
					continue
				}
				for _, number := range c.Family(e.Series) {
					seen[number] = true
				}
				m := Missing{Workload{d.Workload.Name, d.Workload.Parameters}, d.Quantity, c.Fingerprint(o, e.Series, c.estimator)}
				missing = append(missing, absentee{m, e.Series, o, e.Traits, from})
			}
		}
	}
	slices.SortFunc(missing, func(a, b absentee) int {
		return cmp.Or(cmp.Compare(a.Workload.Name, b.Workload.Name), cmp.Compare(a.Quantity, b.Quantity), cmp.Compare(a.Series, b.Series))
	})
	return missing
}

// nearestComplete returns the origins that count of the nearest run before a
// visit that measured the whole of its suite, on its machine.
func (c *comparison) nearestComplete(from *visit) []*series.Origin {
	sameSuite := &interest{wanted: func(setting uint64) bool { return c.SameSuite(setting, from.first().Setting) }}
	for _, r := range c.routes(from) {
		for v := range c.visits(r, sameSuite) {
			counting := slices.DeleteFunc(v.origins, func(o *series.Origin) bool { return c.Withdrawn(o) != "" })
			if len(counting) == 0 {
				continue
			}
			// One implementation's name may serve several specs and categories.
			run := runs.At(c.View, counting[0].Run)
			if run.Complete && !run.Partial && run.Spec == c.run.Spec && run.Category == c.run.Category {
				return counting
			}
		}
	}
	return nil
}
