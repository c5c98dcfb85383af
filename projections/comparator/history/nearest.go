package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// candidate is a stored series with a history, and its latest origin.
type candidate struct {
	series uint64
	origin *series.Origin
	ref    events.Digest
}

// candidates are those of one workload name, in an order that arrival does not affect.
type candidates struct {
	byQuantity map[string][]candidate
	byWorkload map[[2]string][]candidate // by quantity and parameters
}

func (c *comparison) candidatesOf(name string) *candidates {
	if c.candidates[name] != nil {
		return c.candidates[name]
	}
	var all []candidate
	for _, number := range c.Named(name) {
		if o := c.LatestOutside(number, c.run.Position); o != nil {
			all = append(all, candidate{number, o, c.Ref(number).Series})
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return slices.Compare(a.ref[:], b.ref[:]) })
	found := &candidates{map[string][]candidate{}, map[[2]string][]candidate{}}
	for _, one := range all {
		d := c.Definition(one.series)
		workload := [2]string{d.Quantity, d.Workload.Parameters.String()}
		found.byQuantity[d.Quantity] = append(found.byQuantity[d.Quantity], one)
		found.byWorkload[workload] = append(found.byWorkload[workload], one)
	}
	c.candidates[name] = found
	return found
}

// nearest explains an empty reference: it names the facts in which the nearest
// series that has a history differs.
func (c *comparison) nearest(t *target, missing []missingSeries) (caveats []string) {
	const mostWeighed, mostNamed = 16, 4
	d, all := t.subject, c.candidatesOf(t.subject.Workload.Name)
	same, others := all.byWorkload[[2]string{d.Quantity, d.Workload.Parameters.String()}], all.byQuantity[d.Quantity]
	weighed := slices.Concat(same[:min(len(same), 4*mostWeighed)], others[:min(len(others), mostWeighed)], c.renamedFrom(t, missing))
	var best []series.Difference
	for _, one := range weighed {
		differences := slices.DeleteFunc(slices.Clone(c.Differences(t.origin, t.series, one.origin, one.series)),
			func(x series.Difference) bool { return !x.Separates })
		if len(differences) == 0 {
			caveats = []string{"The series has other points, but they are later, on other branches, paired or of uncommitted code."}
		} else if best == nil || len(differences) < len(best) {
			best = differences
		}
	}
	if best == nil {
		return caveats
	}
	var facts []string
	for _, x := range best[:min(len(best), mostNamed)] {
		facts = append(facts, fmt.Sprintf("%s (%.200s here, %.200s there)", x.Pointer, cmp.Or(x.Here, "absent"), cmp.Or(x.There, "absent")))
	}
	if len(best) > mostNamed {
		facts = append(facts, fmt.Sprintf("%d more", len(best)-mostNamed))
	}
	return slices.Insert(caveats, 0, "No history. The nearest series that has one differs in "+strings.Join(facts, ", ")+". "+advice(best))
}

// advice says how to continue a series that differs in some facts.
func advice(differences []series.Difference) string {
	switch only := differences[0].Pointer; {
	case len(differences) > 1:
	case strings.HasSuffix(only, "/gomaxprocs"):
		return "That is the number of cores, which changes timings. Fix it with 'go test -cpu N', or let this history start anew."
	case strings.HasSuffix(only, "/workload/name"):
		return "If it was renamed, add a [[check.rename]] with from and to to benchledger.toml."
	}
	return "If this series continues it, link them."
}

// renamedFrom returns the missing series, if any, whose name is most like the target's.
func (c *comparison) renamedFrom(t *target, missing []missingSeries) (best []candidate) {
	const mostWeighed = 500
	name, most := t.subject.Workload.Name, -1
	for _, m := range missing[:min(len(missing), mostWeighed)] {
		if score := likeness(name, m.Workload.Name); m.Quantity == t.subject.Quantity && score > most {
			best, most = []candidate{{series: m.series, origin: m.origin}}, score
		}
	}
	return best
}

// likeness counts the bytes that two names share at their two ends.
func likeness(a, b string) (shared int) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, shared = a[1:], b[1:], shared+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, shared = a[:len(a)-1], b[:len(b)-1], shared+1
	}
	return shared
}
