// Package paired compares the two sides that one run measured, round by round.
//
// [Compare] goes like this:
//
//  1. The run's results are read from the series, and their rounds and slots from the log.
//  2. The profile says which coordinate tells the sides apart. Each result gets its side.
//  3. Results are grouped into units: a benchmark and a quantity, with attempts on both sides.
//  4. The profile's invariants are checked. What a failed one affects gets no verdict.
//  5. The method judges the other units, by the rounds in which both sides have a value.
package paired

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// comparison is the making of one run-mode report.
type comparison struct {
	*series.Reader
	comparator.Plan[methods.Paired]
	rules   profileRules
	varying *coordinate
	report  comparator.RunReport

	// measured is the run's measurands, and counted those that no correction took out.
	measured, counted []*attempt
	// values are those of the varying coordinate, and sides the baseline's and the
	// contender's, all as JSON.
	values []string
	sides  [2]string
	// units are those that both sides measured.
	units      []*unit
	anchors    map[events.ResultRef]anchor
	parameters map[events.Object]events.Object
	// void says that a failed invariant affects every unit.
	void bool
}

// Documents emits a run's results, since only the log has their rounds, slots and references.
type Documents func(emit func(*events.Document) error) error

// Compare compares the two sides of a run.
func Compare(reader *series.Reader, run *runs.Run, documents Documents, o comparator.RunOptions) (*comparator.RunReport, error) {
	plan, err := o.RunPlan(run.Settings())
	if err != nil {
		return nil, err
	}
	c := &comparison{Reader: reader, Plan: plan, parameters: map[events.Object]events.Object{}}
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results to compare", run.Key)
	}
	all, err := readRun(c.Reader, run.Position, c.Estimator, documents)
	if err != nil {
		return nil, err
	}
	c.measured = resultsWhere(all, func(r *attempt) bool { return r.doc != nil && !r.traits.Condition })
	c.counted = resultsWhere(c.measured, func(r *attempt) bool { return !r.withdrawn })
	if len(c.counted) == 0 {
		c.counted = c.measured // a run that is retracted whole still has sides, and units without evidence
	}
	c.report = comparator.RunReport{Run: *run, Document: comparator.RunDocument{
		SchemaVersion: comparator.DocumentVersion, Mode: "run", Method: plan.Method.Declared, Estimator: c.Estimator.Declaration(),
		RunKey: run.Key, Pairing: "procedure.round",
	}}
	if confirmed, ok := runs.Confirms(c.View, run.Position); ok {
		c.report.Confirms = runs.At(c.View, confirmed).Key
	}
	if err := c.chooseSides(o, *cmp.Or(run.Pairing, &events.Pairing{})); err != nil {
		return nil, err
	}
	doc := &c.report.Document
	doc.IdentitySchema = fmt.Sprintf("benchx/profile/%s/v1+%s", doc.Profile, c.PolicyName())
	if doc.Contender != nil {
		c.findUnits(all)
	}
	c.checkInvariants()
	c.judge(slices.DeleteFunc(slices.Clone(c.units), func(u *unit) bool { return c.void || u.failed }))
	c.listInputs(all)
	return &c.report, nil
}

// findUnits keeps the units that both sides measured, and lists the others as missing.
func (c *comparison) findUnits(all []*attempt) {
	doc := &c.report.Document
	units := c.groupUnits()
	if doc.Profile == events.CrossMachine {
		units = c.findAnchors(all, units)
	}
	for _, u := range units {
		lacking := slices.IndexFunc(u.sides[:], func(results []*attempt) bool { return results == nil })
		if lacking < 0 {
			u.excludeRoundless()
			c.units = append(c.units, u)
			continue
		}
		doc.Missing = append(doc.Missing, comparator.MissingSide{Workload: u.Workload, Quantity: u.Quantity, Side: bothSides[lacking]})
		c.report.Absent = append(c.report.Absent, u.Place)
	}
}

func (c *comparison) listInputs(all []*attempt) {
	doc := &c.report.Document
	for _, r := range all {
		if _, isAnchor := c.anchors[r.ref]; r.traits.Condition && !isAnchor {
			continue
		}
		doc.Inputs, doc.LocalOnly = append(doc.Inputs, r.ref), doc.LocalOnly || r.origin.Tree != events.Clean
		if r.unusable != "" {
			doc.Exclusions = append(doc.Exclusions, comparator.Exclusion{Result: r.ref, Reason: r.unusable})
		}
	}
}
