package history

import (
	"math"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
)

// confirm weighs what was measured again against the report's units, which are those of the targets.
func (c *comparison) confirm(targets []*target) error {
	type key struct {
		events.WorkloadID
		quantity string
	}
	type found struct {
		events.Finding
		ownTrees bool
	}
	findings := map[key]found{}
	for _, confirmation := range runs.Confirmations(c.View, c.run) {
		if confirmation.Retracted || (c.base != nil && c.base.Revision != confirmation.Base) {
			continue
		}
		c.report.Confirmations = append(c.report.Confirmations, confirmation)
		for _, f := range confirmation.Findings {
			findings[key{f.WorkloadID, f.Quantity}] = found{f, confirmation.OwnTrees}
		}
	}
	if len(findings) == 0 {
		return nil
	}
	plan, err := comparator.Confirming(c.Plan).RunPlan(events.Settings{})
	if err != nil {
		return err
	}
	for i, t := range targets {
		u, d := &c.report.Document.Units[i], &c.report.Details[i]
		f, ok := findings[key{u.ID(), u.Quantity}]
		if !ok || t.unusable() != "" || d.Value == nil {
			continue
		}
		m := methods.Measure{Subject: t.subject, Unit: d.Unit, Direction: c.direction(t), Deterministic: t.traits.Deterministic}
		reference := f.Baseline
		if f.Effect != -1 && f.Baseline != 0 {
			reference = stats.Finite(*d.Value / (1 + f.Effect))
		}
		plan.Method.Sequential.Weigh(&m, reference, f.Effect, analysis.Band{Low: f.Low, High: f.High})
		r := &comparator.Remeasured{Outcome: m.Outcome, Basis: m.Basis, Rounds: int(f.Rounds), Hidden: m.Basis.Interval.Worst(m.Direction)}
		r.Counts, d.Remeasured = overrules(r, u, m.Direction, f.ownTrees), r
	}
	return nil
}

// overrules holds for a change for the worse, and for rounds that rule out more than history does.
// Sides that may have run the same code rule out nothing, nor do rounds that bear a suspicion out but for its size.
func overrules(r *comparator.Remeasured, u *comparator.Unit, direction events.Direction, ownTrees bool) bool {
	switch {
	case r.Verdict == analysis.Regressed || r.Verdict == analysis.Changed:
		return true
	case !ownTrees:
		return false
	case u.Suspicion() > 0:
		i := r.Basis.Interval
		surelyWorse := analysis.VerdictOf(i.Low > 0 || i.High < 0, i.Low > 0, direction) == analysis.Regressed
		return r.Hidden < u.Suspicion() && !(surelyWorse && math.Abs(*r.Effect) > r.Basis.MinEffect)
	}
	return u.Verdict != analysis.NoChangeDetected || r.Verdict == analysis.Improved || r.Hidden < *u.Threshold
}
