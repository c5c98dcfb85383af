package comparator

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/internal/predict"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Regression is one that an earlier run in a target's reference brought. It is
// derived like any verdict, so corrections and the order of revisions hold for it.
type Regression struct {
	Workload Workload `json:"workload"`
	Quantity string   `json:"quantity"`
	Series   string   `json:"series"`
	Unit     string   `json:"unit"`
	Place
	// Run and Revision brought it, with an Effect on the Reference of that time.
	Run       string  `json:"run"`
	Revision  string  `json:"revision"`
	Reference float64 `json:"reference_estimate"`
	Effect    float64 `json:"effect"`
	// Age counts the runs from that one to the target, and Fixed says that the target is back at the reference.
	Age   int  `json:"age"`
	Fixed bool `json:"fixed"`
	// SameCode says that the target measures again the very revision that brought it.
	SameCode bool `json:"same_code,omitzero"`

	number uint64
}

// track is a target's past, oldest first, and then its own value if it has one.
type track struct {
	*target
	scale
	points []predict.Point
	shifts map[int]float64
	// few says that its suite is too small for shifts, though the method may have found some.
	few bool
	// rises are the points that may have brought a regression.
	rises []int
}

// newTrack returns nil for a target that can have no open regression.
func newTrack(t *target) *track {
	past := t.evidence.past
	if len(past) < 2 || t.traits.Direction == "" {
		return nil
	}
	values, k := make([]float64, 0, len(past)+1), &track{target: t, points: make([]predict.Point, 0, len(past)+1)}
	for _, p := range slices.Backward(past) {
		values, k.points = append(values, p.value), append(k.points, predict.Point{Job: p.job})
	}
	if t.unusable == "" {
		values, k.points = append(values, t.value), append(k.points, predict.Point{Job: t.job})
	}
	k.scale = newScale(values, t.traits.Direction)
	for i, value := range values {
		k.points[i].Value = k.to(value)
	}
	return k
}

func (k *track) findRises() {
	if k.rises = predict.Rises(k.without(0)); k.shifts != nil {
		k.rises = append(k.rises, predict.Rises(k.without(1))...)
	}
	slices.Sort(k.rises)
	k.rises = slices.DeleteFunc(slices.Compact(k.rises), func(at int) bool { return at == len(k.evidence.past) }) // the target's own
}

func (k *track) originAt(at int) *series.Origin {
	return k.evidence.past[len(k.evidence.past)-1-at].origin
}

// without returns the track's values less a share of the runners' shifts.
func (k *track) without(share float64) []float64 {
	values := make([]float64, len(k.points))
	for i, p := range k.points {
		if values[i] = p.Value; share != 0 {
			values[i] -= float64(share * k.shifts[p.Job])
		}
	}
	return values
}

// openRegressions judges the suspects again, each under its own seal, and follows what they regressed in.
func (c *comparison) openRegressions(targets []*target) (open []Regression) {
	tracks, wholes := c.tracks(targets)
	s := &suspects{comparison: c, found: map[uint64]*series.Origin{}, screens: map[uint64]*screen{}, bySettings: map[events.RunSealed]*screen{}}
	for _, k := range tracks {
		if slices.ContainsFunc(k.points, func(p predict.Point) bool { return p.Value != k.points[0].Value }) {
			s.noisy++
		}
	}
	s.scan(tracks)
	for _, whole := range wholes {
		s.scanWhole(whole)
	}
	regressed := map[uint64]map[uint64]*target{}
	for run, o := range s.found {
		if found := c.regressionsOf(o); len(found) > 0 {
			regressed[run] = found
		}
	}
	for _, k := range tracks {
		for age, p := range k.evidence.past {
			if then := regressed[p.origin.Run][p.series]; then != nil {
				if r, lasts := c.follow(k, len(k.evidence.past)-1-age, then); lasts {
					open = append(open, r)
				}
			}
		}
	}
	slices.SortStableFunc(open, func(a, b Regression) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return open
}

// standIns returns a target without a value for each series that the run lacks, whose regressions stay open.
func (c *comparison) standIns(missing []absentee) (all []*target) {
	byVisit := map[*visit][]*target{}
	for _, m := range missing {
		t := &target{attempt: attempt{origin: m.from.first(), series: m.series, unusable: "absent"}, traits: m.traits, definition: c.Definition(m.series)}
		all, byVisit[m.from] = append(all, t), append(byVisit[m.from], t)
	}
	for _, m := range missing {
		if targets := byVisit[m.from]; targets != nil {
			c.gather(m.from, targets)
			delete(byVisit, m.from)
		}
	}
	return all
}

// tracks also returns the shifts of each suite.
func (c *comparison) tracks(targets []*target) (tracks []*track, wholes [][]predict.Point) {
	type key struct {
		cohort
		job int
	}
	suites := map[key][]*track{}
	tracks = make([]*track, len(targets))
	parallel.Each(len(targets), func(i int) { tracks[i] = newTrack(targets[i]) })
	tracks = slices.DeleteFunc(tracks, func(k *track) bool { return k == nil })
	for _, k := range tracks {
		if k.logarithmic && !k.traits.Deterministic {
			suite := key{c.cohortOf(k.target), c.job(k.origin)}
			suites[suite] = append(suites[suite], k)
		}
	}
	for _, suite := range suites {
		points := make([][]predict.Point, len(suite))
		for i, k := range suite {
			points[i] = k.points
		}
		shifts, whole := predict.RunnerShifts(points)
		for _, k := range suite {
			k.shifts, k.few = shifts, len(suite) > 1 && len(suite) < predict.ManySeries
		}
		wholes = append(wholes, whole)
	}
	return tracks, wholes
}

// regressionsOf returns, by stored series, what an origin's run regressed in. An
// imported run, or a comparison that is local only, opens nothing.
func (c *comparison) regressionsOf(o *series.Origin) map[uint64]*target {
	run := runs.At(c.View, o.Run)
	if run.Imported || !run.Complete {
		return nil
	}
	then, err := newComparison(c.Reader, &run, Options{})
	if c.Fail(err); err != nil {
		return nil
	}
	then.lines = c.lines
	visits, targets, _ := then.targets()
	then.judge(visits, targets)
	found := map[uint64]*target{}
	for _, t := range targets {
		if !t.clean() {
			return nil
		}
		if t.outcome.Verdict == Regressed && t.evidence.accepted == 0 {
			found[t.series] = t
		}
	}
	return found
}

// follow reports whether a regression at a point of a track lasted until the target.
func (c *comparison) follow(k *track, at int, then *target) (Regression, bool) {
	o, past := &then.outcome, k.evidence.past
	reference := *o.ReferenceEstimate
	rise := k.points[at].Value - k.to(reference)
	limit := reference + float64((then.value-reference)*(*o.Threshold/math.Abs(*o.Effect)))
	recovery := predict.Recovery(k.without(then.basis.Share)[at:], rise, k.to(limit)-k.to(reference))
	d := k.definition
	r := Regression{
		Workload: Workload{d.Workload.Name, d.Workload.Parameters}, Quantity: d.Quantity, Series: c.fingerprint(k.target), Unit: d.Unit, Place: c.place(d),
		Run: then.origin.RunKey, Revision: then.origin.Revision.Key, Reference: reference, Effect: *o.Effect,
		Age: len(past) - at, Fixed: at+recovery == len(past), number: k.series,
		SameCode: sameCode(k.origin, then.origin) && !sameCode(then.origin, then.evidence.points[0][0].origin),
	}
	return r, rise > 0 && (recovery < 0 || r.Fixed)
}
