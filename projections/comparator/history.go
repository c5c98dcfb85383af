package comparator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Report is a document, with what people need to read it and it has no place for.
type Report struct {
	Run      runs.Run `json:"run"`
	Document Document `json:"document"`
	// Details has an item for each of the document's units.
	Details []Detail `json:"details"`
}

// Detail goes with a unit.
type Detail struct {
	Unit    string `json:"unit"`
	Suite   string `json:"suite"`
	Machine string `json:"machine"`
	// Value is the target's estimate, if it has one.
	Value *float64 `json:"value"`
	// Points are the reference points' values, oldest first. Needed is the fewest that give a verdict.
	Points []float64 `json:"points"`
	Needed int       `json:"needed"`
}

// comparison is the making of one report.
type comparison struct {
	*series.Reader
	plan
	run         *runs.Run
	report      Report
	listed      map[stored]bool
	differences map[[2]uint64][]string
}

// History compares each series of a run with the points that precede it.
func History(v *projections.View, run *runs.Run, o Options) (*Report, error) {
	p, err := resolve(o, run.Seal)
	if err != nil {
		return nil, err
	}
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results to compare", run.Key)
	}
	c := &comparison{
		Reader: series.NewReader(v), plan: p, run: run,
		differences: map[[2]uint64][]string{},
	}
	c.report = Report{Run: *run, Document: Document{
		SchemaVersion: DocumentVersion, Mode: "history", Method: p.declared,
		Estimator: p.estimator.Declaration(), IdentitySchema: series.IdentitySchema,
	}}
	visits, targets, superseded := c.targets()
	byVisit := map[*visit][]*target{}
	for _, t := range targets {
		byVisit[t.visit] = append(byVisit[t.visit], t)
	}
	for _, from := range visits {
		c.gather(from, byVisit[from])
	}
	inputs := len(targets)
	for _, t := range targets {
		t.definition, t.fingerprint = c.Definition(t.series), c.Fingerprint(t.series, c.estimator)
		inputs += len(t.evidence.points)
	}
	c.listed = make(map[stored]bool, inputs)
	c.report.Details = make([]Detail, 0, len(targets))
	c.report.Document.Units, c.report.Document.Inputs = make([]Unit, 0, len(targets)), make([]events.ResultRef, 0, inputs)
	slices.SortFunc(targets, func(a, b *target) int {
		return cmp.Or(compareSeries(a.definition, b.definition), cmp.Compare(a.fingerprint, b.fingerprint))
	})
	for _, t := range targets {
		c.addUnit(t)
	}
	slices.SortFunc(superseded, compareAttempts)
	c.exclude(superseded...)
	c.findMissing(visits, targets)
	return &c.report, nil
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
	bySeries := map[uint64]*target{}
	for _, v := range visits {
		for _, o := range v.origins {
			for e := range c.Entries(o, nil) {
				if e.Condition {
					continue
				}
				a := c.attempt(o, e)
				if a.unusable != "" {
					excluded = append(excluded, a)
				}
				t := bySeries[e.Series]
				switch {
				case a.unusable == series.Superseded:
				case t == nil:
					t = &target{attempt: a, series: e.Series, visit: v, attempts: 1}
					bySeries[e.Series], targets = t, append(targets, t)
				case compareAttempts(a, t.attempt) > 0:
					t.attempt, t.visit = a, v
					fallthrough
				default:
					t.attempts++
				}
			}
		}
	}
	return visits, targets, excluded
}

func (c *comparison) addUnit(t *target) {
	d := t.definition
	unit := Unit{
		Workload: Workload{d.Workload.Name, d.Workload.Parameters}, Quantity: d.Quantity,
		Series: t.fingerprint, Target: t.ref, Ordering: t.evidence.ordering,
	}
	detail := Detail{Unit: d.Unit, Suite: c.Setting(d.Setting).Subject.Name, Machine: c.Machine(d.Setting)}
	detail.Needed, _ = c.method.needs(t.traits)
	if t.traits.Status == events.StatusSuccess && t.unusable != "no estimate" {
		detail.Value = &t.value
	}
	duplicates := t.attempts > 1
	var differences []string
	unit.Reference, detail.Points = make([]events.ResultRef, 0, len(t.evidence.points)), make([]float64, 0, len(t.evidence.points))
	for _, p := range slices.Backward(t.evidence.points) {
		detail.Points, duplicates = append(detail.Points, p.value()), duplicates || len(p) > 1
		for _, a := range p {
			unit.Reference = append(unit.Reference, a.ref)
			differences = append(differences, c.unmatched(t.origin, a.origin)...)
			c.consume(a)
		}
	}
	c.exclude(t.evidence.excluded...)
	if c.consume(t.attempt) && t.unusable != "" {
		c.addExclusion(t.attempt)
	}
	if reason := c.obstacle(t, detail, duplicates); reason != "" {
		unit.Outcome = Outcome{Verdict: Indeterminate, Reason: reason}
	} else {
		unit.Outcome = c.method.judge(t.value, detail.Points, t.traits)
		if nearest := t.evidence.points[0][0].origin; unit.Verdict != NoChangeDetected && sameCode(t.origin, nearest) {
			unit.Caveats = append(unit.Caveats, "The code was the same in the run before: the cause of this change lies elsewhere.")
		}
	}
	slices.Sort(differences)
	unit.UnmatchedDifferences = slices.Compact(differences)
	c.report.Document.Units = append(c.report.Document.Units, unit)
	c.report.Details = append(c.report.Details, detail)
}

// obstacle returns why a target cannot be judged, or "".
func (c *comparison) obstacle(t *target, d Detail, duplicates bool) string {
	switch {
	case t.unusable != "":
		return "target-" + strings.ReplaceAll(strings.TrimPrefix(t.unusable, "status "), " ", "-")
	case t.evidence.ordering == "":
		return "no-ordering"
	case duplicates && c.method.Duplicates == "refuse":
		return "duplicate-points"
	case len(d.Points) < d.Needed:
		return "insufficient-history"
	}
	return ""
}

func sameCode(a, b *series.Origin) bool {
	return !a.Dirty() && a.Revision.Key == b.Revision.Key
}

// consume lists a result among the inputs, and reports whether it is new there.
func (c *comparison) consume(a attempt) bool {
	if c.listed[a.stored] {
		return false
	}
	doc := &c.report.Document
	c.listed[a.stored] = true
	doc.Inputs, doc.LocalOnly = append(doc.Inputs, a.ref), doc.LocalOnly || a.origin.Tree != events.Clean
	return true
}

func (c *comparison) exclude(attempts ...attempt) {
	for _, a := range attempts {
		if c.consume(a) {
			c.addExclusion(a)
		}
	}
}

func (c *comparison) addExclusion(a attempt) {
	c.report.Document.Exclusions = append(c.report.Document.Exclusions, Exclusion{a.ref, a.unusable})
}
