package comparator

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// findMissing lists the series that the nearest complete run of the same suite
// and machine had, and this run lacks. A run that is partial on purpose lacks nothing.
func (c *comparison) findMissing(visits []*visit, targets []*target) {
	if c.run.Partial || c.run.Replay {
		return
	}
	seen, names := map[uint64]bool{}, map[string]bool{}
	for _, t := range targets {
		seen[t.series], names[c.Definition(t.series).Workload.Name] = true, true
	}
	var missing []Missing
	for _, from := range visits {
		for _, o := range c.nearestComplete(from) {
			for e := range c.Entries(o, nil) {
				// A harness may report a failure under fewer parameters than a result,
				// so a benchmark that works again is not missed under its failed name.
				if seen[e.Series] || e.Condition || (e.Status != events.StatusSuccess && names[c.Definition(e.Series).Workload.Name]) {
					continue
				}
				seen[e.Series] = true
				d := c.Definition(e.Series)
				missing = append(missing, Missing{Workload{d.Workload.Name, d.Workload.Parameters}, d.Quantity, c.Fingerprint(e.Series, c.estimator)})
			}
		}
	}
	slices.SortFunc(missing, func(a, b Missing) int {
		return cmp.Or(cmp.Compare(a.Workload.Name, b.Workload.Name), cmp.Compare(a.Quantity, b.Quantity), cmp.Compare(a.Series, b.Series))
	})
	c.report.Document.Missing = missing
}

// nearestComplete returns the origins that count of the nearest run before a
// visit that measured the whole of its suite, on its machine.
func (c *comparison) nearestComplete(from *visit) []*series.Origin {
	own := c.Setting(from.first().Setting)
	sameSuite := func(setting uint64) bool {
		other := c.Setting(setting)
		return other.Subject.Name == own.Subject.Name && other.Environment == own.Environment
	}
	for _, ordering := range orderingsOf(from.first()) {
		for v := range c.before(from, ordering, new(uint64), sameSuite) {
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
