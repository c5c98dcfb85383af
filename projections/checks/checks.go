// Package checks takes a run to the gate. It compares the run in the mode that suits it,
// finds the regressions that were open before it, and has the gate decide on both.
package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/comparator/paired"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Result is a decision and all that is behind it.
type Result struct {
	gate.Ruling
	// Report is the comparison with history. A paired run has Sides in its place.
	*comparator.Report `json:",embed"`       //nolint:staticcheck // it knows only the options of encoding/json
	Sides              *comparator.RunReport `json:"sides,omitzero"`
	// Confirmation compares the sides of the paired run that last confirmed this one.
	Confirmation *comparator.RunDocument `json:"confirmation,omitzero"`
}

// Checked returns the run that was checked.
func (r *Result) Checked() *runs.Run {
	if r.Sides != nil {
		return &r.Sides.Run
	}
	return &r.Run
}

// Check decides on a run. Without [comparator.Options.Policy], the policy is the one that the run logged.
func Check(reader *series.Reader, run *runs.Run, documents func(*runs.Run) paired.Documents, o comparator.Options) (*Result, error) {
	p := policy.Logged(run.Settings())
	if o.Policy != nil {
		o.Policy = layOver(o, run, p)
		p = o.Policy
	}
	result, err := decide(reader, run, documents(run), o, p)
	if err == nil {
		err = result.cite(reader, documents)
	}
	if err != nil || p.Base.IsZero() {
		return result, err
	}
	o.Policy = p.AsInBase()
	before, err := decide(reader, run, documents(run), o, o.Policy)
	if err != nil {
		return nil, fmt.Errorf("the base's policy: %w", err)
	}
	result.NoteLoosening(&before.Ruling)
	return result, nil
}

// cite adds the document of the newest confirmation's rounds.
func (r *Result) cite(reader *series.Reader, documents func(*runs.Run) paired.Documents) error {
	if r.Report == nil || r.Confirmations == nil {
		return nil
	}
	rounds, exists := runs.Find(reader.View, r.Run.Project, r.Confirmations[len(r.Confirmations)-1].By)
	if !exists {
		return nil
	}
	sides, err := paired.Compare(reader, &rounds, documents(&rounds), comparator.RunOptions{})
	if err == nil {
		r.Confirmation = &sides.Document
	}
	return err
}

func decide(reader *series.Reader, run *runs.Run, documents paired.Documents, o comparator.Options, p *policy.Policy) (*Result, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if run.Paired {
		sides, err := paired.Compare(reader, run, documents, comparator.RunOptions{Options: o})
		if err != nil {
			return nil, err
		}
		evidence := evidenceOfSides(sides, p.Accept, history.AcceptedBefore(reader, run))
		evidence.Faults = faultsOf(reader, run)
		return &Result{Ruling: gate.Decide(evidence, p), Sides: sides}, nil
	}
	o.Open = true
	report, earlier, err := compare(reader, run, o)
	if err != nil {
		return nil, err
	}
	evidence := Evidence(report)
	evidence.Earlier, evidence.Faults = earlier, faultsOf(reader, run)
	return &Result{Ruling: gate.Decide(evidence, p), Report: report}, nil
}

// layOver returns the options' policy with what only the logged one knows: the policy of the
// run's base, and the preset that two sides were gated by.
func layOver(o comparator.Options, run *runs.Run, logged *policy.Policy) *policy.Policy {
	p := *o.Policy
	if o.Base == nil {
		p.Accept, p.Base = slices.Clone(p.Accept), cmp.Or(p.Base, logged.Base)
		p.MarkBase(slices.DeleteFunc(slices.Concat(p.Accept, logged.Accept), func(line policy.Line) bool { return !line.InBase }))
	}
	if comparator.ForSides(run.Settings()) {
		p.Preset = cmp.Or(p.Preset, logged.Preset)
	}
	return &p
}

func faultsOf(reader *series.Reader, run *runs.Run) (texts []string) {
	for _, fault := range runs.Faults(reader.View, run) {
		if !fault.Superseded {
			texts = append(texts, fault.Text())
		}
	}
	return texts
}

// CompareHistory is [history.Compare], with the open regressions if the options ask for them.
func CompareHistory(reader *series.Reader, run *runs.Run, o comparator.Options) (*comparator.Report, error) {
	report, _, err := compare(reader, run, o)
	return report, err
}

// compare also returns the earlier regressions that the run has not fixed, excused or not.
func compare(reader *series.Reader, run *runs.Run, o comparator.Options) (report *comparator.Report, unfixed []analysis.Regression, err error) {
	report, err = history.Compare(reader, run, o)
	if err != nil || !o.Open {
		return report, nil, err
	}
	earlier, err := regressions.Before(reader, run, o, report)
	for _, r := range earlier {
		if !r.Excused {
			report.Open = append(report.Open, r.Regression)
		}
		if !r.Fixed {
			unfixed = append(unfixed, r.Regression)
		}
	}
	return report, unfixed, err
}

func evidenceOf(run *runs.Run) *gate.Evidence {
	return &gate.Evidence{Paired: run.Paired, AbsentShards: run.MissingShards(), Shards: len(run.Shards), Partial: run.Partial}
}

func named(w analysis.Workload, quantity string, place analysis.Place, fingerprint string) gate.Named {
	return gate.Named{Subject: analysis.Subject{Workload: w, Quantity: quantity, Place: place}, Fingerprint: fingerprint}
}

// Evidence is a comparison with history as the gate takes it, without earlier regressions and faults.
func Evidence(r *comparator.Report) *gate.Evidence {
	e := evidenceOf(&r.Run)
	e.FellShort = slices.ContainsFunc(r.Confirmations, func(c runs.Confirmation) bool { return c.Failures != nil })
	for i := range r.Document.Units {
		u, d := &r.Document.Units[i], &r.Details[i]
		outcome, basis := r.Standing(i)
		e.Series = append(e.Series, gate.Series{
			Named: named(u.Workload, u.Quantity, d.Place, u.Series), Outcome: outcome, Basis: *basis, Unit: d.Unit, Value: d.Value,
			HasPast: len(d.Points) > 0, AcceptedBy: d.AcceptedBy, Corrected: d.Accepted,
			RoundsAlone: u.Verdict == analysis.Indeterminate && outcome.Verdict != u.Verdict,
		})
	}
	for i, m := range r.Document.Missing {
		e.Missing = append(e.Missing, named(m.Workload, m.Quantity, r.Absent[i], m.Series))
	}
	return e
}

// evidenceOfSides takes the policy's entries that accept a change, and those that have had their effect.
func evidenceOfSides(r *comparator.RunReport, accepts, earlier []policy.Line) *gate.Evidence {
	e := evidenceOf(&r.Run)
	for i := range r.Document.Units {
		u, d := &r.Document.Units[i], &r.Details[i]
		s := gate.Series{Named: named(u.Workload, u.Quantity, d.Place, u.Series.Contender), Outcome: &u.Outcome, Basis: d.Basis, Unit: d.Unit, Value: d.Value, Together: d.Together}
		s.AcceptedBy, s.Corrected = policy.AcceptedBy(accepts, earlier, &s.Subject), d.Accepted
		e.Series = append(e.Series, s)
	}
	for i, m := range r.Document.Missing {
		if name := named(m.Workload, m.Quantity, r.Absent[i], ""); m.Side == comparator.Baseline {
			e.New = append(e.New, name)
		} else {
			e.Missing = append(e.Missing, name)
		}
	}
	for _, failed := range r.Document.FailedInvariants {
		e.Invariants = append(e.Invariants, "the invariant "+failed.Invariant+" fails: "+failed.Detail)
	}
	return e
}
