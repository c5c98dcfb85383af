package comparator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Report is a document, with what people need to read it and it has no place for.
type Report struct {
	Run      runs.Run `json:"run"`
	Document Document `json:"document"`
	// Details has an item for each of the document's units.
	Details []Detail `json:"details"`
	// Absent has an item for each of the document's missing series.
	Absent []Place `json:"absent,omitempty"`
	// Open lists what earlier runs brought and is still there, or is fixed by this one. It needs [Options.Open].
	Open []Regression `json:"open_regressions,omitempty"`
}

// Place is the suite and the machine of a series.
type Place struct {
	Suite   string `json:"suite"`
	Machine string `json:"machine"`
}

// Detail goes with a unit.
type Detail struct {
	Unit string `json:"unit"`
	Place
	// Value is the target's estimate, if it has one.
	Value *float64 `json:"value"`
	// Points are the reference points' values, oldest first. Needed is the fewest that give a verdict.
	Points []float64 `json:"points"`
	Needed int       `json:"needed"`
	Basis  Basis     `json:"basis,omitzero"`
	// AcceptedBy counts from 1 to the policy's line that accepts a change in this very run, or is 0.
	AcceptedBy int `json:"accepted_by,omitzero"`
	// Used are the results behind Points, and LeftOut those passed over on the way.
	// Both need [Options.Explain].
	Used    []Source `json:"used,omitempty"`
	LeftOut []Source `json:"left_out,omitempty"`
}

// Source says where a result came from.
type Source struct {
	Run      string   `json:"run"`
	Revision string   `json:"revision"`
	Workload string   `json:"workload"`
	Value    *float64 `json:"value"`
	// Reason says why it was left out.
	Reason string `json:"reason,omitzero"`
}

// comparison is the making of one report.
type comparison struct {
	*series.Reader
	plan
	run    *runs.Run
	report Report
	// listed says, by origin and index, which results are among the inputs.
	listed  map[*series.Origin][]bool
	options Options
	// base is the caller's, resolved.
	base *events.Base
	// candidates remembers, by workload name, the series that have a history.
	candidates map[string]*candidates
	// jobs numbers the shards of runs as a walk meets them, and origins has an origin of each.
	jobs    map[[2]uint64]int
	origins []*series.Origin
	// lines remembers what runs accept, and accepts says that any does.
	lines   map[uint64][]policy.Line
	accepts bool
}

func newComparison(reader *series.Reader, run *runs.Run, o Options) (*comparison, error) {
	p, err := resolve(o, run.Seal)
	if err != nil {
		return nil, err
	}
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results to compare", run.Key)
	}
	c := &comparison{
		Reader: reader, plan: p, run: run, options: o,
		candidates: map[string]*candidates{}, jobs: map[[2]uint64]int{}, lines: map[uint64][]policy.Line{},
		accepts: anyAccepts(reader.View),
	}
	return c, c.resolveBase()
}

// job returns the number of the shard of a run that an origin belongs to. Older ones have higher numbers.
func (c *comparison) job(o *series.Origin) int {
	key := [2]uint64{o.Run, o.Shard}
	if _, ok := c.jobs[key]; !ok {
		c.jobs[key], c.origins = len(c.jobs), append(c.origins, o)
	}
	return c.jobs[key]
}

// judge gathers the evidence for a run's targets, sorts them by name and gives each its outcome.
func (c *comparison) judge(visits []*visit, targets []*target) {
	byVisit := map[*visit][]*target{}
	for _, t := range targets {
		t.job = c.job(t.origin)
		t.definition, byVisit[t.visit] = c.Definition(t.series), append(byVisit[t.visit], t)
	}
	for _, from := range visits {
		c.gather(from, byVisit[from])
	}
	slices.SortFunc(targets, func(a, b *target) int {
		if order := compareSeries(a.definition, b.definition); order != 0 {
			return order
		}
		return cmp.Compare(c.fingerprint(a), c.fingerprint(b))
	})
	var ready []*target
	for _, t := range targets {
		reason := c.obstacle(t)
		if t.outcome = (Outcome{Verdict: Indeterminate, Reason: cmp.Or(reason, "insufficient-history")}); reason == "" {
			ready = append(ready, t)
		}
	}
	c.method.judgeAll(c, ready)
}

// History compares each series of a run with the points that precede it.
func History(v *projections.View, run *runs.Run, o Options) (*Report, error) {
	c, err := newComparison(series.NewReader(v, run.Project), run, o)
	if err != nil {
		return nil, err
	}
	c.report = Report{Run: *run, Document: Document{
		SchemaVersion: DocumentVersion, Mode: "history", Method: c.declared,
		Estimator: c.estimator.Declaration(), IdentitySchema: c.PolicyName(),
	}}
	visits, targets, superseded := c.targets()
	var missing []absentee
	subset := run.Partial || run.Replay // which lacks nothing
	if !o.Brief && (!subset || o.Open) {
		missing = c.findMissing(visits, targets)
	}
	c.judge(visits, targets)
	if o.Open {
		c.report.Open = c.openRegressions(slices.Concat(targets, c.standIns(missing)))
	}
	if subset {
		missing = nil
	}
	if o.Only != (series.Selector{}) {
		picked := map[uint64]bool{}
		for _, number := range c.Select(o.Only, 0) {
			picked[number] = true
		}
		targets = slices.DeleteFunc(targets, func(t *target) bool { return !picked[t.series] })
		superseded = slices.DeleteFunc(superseded, func(a attempt) bool { return !picked[a.series] })
		missing = slices.DeleteFunc(missing, func(m absentee) bool { return !picked[m.series] })
		c.report.Open = slices.DeleteFunc(c.report.Open, func(r Regression) bool { return !picked[r.number] })
	}
	inputs := len(targets)
	for _, t := range targets {
		if !o.Brief {
			inputs += len(t.evidence.points)
		}
	}
	c.listed = map[*series.Origin][]bool{}
	c.report.Details = make([]Detail, 0, len(targets))
	c.report.Document.Units, c.report.Document.Inputs = make([]Unit, 0, len(targets)), make([]events.ResultRef, 0, inputs)
	for _, t := range targets {
		c.addUnit(t, missing)
	}
	slices.SortFunc(superseded, compareAttempts)
	c.exclude(superseded...)
	for _, m := range missing {
		c.report.Document.Missing = append(c.report.Document.Missing, m.Missing)
		c.report.Absent = append(c.report.Absent, c.place(c.Definition(m.series)))
	}
	return &c.report, nil
}

func (c *comparison) fingerprint(t *target) string {
	return c.Fingerprint(t.origin, t.series, c.estimator)
}

func (c *comparison) place(d *series.Definition) Place {
	return Place{c.Setting(d.Setting).Subject.Name, c.Machine(d.Setting)}
}

func compareSeries(a, b *series.Definition) int {
	return cmp.Or(cmp.Compare(a.Workload.Name, b.Workload.Name),
		cmp.Compare(a.Workload.Parameters.String(), b.Workload.Parameters.String()), cmp.Compare(a.Quantity, b.Quantity))
}

// targets returns the run's visits, one for each setting and revision, its last
// attempt in each series, and its other attempts that are no evidence.
func (c *comparison) targets() (visits []*visit, targets []*target, excluded []attempt) {
	bySetting := map[uint64][]*series.Origin{}
	for _, o := range c.OriginsOf(c.run.Position) {
		bySetting[o.Setting] = append(bySetting[o.Setting], o)
	}
	for _, setting := range slices.Sorted(maps.Keys(bySetting)) {
		visits = append(visits, visitsOf(bySetting[setting])...)
	}
	bySeries := map[series.ID]*target{}
	for _, v := range visits {
		for _, o := range v.origins {
			for e := range c.Entries(o, nil) {
				if e.Condition {
					continue
				}
				c.Spend(512)
				a := c.attempt(o, 0, e) // judge numbers the jobs
				if a.unusable != "" {
					excluded = append(excluded, a)
				}
				id := c.Identify(o, e.Series)
				t := bySeries[id]
				switch {
				case a.unusable == series.Superseded:
				case t == nil:
					t = &target{attempt: a, traits: e.Traits, visit: v, attempts: 1}
					bySeries[id], targets = t, append(targets, t)
				case compareAttempts(a, t.attempt) > 0:
					t.attempt, t.traits, t.visit = a, e.Traits, v
					fallthrough
				default:
					t.attempts++
				}
			}
		}
	}
	return visits, targets, excluded
}
