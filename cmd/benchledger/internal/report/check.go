package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/runs"
)

// Checked is what a gate decided.
type Checked struct {
	*checks.Result
	Warnings []string
	Recorded bool
}

// Answer reports the decision, its reasons and the comparison behind them.
func (c *Checked) Answer(h Hints) Answer {
	answer := struct {
		Decision gate.Decision         `json:"decision"`
		Reasons  []gate.Reason         `json:"reasons"`
		Notes    []gate.Reason         `json:"notes"`
		Open     []analysis.Regression `json:"open_regressions"`
		Fixed    []analysis.Regression `json:"fixed_regressions"`
		Run      string                `json:"run"`
		Recorded bool                  `json:"recorded"`
		Warnings []string              `json:"warnings"`
		Policy   *policy.Policy        `json:"policy"`
		Document any                   `json:"document"`

		Confirmation *confirmation `json:"confirmation,omitzero"`
		Causes       []cause       `json:"causes,omitzero"`
	}{Decision: c.Decision, Reasons: c.Reasons, Notes: c.Notes, Run: c.Checked().Key, Recorded: c.Recorded, Warnings: c.Warnings, Policy: c.Policy}
	var earlier []analysis.Regression
	if c.Sides != nil {
		answer.Document = &c.Sides.Document
	} else {
		answer.Document, earlier = &c.Document, c.Open
		answer.Confirmation, answer.Causes, answer.Warnings = confirmationOf(c.Result), causesOf(Causes(c.Report)), slices.Concat(c.Warnings, Unconfirmed(c.Report))
	}
	if answer.Confirmation != nil && answer.Causes == nil {
		answer.Causes = []cause{}
	}
	for _, r := range earlier {
		if r.Fixed {
			answer.Fixed = append(answer.Fixed, r)
		} else {
			answer.Open = append(answer.Open, r)
		}
	}
	return Answer{JSON: answer, Warnings: c.Warnings, page: func(p *render.Page) { c.page(p, h) }, CSV: c.rows}
}

// GatedSides is [Sides], with the decision and its findings at the top of the page.
func GatedSides(r *checks.Result, causes []events.Cause) Answer {
	answer := Sides(r.Sides)
	answer.page = func(p *render.Page) {
		(&Checked{Result: r}).page(p, nil)
		causeTables(p, causes, OfSides(r.Sides).names())
	}
	return answer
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
		if r.Workload.Name != "" {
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
	policy.Regressed:   "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to benchledger.toml.",
	policy.Provisional: "If the change is expected, add a [[check.accept]] with the benchmark's pattern and a reason to benchledger.toml.",
	policy.Missing: "If a benchmark was renamed, add a [[check.rename]] with from and to to benchledger.toml; " +
		"if it is gone for good, a [[check.retire]] with its pattern and a reason. If only some were run, give --partial.",
}

func (c *Checked) page(p *render.Page, h Hints) {
	if c.Sides != nil {
		comparison := OfSides(c.Sides)
		c.findings(p, comparison)
		sidesPage(p, c.Sides, comparison)
		return
	}
	comparison := OfHistory(c.Report)
	c.findings(p, comparison)
	report := *c.Report
	report.Open = slices.Clone(report.Open)
	for i, r := range report.Open {
		if !c.Recorded && r.DriftUntil == report.Run.Key { // only a recorded run can be accepted
			report.Open[i].DriftUntil = events.LastRun
		}
	}
	historyPage(p, &report, comparison, true, h)
}

func (c *Checked) findings(p *render.Page, comparison *Comparison) {
	p.Heading("%s", Decisions[c.Decision].Text)
	const mostAdvice = 8
	advice := c.advice(comparison)
	for _, line := range advice[:min(len(advice), mostAdvice)] {
		p.Line(render.Plain, "%s", line)
	}
	c.reasonTable(p, comparison)
}

func (c *Checked) reasonTable(p *render.Page, comparison *Comparison) {
	names := comparison.names()
	table := p.Table("Action", "Benchmark", "Quantity", "Why", "Rule")
	for _, r := range slices.Concat(c.Reasons, c.Notes) {
		why := reasonBrief(r)
		switch {
		case r.Workload.Name == "":
			p.Line(actionStyles[r.Action], "%s: %s (%s)", r.Action, why, r.Rule)
		case r.Finding != policy.Open || r.Action != policy.Warn: // those have a table of their own
			table.Row(render.Text(string(r.Action)).In(actionStyles[r.Action]), names.benchmark(r.Workload.Name, r.Workload.Parameters),
				nameCell(r.Quantity), render.Text(why), render.Text(r.Rule))
		}
	}
}

// reasonBrief is a reason for a table.
func reasonBrief(r gate.Reason) string {
	why := r.Message
	if r.Finding == policy.Inconclusive && r.Action != gate.Accepted && r.Action != policy.Warn { // the rest is in the advice
		why, _, _ = strings.Cut(why, ". ")
	}
	return why
}

// advice says what to do about the reasons, each thing once.
func (c *Checked) advice(comparison *Comparison) (advice []string) {
	cores := map[string]string{} // of the benchmarks that lack a history
	for _, u := range comparison.Units {
		if u.Reason == "insufficient-history" {
			cores[u.Workload.Name] = coresOf(u.Workload)
		}
	}
	for _, r := range c.Reasons {
		cure := cures[r.Finding]
		if r.Finding == policy.Inconclusive {
			_, cure, _ = strings.Cut(r.Message, ". ")
		}
		if r.Finding == policy.Missing && cores[r.Workload.Name] != "" && cores[r.Workload.Name] != coresOf(r.Workload) {
			cure = "This run had another number of cores than its history, which changes timings. " +
				"Fix the number with 'go test -cpu N', or record runs of the base branch with the new one."
		}
		if cure != "" && !slices.Contains(advice, cure) {
			advice = append(advice, cure)
		}
	}
	nothingJudged := slices.ContainsFunc(c.Reasons, func(r gate.Reason) bool { return r.Finding == policy.NothingJudged })
	if nothingJudged && len(cores) > 0 && advice == nil {
		advice = append(advice, "A verdict needs an earlier run with several samples, or four runs. Record runs on the base branch first.")
	}
	return advice
}

func coresOf(w analysis.Workload) string {
	for _, m := range w.Parameters.Members() {
		if m.Name == "gomaxprocs" {
			return m.JSON
		}
	}
	return ""
}

// loggedChecks says what gates decided at the time, oldest first.
func loggedChecks(p *render.Page, all []runs.Check) {
	for _, c := range all {
		decision := Decisions[c.Decision]
		p.Line(decision.Style, "%s on %s, as logged by %s at position %d, by %s and the %s policy.",
			decision.Text, Moment(c.Time), c.Author, c.Position, c.Method, cmp.Or(policy.Logged(c.Settings).Preset, policy.Default))
		if c.ConfirmedBy != "" {
			p.Line(render.Faint, "It also rests on the paired run %s.", c.ConfirmedBy)
		}
		table := p.Table("Action", "Benchmark", "Quantity", "Why", "Rule")
		for _, r := range c.Reasons {
			table.Row(render.Text(r.Action).In(actionStyles[policy.Action(r.Action)]), new(Names).benchmark(r.Workload, r.Parameters),
				nameCell(r.Quantity), render.Text(r.Message), render.Text(r.Rule))
		}
		if c.MoreReasons > 0 {
			p.Line(render.Faint, "It had %s more.", figure.Count(c.MoreReasons, "reason"))
		}
	}
}
