package comparator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// RunOptions choose how to compare the sides of a run. Of [Options], only Method,
// Estimator and Set apply. An empty Profile, Varying or Baseline comes from the
// run's [events.Pairing].
type RunOptions struct {
	Options
	Profile events.Profile
	// Varying is a dotted path in a measurement result, or just the name of the
	// parameter or label. The revisions and cross-machine profiles have a default.
	Varying string
	// Baseline is a string as it is and anything else as JSON. A tree may also be
	// named by the start of its id or its revision's, and a machine by its name.
	Baseline string
}

// runComparison is the making of one run-mode report.
type runComparison struct {
	*series.Reader
	method    runMethod
	estimator series.Estimator
	rules     profileRules
	varying   *coordinate
	report    RunReport

	// measured is the run's measurands, and counted those that no correction took out.
	measured, counted []*runResult
	// values are those of the varying coordinate, and sides the baseline's and the
	// contender's, all as JSON.
	values []string
	sides  [2]string
	// units are those that both sides measured.
	units      []*pairedUnit
	anchors    map[events.ResultRef]anchor
	parameters map[events.Object]events.Object
	// void says that a failed invariant affects every unit.
	void bool
}

// Check reports what is wrong with the method, its configuration or the
// estimator, so that a caller need not measure a run to find out.
func (o RunOptions) Check() error {
	_, _, methodErr := newRunMethod(o.Options)
	_, estimatorErr := series.ParseEstimator(cmp.Or(o.Estimator, series.Typical.String()))
	return cmp.Or(methodErr, estimatorErr)
}

// Run compares the two sides of a run. documents emits the run's results, since
// only the log has their rounds, slots and references.
func Run(v *projections.View, run *runs.Run, documents func(emit func(*events.Document) error) error, o RunOptions) (*RunReport, error) {
	method, declared, err := newRunMethod(o.Options)
	if err != nil {
		return nil, err
	}
	c := &runComparison{Reader: series.NewReader(v, run.Project), method: method, parameters: map[events.Object]events.Object{}}
	if c.estimator, err = series.ParseEstimator(cmp.Or(o.Estimator, series.Typical.String())); err != nil {
		return nil, err
	}
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results to compare", run.Key)
	}
	all, err := readRun(c.Reader, run.Position, c.estimator, documents)
	if err != nil {
		return nil, err
	}
	c.measured = resultsWhere(all, func(r *runResult) bool { return r.doc != nil && !r.traits.Condition })
	if c.counted = resultsWhere(c.measured, func(r *runResult) bool { return !r.withdrawn }); len(c.counted) == 0 {
		c.counted = c.measured // a run that is retracted whole still has sides, and units without evidence
	}
	c.report = RunReport{Run: *run, Document: RunDocument{
		SchemaVersion: DocumentVersion, Mode: "run", Method: declared, Estimator: c.estimator.Declaration(),
		RunKey: run.Key, Pairing: "procedure.round",
	}}
	if err := c.chooseSides(o, *cmp.Or(run.Pairing, &events.Pairing{})); err != nil {
		return nil, err
	}
	doc := &c.report.Document
	doc.IdentitySchema = fmt.Sprintf("benchx/profile/%s/v1+%s", doc.Profile, c.PolicyName())
	if doc.Contender != nil {
		c.findUnits(all)
	}
	c.checkInvariants()
	c.judge(slices.DeleteFunc(slices.Clone(c.units), func(u *pairedUnit) bool { return c.void || u.failed }))
	c.listInputs(all)
	return &c.report, nil
}

// findUnits keeps the units that both sides measured, and lists the others as missing.
func (c *runComparison) findUnits(all []*runResult) {
	doc := &c.report.Document
	units := c.groupUnits()
	if doc.Profile == events.CrossMachine {
		units = c.findAnchors(all, units)
	}
	for _, u := range units {
		switch {
		case u.sides[0] == nil:
			doc.Missing = append(doc.Missing, MissingSide{u.workload, u.quantity, Baseline})
		case u.sides[1] == nil:
			doc.Missing = append(doc.Missing, MissingSide{u.workload, u.quantity, Contender})
		default:
			u.excludeRoundless()
			c.units = append(c.units, u)
		}
	}
}

func (c *runComparison) listInputs(all []*runResult) {
	doc := &c.report.Document
	for _, r := range all {
		if _, isAnchor := c.anchors[r.ref]; r.traits.Condition && !isAnchor {
			continue
		}
		doc.Inputs, doc.LocalOnly = append(doc.Inputs, r.ref), doc.LocalOnly || r.origin.Tree != events.Clean
		if r.unusable != "" {
			doc.Exclusions = append(doc.Exclusions, Exclusion{r.ref, r.unusable})
		}
	}
}
