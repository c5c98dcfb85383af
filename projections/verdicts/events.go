package verdicts

import (
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
)

// JudgeEvents is [Judge] for a finished run of which one has only the events. It
// fails for cases that no ledger would have admitted.
func JudgeEvents(signature *events.Signature, start *events.RunStarted, cases []events.Record) (Outcome, error) {
	reported := map[string]map[uint64]runs.Case{}
	for _, sample := range start.Plan {
		if err := signature.CheckPoint(sample.Point); err != nil {
			return Outcome{}, fmt.Errorf("the plan: %w", err)
		}
		reported[runs.PointKey(sample.Point)] = map[uint64]runs.Case{}
	}
	for _, r := range cases {
		e, ok := r.Body.(*events.CaseFinished)
		if !ok {
			return Outcome{}, fmt.Errorf("position %d has a %s event among the cases", r.Position, r.Body.Type())
		}
		at := reported[runs.PointKey(e.Point)]
		if _, again := at[e.Seed]; again || at == nil {
			return Outcome{}, fmt.Errorf("the case at position %d is reported twice, or is not in the plan", r.Position)
		}
		at[e.Seed] = runs.CaseOf(e, r.Position)
	}
	run := &runs.Run{Complete: true, Bundle: start.Bundle, Category: start.Category}
	return judge(run, signature, start.Plan, func(p events.Point) map[uint64]runs.Case { return reported[runs.PointKey(p)] }), nil
}
