package main

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
	"github.com/benchledger/benchledger/projections/policy"
)

// checked is the answer of check.
type checked struct {
	*gate.Result
	Warnings []string
	recorded bool
}

func (c *checked) output(h hints) output {
	answer := struct {
		Decision gate.Decision           `json:"decision"`
		Reasons  []gate.Reason           `json:"reasons"`
		Notes    []gate.Reason           `json:"notes"`
		Open     []comparator.Regression `json:"open_regressions"`
		Fixed    []comparator.Regression `json:"fixed_regressions"`
		Run      string                  `json:"run"`
		Recorded bool                    `json:"recorded"`
		Warnings []string                `json:"warnings"`
		Policy   *policy.Policy          `json:"policy"`
		Document *comparator.Document    `json:"document"`
	}{c.Decision, c.Reasons, c.Notes, nil, nil, c.Run.Key, c.recorded, c.Warnings, c.Policy, &c.Document}
	for _, r := range c.Open {
		if r.Fixed {
			answer.Fixed = append(answer.Fixed, r)
		} else {
			answer.Open = append(answer.Open, r)
		}
	}
	return output{answer, func(p *render.Page) { c.page(p, h) }, "decision action finding rule name parameters quantity message series", c.rows}
}

// rows has one for each finding, or one with only the decision.
func (c *checked) rows(out *render.CSV) {
	all := slices.Concat(c.Reasons, c.Notes)
	if all == nil {
		out.Row(append([]render.Field{render.String(c.Decision)}, make([]render.Field, 8)...)...)
	}
	for _, r := range all {
		var parameters render.Field
		if r.Series != "" {
			parameters = render.String(r.Workload.Parameters.String())
		}
		out.Row(render.String(c.Decision), render.String(r.Action), render.String(r.Finding), render.String(r.Rule),
			render.String(events.Untoken(r.Workload.Name)), parameters, render.String(events.Untoken(r.Quantity)),
			render.String(r.Message), render.String(r.Series))
	}
}

var actionStyles = map[policy.Action]render.Style{policy.Reject: render.Bad, policy.Undecided: render.Warn, policy.Warn: render.Warn}

// cures say what to do about a finding that decides.
var cures = map[policy.Finding]string{
	policy.Regressed:     "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to " + configName + ".",
	policy.Provisional:   "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to " + configName + ".",
	policy.Missing:       "If a benchmark is gone for good, add a [[check.retire]] with its pattern and a reason to " + configName + ". If only some were run, give --partial.",
	policy.NothingJudged: "A verdict needs an earlier run with several samples, or four runs. Record runs on the base branch first.",
}

func (c *checked) page(p *render.Page, h hints) {
	p.Heading("%s", map[gate.Decision]string{gate.Pass: "Passed", gate.Reject: "Rejected", gate.Undecided: "Undecided"}[c.Decision])
	report := historyReport{c.Report}
	names := report.list().namer()
	table := p.Table("Action", "Benchmark", "Quantity", "Why", "Rule")
	for _, r := range slices.Concat(c.Reasons, c.Notes) {
		why := r.Message
		if r.Limit != nil {
			side := map[bool]string{true: " is above ", false: " is below "}[*r.Value > *r.Limit]
			why = render.Quantity(*r.Value, r.Unit) + side + "the limit of " + render.Quantity(*r.Limit, r.Unit)
		}
		switch {
		case r.Series == "":
			p.Line(actionStyles[r.Action], "%s: %s (%s)", r.Action, why, r.Rule)
		case r.Finding != policy.Open || r.Action != policy.Warn: // those have a table of their own
			table.Row(render.Text(string(r.Action)).In(actionStyles[r.Action]), render.Text(names.name(r.Workload.Name, r.Workload.Parameters)),
				render.Text(events.Untoken(r.Quantity)), render.Text(why), render.Text(r.Rule))
		}
	}
	var advice []string
	for _, r := range c.Reasons {
		if cure := cures[r.Finding]; cure != "" && !slices.Contains(advice, cure) {
			advice = append(advice, cure)
		}
	}
	if advice != nil {
		p.Line(render.Plain, "%s", strings.Join(advice, " "))
	}
	report.page(p, true, h)
}
