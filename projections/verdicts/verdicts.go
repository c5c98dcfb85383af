// Package verdicts is the projection that judges runs: each point under the bar that was stored with
// the run, and the run by its points.
package verdicts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "verdicts", Version: 3, New: func() projections.Folder { return folder{} }}

const outcomes projections.Table = "verdicts/run" // run number → Outcome, without cases

// Outcome is the judgement of a run. An unfinished run has no verdicts.
type Outcome struct {
	Verdict events.Verdict `json:"verdict"`
	Points  []Point        `json:"points"`
}

// Point is the judgement of one point in one run.
type Point struct {
	Name    string         `json:"name"`
	Point   events.Point   `json:"point"`
	Verdict events.Verdict `json:"verdict"`
	Passed  int            `json:"passed"`
	Failed  int            `json:"failed"`
	Lost    int            `json:"lost"`
	// Seeds is the size of the sample, and Needed the minimal sample.
	Seeds  int    `json:"seeds"`
	Needed uint64 `json:"needed"`
	// Foul is the evidence, if a case broke the rules of timing.
	Foul string `json:"foul,omitzero"`
	// Unmeasurable says that a passed case has a time below [ShortestTime].
	Unmeasurable bool `json:"unmeasurable,omitzero"`
	// Score is absent when no case passed.
	Score Score `json:"score,omitzero"`
	// Cases are in the plan's order. One that is still awaited has no verdict.
	Cases []runs.Case `json:"cases,omitempty"`
}

// ShortestTime is in seconds. Reading a clock twice takes longer.
const ShortestTime = 10e-9

// Score sums up the times of a point's passed cases.
type Score struct {
	// Seconds is their median.
	Seconds float64 `json:"seconds"`
	// Low and High bound the median seconds for each input, at about 95% confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Throughput, in offline runs, is all inputs over all seconds.
	Throughput float64 `json:"throughput,omitzero"`
	// RankedAs is the median with each failed case as the slowest, if that is another. It takes the place of Seconds on a board.
	RankedAs float64 `json:"ranked_as,omitzero"`
	// Partial says that a fair score would need the time of a failed case. It ranks below every score that is not partial.
	Partial bool `json:"partial,omitzero"`
}

// Value is what a board ranks by: throughput in offline runs, and otherwise seconds.
func (s Score) Value() float64 { return cmp.Or(s.Throughput, s.RankedAs, s.Seconds) }

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	e, ok := r.Body.(*events.RunFinished)
	if !ok {
		return
	}
	run, _ := runs.Find(&tx.View, r.Project, e.Run)
	outcome := Judge(&tx.View, &run)
	for i := range outcome.Points {
		outcome.Points[i].Cases = nil
	}
	projections.SetFact(tx, outcomes.Key().Uint(run.Position), outcome)
}

// Find returns the outcome of a finished run, without its cases.
func Find(v *projections.View, run *runs.Run) (Outcome, bool) {
	return projections.Fact[Outcome](v, outcomes.Key().Uint(run.Position))
}

// Judge works out a run's outcome, with every case.
func Judge(v *projections.View, run *runs.Run) Outcome {
	spec, ok := catalog.FindSpec(v, run.Project, run.Spec)
	if !ok {
		return Outcome{}
	}
	return judge(run, spec.Signature, runs.Plan(v, run.Position), func(p events.Point) map[uint64]runs.Case { return runs.Cases(v, run.Position, p) })
}

func judge(run *runs.Run, signature *events.Signature, plan []events.Sample, casesAt func(events.Point) map[uint64]runs.Case) (outcome Outcome) {
	for _, sample := range plan {
		point := judgePoint(run, sample, casesAt(sample.Point))
		point.Name = signature.PointName(sample.Point)
		outcome.Points = append(outcome.Points, point)
	}
	has := func(verdict events.Verdict) bool {
		return slices.ContainsFunc(outcome.Points, func(p Point) bool { return p.Verdict == verdict })
	}
	switch {
	case has(events.Failed):
		outcome.Verdict = events.Failed
	case has(events.Passed) && !has(events.Undefined):
		outcome.Verdict = events.Passed
	}
	return outcome
}

func judgePoint(run *runs.Run, sample events.Sample, reported map[uint64]runs.Case) Point {
	p := Point{Point: sample.Point, Seeds: len(sample.Seeds), Needed: 1}
	if bar := run.Bundle.Accept; bar != nil {
		p.Needed = bar.Seeds
	}
	for _, seed := range sample.Seeds {
		c, ok := reported[seed]
		c.Seed = seed
		if !ok && run.Complete {
			c.Verdict, c.Note = events.Lost, "no outcome was reported"
		}
		switch c.Verdict {
		case events.Passed:
			p.Passed++
			p.Unmeasurable = p.Unmeasurable || *c.Seconds < ShortestTime
		case events.Failed:
			p.Failed++
			if c.Foul && p.Foul == "" {
				p.Foul = fmt.Sprintf("seed %d: %s", seed, cmp.Or(c.Note, "it broke the rules of timing"))
			}
		case events.Lost:
			p.Lost++
		}
		p.Cases = append(p.Cases, c)
	}
	if run.Complete {
		p.Verdict = run.Bundle.Accept.Judge(p.Passed, p.Seeds)
	}
	if p.Verdict == events.Passed && p.Foul != "" {
		p.Verdict = events.Failed
	}
	if p.Passed > 0 {
		p.Score = score(p.Cases, p.Failed, run.Category)
	}
	return p
}

func passedSeconds(cases []runs.Case) (seconds []float64) {
	for _, c := range cases {
		if c.Verdict == events.Passed {
			seconds = append(seconds, *c.Seconds)
		}
	}
	return seconds
}

func score(cases []runs.Case, failed int, category events.Category) Score {
	seconds := passedSeconds(cases)
	slices.Sort(seconds)
	s := Score{Seconds: stats.Median(seconds), Partial: failed >= len(seconds) || (failed > 0 && category == events.Offline)}
	if failed > 0 && !s.Partial { // they lie beyond the median, so any time as long as the longest gives the same one
		all := slices.Concat(seconds, slices.Repeat(seconds[len(seconds)-1:], failed))
		if median := stats.Median(all); median != s.Seconds {
			s.RankedAs = median
		}
	}
	if category == events.Offline {
		var inputs, each []float64
		for _, c := range cases {
			if n := float64(max(1, c.Samples)); c.Verdict == events.Passed {
				inputs, each = append(inputs, n), append(each, *c.Seconds/n)
			}
		}
		slices.Sort(each)
		s.Throughput, seconds = stats.RatioOfSums(inputs, seconds), each
	}
	s.Low, s.High = stats.MedianInterval(seconds)
	return s
}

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
