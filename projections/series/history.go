package series

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Series is a series with some of its points.
type Series struct {
	// Fingerprint is that under the default estimator.
	Fingerprint string           `json:"series"`
	Workload    events.Workload  `json:"workload"`
	Quantity    string           `json:"quantity"`
	Unit        string           `json:"unit"`
	Direction   events.Direction `json:"direction,omitzero"`
	Suite       string           `json:"suite"`
	Machine     string           `json:"machine"`
	// Points are oldest first. Earlier says that older ones were left out.
	Points  []Point `json:"points"`
	Earlier bool    `json:"earlier_points,omitzero"`
}

// Point is one result in a series' history.
type Point struct {
	Run       string           `json:"run"`
	Revision  string           `json:"revision"`
	Order     *int64           `json:"native_order,omitzero"`
	Time      events.Time      `json:"native_time,omitzero"`
	StartedAt events.Time      `json:"started_at"`
	Tree      events.TreeState `json:"tree"`
	Status    events.Status    `json:"status"`
	// Value is the typical estimate, and Min and Max span the included samples.
	Value   *float64 `json:"value"`
	Min     *float64 `json:"min,omitzero"`
	Max     *float64 `json:"max,omitzero"`
	Samples int      `json:"samples"`
	// Excluded is "retracted", "superseded", "replay" or "paired" for a point that does not count.
	Excluded string `json:"excluded,omitzero"`
	Branch   string `json:"branch,omitzero"`
	// Unlanded says that it was recorded for a pull request, or on another branch than the default one.
	Unlanded bool `json:"unlanded,omitzero"`
	// Boundary is the type of the event that keeps references from reaching past this point.
	Boundary events.Type `json:"boundary,omitzero"`
	// LinkedFrom is the workload's name, if the point comes from another series through a link.
	LinkedFrom string `json:"linked_from,omitzero"`
}

// found is a result met in a scan of history.
type found struct {
	Entry
	origin *Origin
	// order is its tile's key, without the band.
	order string
}

// latest yields a stored series' results, last first.
func (r *Reader) latest(number uint64) iter.Seq[found] {
	// A view of the past so starts where the series then ended, and not at today's tiles.
	highest, _ := r.Latest(furthest.Key().Uint(r.Definition(number).Setting))
	return r.latestIn(number/bandSize, highest, func(series uint64) bool { return series == number })
}

// latestIn yields the results of some of a band's series, last first, from an order or else from the end.
func (r *Reader) latestIn(band uint64, from []byte, wanted func(series uint64) bool) iter.Seq[found] {
	return func(yield func(found) bool) {
		r.CatchUp()
		prefix := tiles.Key().Uint(band)
		var own []found
		var e Entry
		for row := range r.FactsBefore(prefix, append(slices.Clip(prefix), from...).End()) {
			var origin *Origin
			var order string
			own = own[:0]
			err := readTile(row.Value, band, &e, func() bool {
				if wanted(e.Series) {
					if origin == nil {
						origin, order = r.Origin(row.Position), string(row.Key[len(prefix):])
					}
					own = append(own, found{e, origin, order})
					own[len(own)-1].others.written = slices.Clone(e.others.written) // it outlives the row
				}
				return true
			})
			r.Fail(err)
			if err != nil {
				return
			}
			for _, f := range slices.Backward(own) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// LatestOutside returns the origin of a stored series' last usable result that
// is not of the given run, or nil.
func (r *Reader) LatestOutside(number, run uint64) *Origin {
	for f := range r.latest(number) {
		if f.origin.Run != run && f.Status == events.StatusSuccess && r.Excluded(f.origin, number) == "" {
			return f.origin
		}
	}
	return nil
}

// collect returns the results of some stored series on a branch that come before an order,
// or all for "", last first. With most above zero it may stop after that many of each.
func (r *Reader) collect(numbers []uint64, on *Branch, before string, most int) (all []found) {
	all = make([]found, 0, min(most, 1024))
	for _, number := range numbers {
		start := len(all)
		for f := range r.latest(number) {
			if (before != "" && f.order >= before) || !on.Has(f.origin) || (on.CountedOnly && r.Excluded(f.origin, number) != "") {
				continue
			}
			if most > 0 && len(all)-start >= most && !sameMoment(f, all[len(all)-1]) {
				break
			}
			all = append(all, f)
		}
	}
	if len(numbers) > 1 {
		slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(b.order, a.order) })
	}
	for from, to := 0, 1; from < len(all); to++ {
		if to == len(all) || !sameMoment(all[from], all[to]) {
			slices.Reverse(all[from:to])
			SortByDescent(all[from:to], on, func(f found) *Origin { return f.origin })
			slices.Reverse(all[from:to])
			from = to
		}
	}
	return all
}

// sameMoment is true of commits that were made in one second, as by a rebase. Only descent orders those,
// since they need not have been measured in turn.
func sameMoment(a, b found) bool {
	x, y := &a.origin.Revision, &b.origin.Revision
	return x.NativeOrder == nil && y.NativeOrder == nil && !x.NativeTime.IsZero() && x.NativeTime.Compare(y.NativeTime) == 0
}

// History returns the series that a selector picks and a branch has, by workload name: at most
// limit of them, each with its last points. Zero means all.
func (r *Reader) History(s Selector, on *Branch, limit, last int) (all []Series) {
	done := map[uint64]bool{}
	for fetch := limit; ; fetch *= 4 { // stored series may share a series, or have no result on the branch
		numbers := r.Select(s, fetch)
		for _, number := range numbers {
			if family := r.Family(number)[0]; !done[family] {
				done[family] = true
				all = append(all, r.histories(number, on, last)...)
			}
			if limit > 0 && len(all) >= limit {
				return all[:limit]
			}
		}
		if fetch == 0 || len(numbers) < fetch {
			return all
		}
	}
}

// Identified is [Reader.History] for those of the series whose fingerprints start with a prefix.
// Where the pattern is the whole name of one, it reads no others.
func (r *Reader) Identified(s Selector, prefix string, on *Branch, limit, last int) (all []Series) {
	if !r.policy.custom { // or the stored fingerprints are not those that people see
		for _, number := range r.Namesakes(s.Pattern).startingWith(prefix) {
			if r.passes(number, s) {
				all = append(all, r.histories(number, on, last)...)
			}
		}
	}
	if all == nil {
		all = slices.DeleteFunc(r.History(s, on, 0, last), func(one Series) bool { return !strings.HasPrefix(one.Fingerprint, prefix) })
	}
	return all[:min(len(all), cmp.Or(limit, len(all)))]
}

// histories returns the series that hold a stored series' results.
func (r *Reader) histories(number uint64, on *Branch, last int) (all []Series) {
	most := last + min(last, 1) // one more shows whether there are earlier ones
	fetch := most
	if r.policy.splits() {
		fetch = 0
	}
	for _, results := range r.byVariant(r.collect(r.Family(number), on, "", fetch)) {
		own := len(results)
		for _, generation := range r.Predecessors(number) {
			if most == 0 || len(results) < most {
				results = append(results, r.collect(generation.Series, on, results[len(results)-1].order, most)...)
			}
		}
		s := r.describe(results[0])
		s.Earlier = last > 0 && len(results) > last
		if s.Earlier {
			results = results[:last]
		}
		s.Points = make([]Point, 0, len(results))
		for i, f := range slices.Backward(results) {
			s.Points = append(s.Points, r.point(f, i >= own))
		}
		all = append(all, s)
	}
	return all
}

// describe returns a series without points, as its latest result has it.
func (r *Reader) describe(latest found) Series {
	d := *r.Definition(latest.Series)
	r.Spend(1 << 10)
	d.Workload.Dataset = unshared(d.Workload.Dataset)
	return Series{
		Fingerprint: r.Fingerprint(latest.origin, latest.Series, analysis.Typical), Workload: d.Workload, Quantity: d.Quantity,
		Unit: d.Unit, Direction: d.Direction, Suite: r.Setting(d.Setting).Subject.Name, Machine: r.Machine(d.Setting),
	}
}

func (r *Reader) point(f found, linked bool) Point {
	o := f.origin
	r.Spend(1<<10 + 4*(len(o.RunKey)+len(o.Revision.Key)))
	p := Point{
		Run: o.RunKey, Revision: o.Revision.Key, Order: unshared(o.Revision.NativeOrder), Time: o.Revision.NativeTime,
		StartedAt: o.StartedAt, Tree: o.Tree, Status: f.Status, Branch: o.Placement.Branch, Unlanded: !o.Placement.Landed(),
		Value: present(f.Estimate(analysis.Typical)), Min: present(f.Estimate(analysis.Min)), Max: present(f.highest()), Samples: f.samples,
		Excluded: r.Excluded(o, f.Series),
	}
	if p.Excluded == "" && r.Paired(o) {
		p.Excluded = Paired
	}
	for _, c := range r.Corrections(o, f.Series) {
		if c.Type.IsBoundary() {
			p.Boundary = c.Type
		}
	}
	if linked {
		p.LinkedFrom = r.Definition(f.Series).Workload.Name
	}
	return p
}

func unshared[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func present(v float64, ok bool) *float64 {
	if !ok {
		return nil
	}
	return &v
}
