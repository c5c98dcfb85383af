package report

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
	"github.com/benchledger/benchledger/projections/policy"
)

// Checked is what a gate decided.
type Checked struct {
	*gate.Result
	Warnings []string
	Recorded bool
}

// Answer reports the decision, its reasons and the comparison behind them.
func (c *Checked) Answer(h Hints) Answer {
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
	}{c.Decision, c.Reasons, c.Notes, nil, nil, c.Run.Key, c.Recorded, c.Warnings, c.Policy, &c.Document}
	for _, r := range c.Open {
		if r.Fixed {
			answer.Fixed = append(answer.Fixed, r)
		} else {
			answer.Open = append(answer.Open, r)
		}
	}
	return Answer{JSON: answer, Warnings: c.Warnings, page: func(p *render.Page) { c.page(p, h) }, CSV: c.rows}
}

// rows has one for each finding, or one with only the decision.
func (c *Checked) rows(out *sheet.Writer) {
	out.Header("decision action finding rule name parameters quantity message series")
	all := slices.Concat(c.Reasons, c.Notes)
	if all == nil {
		out.Row(sheet.Text(c.Decision))
	}
	for _, r := range all {
		var parameters sheet.Field
		if r.Series != "" {
			parameters = sheet.Of(r.Workload.Parameters)
		}
		out.Row(sheet.Text(c.Decision), sheet.Text(r.Action), sheet.Text(r.Finding), sheet.Text(r.Rule),
			sheet.Name(r.Workload.Name), parameters, sheet.Name(r.Quantity),
			sheet.Text(r.Message), sheet.Text(r.Series))
	}
}

var actionStyles = map[policy.Action]render.Style{policy.Reject: render.Bad, policy.Undecided: render.Warn, policy.Warn: render.Warn}

// cures say what to do about a finding that decides.
var cures = map[policy.Finding]string{
	policy.Regressed:     "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to benchledger.toml.",
	policy.Provisional:   "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to benchledger.toml.",
	policy.Missing:       "If a benchmark is gone for good, add a [[check.retire]] with its pattern and a reason to benchledger.toml. If only some were run, give --partial.",
	policy.NothingJudged: "A verdict needs an earlier run with several samples, or four runs. Record runs on the base branch first.",
}

func (c *Checked) page(p *render.Page, h Hints) {
	p.Heading("%s", Decisions[c.Decision].Text)
	comparison := OfHistory(c.Report)
	names := comparison.names()
	table := p.Table("Action", "Benchmark", "Quantity", "Why", "Rule")
	for _, r := range slices.Concat(c.Reasons, c.Notes) {
		why := r.Message
		if r.Limit != nil {
			side := " is below "
			if *r.Value > *r.Limit {
				side = " is above "
			}
			why = figure.Quantity(*r.Value, r.Unit) + side + "the limit of " + figure.Quantity(*r.Limit, r.Unit)
		}
		switch {
		case r.Series == "":
			p.Line(actionStyles[r.Action], "%s: %s (%s)", r.Action, why, r.Rule)
		case r.Finding != policy.Open || r.Action != policy.Warn: // those have a table of their own
			table.Row(render.Text(string(r.Action)).In(actionStyles[r.Action]), names.benchmark(r.Workload.Name, r.Workload.Parameters),
				nameCell(r.Quantity), render.Text(why), render.Text(r.Rule))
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
	historyPage(p, c.Report, comparison, true, h)
}
