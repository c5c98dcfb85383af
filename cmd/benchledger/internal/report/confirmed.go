package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// What came of measuring a series again.
var (
	confirmed      = render.Text("confirmed").In(render.Bad)
	stillSuspected = render.Text("still suspected").In(render.Warn)
	cleared        = render.Text("cleared").In(render.Good)
	unchanged      = render.Text("unchanged").In(render.Faint)

	remeasuredOrder = []render.Cell{confirmed, changed, stillSuspected, cleared, improved, unchanged}
)

// confirmation is the JSON of the rounds that a decision cites.
type confirmation struct {
	Run      string                  `json:"run"`
	Base     string                  `json:"base"`
	Seconds  float64                 `json:"seconds"`
	Document *comparator.RunDocument `json:"document"`
}

// cause is the JSON of an [events.Cause].
type cause struct {
	Workload  analysis.Workload `json:"workload"`
	Unit      string            `json:"unit"`
	Functions []events.Growth   `json:"functions"`
}

func confirmationOf(r *checks.Result) *confirmation {
	if r.Confirmation == nil {
		return nil
	}
	newest := &r.Confirmations[len(r.Confirmations)-1]
	return &confirmation{newest.By, newest.Base, newest.Seconds, r.Confirmation}
}

func causesOf(all []events.Cause) (causes []cause) {
	for _, c := range all {
		causes = append(causes, cause{analysis.Workload{Name: c.Workload, Parameters: c.Parameters}, c.Unit, c.Functions})
	}
	return causes
}

// Causes returns those of a run's confirmations, the newest of each benchmark.
func Causes(r *comparator.Report) (all []events.Cause) {
	for _, c := range slices.Backward(r.Confirmations) {
		for _, found := range c.Causes {
			if !slices.ContainsFunc(all, func(newer events.Cause) bool { return newer.WorkloadID == found.WorkloadID }) {
				all = append(all, found)
			}
		}
	}
	return all
}

// Unconfirmed says what a run's confirmations could not measure.
func Unconfirmed(r *comparator.Report) (lines []string) {
	for _, c := range r.Confirmations {
		for _, failure := range c.Failures {
			lines = append(lines, "History's verdict stands for what was not measured again: "+failure)
		}
	}
	return slices.Compact(lines)
}

// remeasured is a series that was measured again.
type remeasured struct {
	*comparator.Remeasured
	history *comparator.Unit
}

func (r remeasured) label() render.Cell {
	switch suspected := r.history.Suspicion() > 0; {
	case r.Verdict == analysis.Regressed:
		return confirmed
	case r.Verdict == analysis.Changed:
		return changed
	case suspected && r.Counts:
		return cleared
	case suspected:
		return stillSuspected
	case r.Verdict == analysis.Improved:
		return improved
	}
	return unchanged
}

// intervalText gives the ends of an interval of effects.
func intervalText(b *analysis.Band) string {
	if b == nil || b.Low == b.High {
		return ""
	}
	return figure.Change(b.Low) + " to " + figure.Change(b.High)
}

// Beside is what came of measuring a run again beside its base.
type Beside struct {
	// Heading says what was confirmed and cleared. Run has the newest rounds, if there were any.
	Heading, Run string
	// Lines say how large a change the rest could have hidden, and what was not measured.
	Lines  []render.Cell
	Causes []events.Cause
}

func remeasuredOf(r *comparator.Report) (all []remeasured) {
	for i, d := range r.Details {
		if d.Remeasured != nil {
			all = append(all, remeasured{d.Remeasured, &r.Document.Units[i]})
		}
	}
	sortByLabel(all, remeasuredOrder, remeasured.label, func(r remeasured) float64 { return r.Hidden })
	return all
}

// BesideOf returns nil for a run that was not measured again.
func BesideOf(r *comparator.Report) *Beside {
	if len(r.Confirmations) == 0 {
		return nil
	}
	all, newest := remeasuredOf(r), &r.Confirmations[len(r.Confirmations)-1]
	b := &Beside{Run: newest.By, Causes: Causes(r)}
	b.Heading = fmt.Sprintf("Beside the base, %s: %s", Revision(newest.Base), cmp.Or(join(tally(all, remeasuredOrder, remeasured.label)...), "nothing was measured"))
	var widest *remeasured
	for i, u := range all {
		if label := u.label(); (label == unchanged || label == cleared) && (widest == nil || u.Hidden > widest.Hidden) {
			widest = &all[i]
		}
	}
	say := func(style render.Style, line string) { b.Lines = append(b.Lines, render.Text(line).In(style)) }
	switch {
	case !newest.OwnTrees && all != nil && newest.Failures != nil:
		say(render.Warn, "Both sides may have run the same code, so this clears nothing.")
	case !newest.OwnTrees && all != nil:
		say(render.Warn, "Both sides may have run the same code, so this clears nothing. If the command measures the checkout in which it runs, name it under [measure] in benchledger.toml.")
	case widest != nil && widest.Basis.Unresolved:
		say(render.Plain, "What passed could hide a change for the worse of up to "+figure.Percent(widest.Hidden)+". A larger --budget narrows that.")
	case widest != nil:
		say(render.Plain, "What passed is surely no worse by the minimum effect.")
	}
	for _, line := range Unconfirmed(r) {
		say(render.Warn, line)
	}
	return b
}

// confirmedPage is [Beside], with the state of each series.
func confirmedPage(p *render.Page, r *comparator.Report, names *Names) {
	b := BesideOf(r)
	if b == nil {
		return
	}
	p.Heading("%s", b.Heading)
	if newest := &r.Confirmations[len(r.Confirmations)-1]; newest.By != "" {
		p.Fact("rounds", fmt.Sprintf("run %s, in %s", newest.By, figure.Quantity(newest.Seconds, "s")))
	} else if newest.Findings != nil {
		p.Fact("rounds", "none, since the base has the same files")
	}
	titles := []string{"State", "Benchmark", "Quantity", ">Change", ">Surely within", ">Rounds", ">By history"}
	notable, rest := p.Table(titles...), p.Table(titles...)
	quiet := 0
	for _, u := range remeasuredOf(r) {
		table, label := notable, u.label()
		if label == unchanged {
			table = rest
			quiet++
		}
		table.Row(label, names.benchmark(u.history.Workload.Name, u.history.Workload.Parameters), nameCell(u.history.Quantity),
			changeCell(u.Effect, label.Style), render.Text(intervalText(u.Basis.Interval)), intCell(u.Rounds), changeCell(u.history.Effect, render.Faint))
	}
	rest.Fold = fmt.Sprint(quiet, " ", unchanged.Text)
	for _, line := range b.Lines {
		p.Line(line.Style, "%s", line.Text)
	}
	causeTables(p, b.Causes, names)
}

func causeTables(p *render.Page, causes []events.Cause, names *Names) {
	for _, c := range causes {
		p.Heading("Why %s is slower", names.benchmark(c.Workload, c.Parameters).Text)
		table := p.Table("Function", ">Base", ">Now", ">Growth")
		for _, f := range c.Functions {
			table.Row(render.Text(f.Name).In(render.Code), valueCell(&f.Baseline, c.Unit), valueCell(&f.Contender, c.Unit),
				render.Text("+"+figure.Quantity(f.Contender-f.Baseline, c.Unit)).In(render.Bad))
		}
	}
	if causes != nil {
		p.Line(render.Faint, "These are each function's own costs in one iteration.")
	}
}
