// Package history compares each series of a run with the points that precede it.
//
// As a projection it keeps a timeline: each project's origins, in every order that they have.
// An origin is a context of results, and a visit is the origins of one run at one revision.
// [Compare] then goes like this:
//
//  1. The run's last attempt in each series is a target.
//  2. Each of the run's visits has routes back through the timeline: by ancestry, number or time.
//  3. One walk along a route serves the searches of all targets. A search ends when its window is
//     full or at a reset, and goes on through links.
//  4. The method judges the targets, and the report lists every result that was used or left out.
//  5. If the run was confirmed, what that found is set beside each verdict.
//
// [Trace] takes only the first steps of that walk, to say which runs a run follows.
package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/memo"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// comparison is the making of one report.
type comparison struct {
	*series.Reader
	comparator.Plan[methods.History]
	run    *runs.Run
	report comparator.Report
	// listed says, by origin and index, which results are among the inputs.
	listed  map[*series.Origin][]bool
	options comparator.Options
	// base is the caller's, resolved.
	base *events.Base
	// candidates remembers, by workload name, the series that have a history.
	candidates map[string]*candidates
	// jobs numbers the shards of runs as a walk meets them, and origins has an origin of each.
	jobs    map[[2]uint64]int
	origins []*series.Origin
	// acceptLines remembers what runs accept, and accepts says that any does.
	acceptLines map[uint64][]policy.Line
	accepts     bool
	hasAncestry bool
	// inLogOrder says that it is one of those by which a whole log is judged, run after run.
	inLogOrder bool
	// arena is set while evidence is gathered and used, and metUnclean says that some may be of uncommitted code.
	arena      *arena
	metUnclean bool
}

// Configuring a method costs as much as judging a few series, and most runs have the settings of the one before.
var sharedPlans memo.Memo[events.Settings, comparator.Plan[methods.History]]

func planOf(reader *series.Reader, logged events.Settings, o comparator.Options) (comparator.Plan[methods.History], error) {
	if o.Method != "" || o.Estimator != "" || len(o.Set) > 0 || o.Policy != nil {
		return o.HistoryPlan(logged)
	}
	if p, ok := sharedPlans.Find(reader.View, logged); ok {
		return p, nil
	}
	p, err := o.HistoryPlan(logged)
	if err == nil {
		sharedPlans.Keep(reader.View, logged, 0, p, 1024+4*len(logged.Policy.String()))
	}
	return p, err
}

func newComparison(reader *series.Reader, run *runs.Run, o comparator.Options) (*comparison, error) {
	p, err := planOf(reader, run.Settings(), o)
	if err != nil {
		return nil, err
	}
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results to compare", run.Key)
	}
	c := &comparison{
		Reader: reader, Plan: p, run: run, options: o,
		candidates: map[string]*candidates{}, jobs: map[[2]uint64]int{}, acceptLines: map[uint64][]policy.Line{},
		accepts: anyAccepts(reader.View), hasAncestry: ancestry.Any(reader.View, run.Project), inLogOrder: o.Brief && o.AsRecorded,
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

// gatherAll finds the evidence for a run's targets, which may be used until release is called.
func (c *comparison) gatherAll(visits []*visit, targets []*target) (release func()) {
	c.arena = arenas.Get().(*arena)
	byVisit := map[*visit][]*target{}
	for _, t := range targets {
		t.job, t.subject = int32(c.job(t.origin)), c.Subject(t.series)
		byVisit[t.visit] = append(byVisit[t.visit], t)
	}
	for _, from := range visits {
		c.gather(from, byVisit[from])
	}
	return c.arena.release
}

// judge sorts targets by name and gives each its outcome.
func (c *comparison) judge(targets []*target) {
	slices.SortFunc(targets, func(a, b *target) int {
		if order := a.subject.Compare(&b.subject); order != 0 {
			return order
		}
		return cmp.Compare(c.fingerprint(a), c.fingerprint(b))
	})
	var ready []*target
	var all []*methods.Series
	for _, t := range targets {
		reason := c.obstacle(t)
		t.judged.Outcome = analysis.Outcome{Verdict: analysis.Indeterminate, Reason: cmp.Or(reason, "insufficient-history")}
		if reason == "" {
			t.traits.Direction = c.direction(t)
			t.fillInSeries(c.arena, c.Definition(t.series).Unit)
			ready, all = append(ready, t), append(all, &t.judged)
		}
	}
	retries := withoutOwnCode(ready)
	c.Method.Judge(all)
	c.keepDoubts(retries)
	for _, t := range targets {
		c.doubtBase(t)
	}
}

// direction returns a target's own, or else its series'. An imported history states
// one that the same tool's next file cannot, so that holds against a unit's usual one too.
func (c *comparison) direction(t *target) events.Direction {
	own, d := t.traits.Direction, c.Definition(t.series)
	if d.Direction != "" && d.Direction != own && (own == "" || runs.At(c.View, c.Origin(d.Since).Run).Imported) {
		return d.Direction
	}
	return own
}

// Compare compares each series of a run with the points that precede it.
func Compare(reader *series.Reader, run *runs.Run, o comparator.Options) (*comparator.Report, error) {
	c, err := newComparison(reader, run, o)
	if err != nil {
		return nil, err
	}
	return c.compare(func([]*visit, []*target) {})
}

// compare shows the evidence to gathered before it judges.
func (c *comparison) compare(gathered func([]*visit, []*target)) (*comparator.Report, error) {
	run, o := c.run, c.options
	c.report = comparator.Report{Run: *run, Document: comparator.Document{
		SchemaVersion: comparator.DocumentVersion, Mode: "history", Method: c.Method.Declared,
		Estimator: c.Estimator.Declaration(), IdentitySchema: c.PolicyName(),
	}}
	visits, targets, superseded := c.targets()
	var missing []missingSeries
	if !o.Brief && !run.Partial && !run.Replay { // a subset lacks nothing
		missing = c.findMissing(visits, targets)
	}
	release := c.gatherAll(visits, targets)
	defer release()
	gathered(visits, targets)
	c.judge(targets)
	if o.Only != (series.Selector{}) {
		picked := map[uint64]bool{}
		for _, number := range c.Select(o.Only, 0) {
			picked[number] = true
		}
		targets = slices.DeleteFunc(targets, func(t *target) bool { return !picked[t.series] })
		superseded = slices.DeleteFunc(superseded, func(a attempt) bool { return !picked[a.series] })
		missing = slices.DeleteFunc(missing, func(m missingSeries) bool { return !picked[m.series] })
	}
	inputs := len(targets)
	for _, t := range targets {
		if !o.Brief {
			inputs += len(t.evidence.points)
		}
	}
	c.listed = map[*series.Origin][]bool{}
	c.report.Details = make([]comparator.Detail, 0, len(targets))
	c.report.Document.Units, c.report.Document.Inputs = make([]comparator.Unit, 0, len(targets)), make([]events.ResultRef, 0, inputs)
	for _, t := range targets {
		c.addUnit(t, missing)
	}
	slices.SortFunc(superseded, compareAttempts)
	c.exclude(superseded...)
	for _, m := range missing {
		c.report.Document.Missing = append(c.report.Document.Missing, m.Missing)
		c.report.Absent = append(c.report.Absent, c.Subject(m.series).Place)
	}
	return &c.report, c.confirm(targets)
}

func (c *comparison) fingerprint(t *target) string {
	return c.Fingerprint(t.origin, t.series, c.Estimator)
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
				var a attempt
				c.note(&a, o, 0, e) // judge numbers the jobs
				if a.unusable() != "" {
					excluded = append(excluded, a)
				}
				id := c.Identify(o, e.Series)
				t := bySeries[id]
				switch {
				case a.unusable() == series.Superseded:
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
