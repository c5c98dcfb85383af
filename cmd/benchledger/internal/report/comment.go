package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/policy"
)

// Comment is what a CI job tells people: the decision, the few benchmarks that matter, and the next step. The rest is folded away.
type Comment struct {
	// Checked is nil if a Failure left no decision.
	*Checked
	Failure error
	// Unpublished says why a run of the default branch is not in the history.
	Unpublished error
	// Caveats say what is wrong with the history that the job judged by.
	Caveats []string
	// Job is the URL of the job's page.
	Job string
	Of  JobSubject
	// OnBranch says that a clone has to pull the ledger, and push a correction, with the flags in Branch.
	OnBranch bool
	Branch   Hints
}

// JobSubject is what a job measures, and where. What the user did not name is empty.
type JobSubject struct{ Project, Folder, Suite, Machine, Platform string }

func (s JobSubject) title() string {
	title := "Benchmarks"
	if names := slices.DeleteFunc([]string{s.Project, s.Folder, s.Suite}, func(name string) bool { return name == "" }); len(names) > 0 {
		title += " of " + strings.Join(names, ", ")
	}
	if s.Machine != "" {
		title += " on " + s.Machine
	}
	return title
}

const mostInComment = 5

// Markdown fits in a comment on either service, and in a job's summary.
func (c *Comment) Markdown(h Hints) string {
	var p render.Page
	title := c.Of.title()
	if c.Checked == nil {
		p.Heading("%s: not checked", title)
		p.Line(render.Plain, "The job failed before it could decide:")
		p.Paste("text", fmt.Sprintf("%.4000s", events.SafeText(c.Failure.Error())))
	} else {
		c.decision(&p, title, h)
	}
	if c.Unpublished != nil {
		p.Line(render.Bad, "%s", c.Unpublished)
	}
	someLines(&p, render.Warn, c.Caveats, func(text string) string { return "Warning: " + events.SafeText(text) })
	p.Link("The job's log", c.Job)
	if c.Checked != nil {
		p.Fold("The full report")
		c.page(&p, h)
	}
	var text strings.Builder
	_ = p.WriteMarkdown(&text) // a builder takes everything
	return text.String()
}

func (c *Comment) decision(p *render.Page, title string, h Hints) {
	var comparison *Comparison
	var causes []events.Cause
	if c.Sides != nil {
		comparison = OfSides(c.Sides)
	} else {
		comparison, causes = OfHistory(c.Report), Causes(c.Report)
	}
	p.Heading("%s: %s (%s)", title, strings.ToLower(Decisions[c.Decision].Text), comparison.summary())
	run := c.Result.Checked()
	against := "its history"
	if run.Base != "" {
		against = "its base, " + Revision(run.Base)
	}
	p.Line(render.Faint, "%s against %s, on %s.", Revision(run.Revision.Key), against, c.Of.Platform)
	c.notable(p, comparison, causes)
	shown := 0
	for _, r := range slices.Concat(c.Reasons, c.Notes) {
		if (r.Workload.Name == "" && r.Action != policy.Warn) || r.Finding == policy.Loosened {
			shown++
			if shown <= mostInComment {
				p.Line(actionStyles[r.Action], "%s: %s", r.Action, r.Message)
			}
		}
	}
	if c.Report != nil {
		c.doubts(p)
	}
	c.nextStep(p, comparison, h)
}

// notable lists what decided, and then what else moved.
func (c *Comment) notable(p *render.Page, comparison *Comparison, causes []events.Cause) {
	why := map[string]gate.Reason{}
	for _, r := range slices.Backward(slices.Concat(c.Reasons, c.Notes)) {
		why[r.Series] = r
	}
	decides := func(u *Unit) bool {
		return why[u.Series].Action == policy.Reject || why[u.Series].Action == policy.Undecided
	}
	moved := func(u *Unit) bool {
		return slices.Contains([]analysis.Verdict{analysis.Regressed, analysis.Improved, analysis.Changed}, u.Verdict)
	}
	units := slices.Concat(
		slices.DeleteFunc(slices.Clone(comparison.Units), func(u *Unit) bool { return u.Series == "" || !decides(u) }),
		slices.DeleteFunc(slices.Clone(comparison.Units), func(u *Unit) bool { return decides(u) || !moved(u) }))
	names, table := comparison.names(), p.Table("Verdict", "Benchmark", "Quantity", ">Change", ">Before", ">Now", "Grew most", "Note")
	for _, u := range units[:min(len(units), mostInComment)] {
		var cause, note render.Cell
		if i := slices.IndexFunc(causes, func(found events.Cause) bool {
			return found.Workload == u.Workload.Name && found.Parameters == u.Workload.Parameters
		}); i >= 0 && causes[i].Functions != nil && u.Verdict == analysis.Regressed {
			cause = render.Text(causes[i].Functions[0].Name).In(render.Code)
		}
		switch r := why[u.Series]; {
		case r.Action == gate.Accepted || r.Action == gate.Muted:
			note = render.Text(string(r.Action))
		case decides(u) && (u.Verdict != analysis.Regressed || r.Finding == policy.OverLimit):
			note = render.Text(reasonBrief(r))
		case u.Note == besideTheBase:
			note = render.Text("confirmed")
		}
		table.Row(u.label(), names.benchmark(u.Workload.Name, u.Workload.Parameters), nameCell(u.Quantity), changeCell(u.Effect, u.label().Style),
			valueCell(u.ReferenceEstimate, u.Unit), valueCell(u.Value, u.Unit), cause, note)
	}
	if more := len(units) - mostInComment; more > 0 {
		p.Line(render.Plain, "The full report has %d more.", more)
	}
}

// doubts says what the decision does not vouch for.
func (c *Comment) doubts(p *render.Page) {
	hidden, suspects := 0.0, 0
	for i, d := range c.Details {
		if r := d.Remeasured; r != nil && r.Counts && r.Verdict == analysis.NoChangeDetected {
			if r.Basis.Unresolved {
				hidden = max(hidden, r.Hidden)
			}
			if c.Document.Units[i].Suspicion() > 0 {
				suspects++
			}
		}
	}
	if suspects > 0 {
		p.Line(render.Plain, "Measuring again beside the base cleared %s that history suspected.", figure.Count(suspects, "series"))
	}
	if hidden > 0 {
		p.Line(render.Plain, "What passed could hide a change for the worse of up to %s.", figure.Percent(hidden))
	}
	for _, line := range Unconfirmed(c.Report) {
		p.Line(render.Warn, "%s", line)
		break
	}
	if open := len(slices.DeleteFunc(slices.Clone(c.Open), func(r analysis.Regression) bool { return r.Fixed })); len(c.Open) > 0 {
		p.Line(render.Plain, "Earlier regressions: %d open, %d fixed by this change.", open, len(c.Open)-open)
	}
}

// policyEntry is an entry of benchledger.toml that accepts a change or retires a benchmark.
type policyEntry struct {
	Pattern string `toml:"pattern"`
	Reason  string `toml:"reason"`
}

// patternOf fits a benchmark's name, and no longer one. A character that would not be shown as it is becomes a wildcard.
func patternOf(token string) string {
	return strings.Map(func(c rune) rune {
		if c == '*' || render.Safe(string(c)) != string(c) {
			return '?'
		}
		return c
	}, events.Untoken(token))
}

// pasteSome gives as many whole entries as a comment has room for, between two texts, and counts the rest.
func pasteSome(p *render.Page, lead, language, before string, entries []string, after string) {
	if len(entries) == 0 {
		return
	}
	const mostEntries, mostBytes = 20, 8000
	n := 1
	for size := len(entries[0]); n < min(len(entries), mostEntries) && size+len(entries[n]) <= mostBytes; n++ {
		size += len(entries[n])
	}
	p.Line(render.Plain, "%s", lead)
	p.Paste(language, before+strings.Join(entries[:n], "\n")+after)
	if n < len(entries) {
		p.Line(render.Plain, "That leaves %d more. A pattern with * covers many benchmarks at once.", len(entries)-n)
	}
}

// nextStep gives text to paste. A proposed change declares what it expects in its policy, and a landed one is corrected in the ledger.
func (c *Comment) nextStep(p *render.Page, comparison *Comparison, h Hints) {
	if sides := c.Sides; sides != nil && sides.Confirms != "" { // accepting the rounds would close nothing
		p.Line(render.Plain, "These rounds were measured for run %s, whose comparison says what to do.", sides.Confirms)
		return
	}
	var accepts, retires []policyEntry
	var commands []string
	for _, r := range c.Reasons {
		entry := policyEntry{patternOf(r.Workload.Name), "expected at " + Revision(c.Result.Checked().Revision.Key) + ": say why"}
		regressed := r.Finding == policy.Regressed || r.Finding == policy.Provisional
		switch {
		case regressed && c.Recorded && r.Series != "":
			commands = append(commands, h.accept(c.Result.Checked().Key, r.Series))
		case regressed && !slices.Contains(accepts, entry):
			accepts = append(accepts, entry)
		case r.Finding == policy.Missing && !slices.Contains(retires, entry):
			retires = append(retires, entry)
		}
	}
	paste := func(list, lead string, entries []policyEntry) {
		var text []string
		for _, entry := range entries {
			keys, _ := toml.Marshal(entry) // any strings can be
			text = append(text, "[[check."+list+"]]\n"+string(keys))
		}
		pasteSome(p, lead, "toml", "", text, "")
	}
	paste("accept", "If this is expected, add to benchledger.toml:", accepts)
	paste("retire", "If what is missing is gone for good, add this to benchledger.toml; for a new name, add a check.rename with from and to instead:", retires)
	var pull, push string
	if flags := slices.Concat(c.Branch, h); c.OnBranch {
		pull, push = flags.Line("pull")+"\n", "\n"+flags.Line("push")
	}
	pasteSome(p, "If this is expected, run in a clone:", "sh", pull, commands, push)
	advice := slices.DeleteFunc(c.advice(comparison), func(line string) bool { return line == cures[policy.Regressed] || line == cures[policy.Missing] })
	if line := cmp.Or(advice...); line != "" {
		p.Line(render.Plain, "%s", line)
	}
}
