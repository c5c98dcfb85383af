package history

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/projections/series"
)

// candidate is a stored series with a history, and its latest origin.
type candidate struct {
	series uint64
	origin *series.Origin
}

// candidates are those of one workload name. They are looked for only as far as they are asked for.
type candidates struct {
	*series.Namesakes
	byQuantity map[string]*shortlist
	byWorkload map[[2]string]*shortlist // by quantity and parameters
}

// shortlist has the candidates that were found in a list of series, and the rest of that list.
type shortlist struct {
	found []candidate
	rest  []uint64
}

// weighed yields the first candidates with a target's parameters, then those with any, and then the one that it may have been renamed from.
func (c *comparison) weighed(t *target, missing []missingSeries) iter.Seq[candidate] {
	const mostWeighed = 16
	d := t.subject
	name, workload := d.Workload.Name, [2]string{d.Quantity, d.Workload.Parameters.String()}
	if c.candidates[name] == nil {
		c.candidates[name] = &candidates{c.Namesakes(name), map[string]*shortlist{}, map[[2]string]*shortlist{}}
	}
	all := c.candidates[name]
	if all.byWorkload[workload] == nil {
		all.byWorkload[workload] = &shortlist{rest: all.OfWorkload(d.Quantity, d.Workload.Parameters)}
	}
	if all.byQuantity[d.Quantity] == nil {
		all.byQuantity[d.Quantity] = &shortlist{rest: all.OfQuantity(d.Quantity)}
	}
	return func(yield func(candidate) bool) {
		if c.yieldFirst(all.byWorkload[workload], 4*mostWeighed, yield) && c.yieldFirst(all.byQuantity[d.Quantity], mostWeighed, yield) {
			slices.Values(c.renamedFrom(t, missing))(yield)
		}
	}
}

func (c *comparison) yieldFirst(list *shortlist, most int, yield func(candidate) bool) bool {
	for i := range most {
		for ; i == len(list.found) && len(list.rest) > 0; list.rest = list.rest[1:] {
			if o := c.LatestOutside(list.rest[0], c.run.Position); o != nil {
				list.found = append(list.found, candidate{list.rest[0], o})
			}
		}
		if i < len(list.found) && !yield(list.found[i]) {
			return false
		}
	}
	return true
}

// separating returns the facts that keep a candidate from being a target's own series.
func (c *comparison) separating(t *target, one candidate) []series.Difference {
	return slices.DeleteFunc(slices.Clone(c.Differences(t.origin, t.series, one.origin, one.series)), func(x series.Difference) bool { return !x.Separates })
}

// nearest explains an empty reference: it names the facts in which the nearest
// series that has a history differs.
func (c *comparison) nearest(t *target, missing []missingSeries) (caveats []string) {
	const mostNamed = 4
	if slices.ContainsFunc(c.Family(t.series), func(number uint64) bool {
		o := c.LatestOutside(number, c.run.Position)
		return o != nil && len(c.separating(t, candidate{number, o})) == 0
	}) {
		caveats = []string{"The series has other points, but they are later, on other branches, paired or of uncommitted code."}
	}
	var best []series.Difference
	for one := range c.weighed(t, missing) {
		if differences := c.separating(t, one); len(differences) > 0 && (best == nil || len(differences) < len(best)) {
			best = differences
		}
		if len(best) == 1 { // none can be nearer
			break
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
