package history

import (
	"reflect"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// predecessors returns the series that one continues, the latest first: through links, and then through the policy's renames.
func (c *comparison) predecessors(number uint64) []series.Generation {
	all, d := c.Predecessors(number), c.Definition(number)
	for _, name := range c.Policy.FormerNames(d.Workload.Name) {
		for _, old := range c.Named(name) {
			was := *c.Definition(old)
			was.Workload.Name = d.Workload.Name
			linked := slices.ContainsFunc(all, func(g series.Generation) bool { return slices.Contains(g.Series, old) })
			if !linked && old != number && was.Setting == d.Setting && was.Quantity == d.Quantity && reflect.DeepEqual(was.Workload, d.Workload) {
				all = append(append(all, series.Generation{Series: c.Family(old), Reason: "renamed from " + events.Untoken(name)}), c.Predecessors(old)...)
			}
		}
	}
	return all
}
