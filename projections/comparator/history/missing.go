package history

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// missingSeries is a missing series, and where it was last seen.
type missingSeries struct {
	comparator.Missing
	series uint64
	origin *series.Origin
}

// findMissing lists the series that the nearest complete run of the same suite
// and machine had, and that this run neither has nor continues.
func (c *comparison) findMissing(visits []*visit, targets []*target) (missing []missingSeries) {
	// A variant is left out of account: a new kernel, say, takes no benchmark away.
	seen, names := map[uint64]bool{}, map[string]bool{}
	see := func(numbers []uint64) {
		for _, number := range numbers {
			seen[number], names[c.Definition(number).Workload.Name] = true, true
		}
	}
	for _, t := range targets {
		see(c.Family(t.series))
		for _, generation := range c.predecessors(t.series) {
			see(generation.Series)
		}
	}
	for _, from := range visits {
		for _, o := range from.origins {
			for e := range c.Entries(o, nil) {
				seen[e.Series] = seen[e.Series] || e.Condition // it is there, though it is no longer compared
			}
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
				m := comparator.Missing{Workload: c.Subject(e.Series).Workload, Quantity: d.Quantity, Series: c.Fingerprint(o, e.Series, c.Estimator)}
				missing = append(missing, missingSeries{m, e.Series, o})
			}
		}
	}
	slices.SortFunc(missing, func(a, b missingSeries) int {
		return cmp.Or(cmp.Compare(a.Workload.Name, b.Workload.Name), cmp.Compare(a.Quantity, b.Quantity), cmp.Compare(a.Series, b.Series))
	})
	return missing
}

// nearestComplete returns the origins that count of the nearest run before a
// visit that measured the whole of its suite, on its machine.
func (c *comparison) nearestComplete(from *visit) []*series.Origin {
	for _, origins := range c.lineBefore(from, func(o *series.Origin) bool { return c.Withdrawn(o) == "" }) {
		// One implementation's name may serve several specs and categories.
		run := runs.At(c.View, origins[0].Run)
		if run.Complete && !run.Partial && run.Spec == c.run.Spec && run.Category == c.run.Category {
			return origins
		}
	}
	return nil
}
