package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/changes"
)

// ChangeList presents a search for changes.
type ChangeList struct {
	// Changes hides the report's own, and is worst first.
	Changes []ListedChange `json:"changes"`
	More    bool           `json:"more,omitzero"`
	*changes.Report
}

// ListedChange is a change, with what to do about it.
type ListedChange struct {
	changes.Change
	Label render.Cell `json:"-"`
	// Accept is a command line for a POSIX shell. An accepted change has none.
	Accept string `json:"accept,omitzero"`
	// Bisect is the line that finds the commit, once the project's command is added to it.
	Bisect string `json:"bisect,omitzero"`
}

// ListChanges lists at most limit changes, or all for 0.
func ListChanges(found *changes.Report, limit int, h Hints) *ChangeList {
	sorted := *found
	for _, list := range []*[]changes.Change{&sorted.Changes, &sorted.Unconfirmed} {
		*list = slices.Clone(*list)
		sortByLabel(*list, worstFirst, changeLabel, func(c changes.Change) float64 { return math.Abs(c.Effect) })
	}
	shown, more := cut(sorted.Changes, limit)
	l := &ChangeList{More: more, Report: &sorted}
	for _, c := range shown {
		listed := ListedChange{Change: c, Label: changeLabel(c)}
		if !c.Accepted {
			listed.Accept, listed.Bisect = h.accept(c.Run, c.Stored.String()), h.bisect(c.From, c.To, c.Workload.Name)
		}
		l.Changes = append(l.Changes, listed)
	}
	return l
}

// Answer is the list in each form. Only the page includes its [ChangeList.Gaps].
func (l *ChangeList) Answer() Answer { return Answer{JSON: l, page: l.page, CSV: l.rows} }

// Rows has the changes, and then those that are too recent to be sure.
func (l *ChangeList) Rows() []ListedChange {
	rows := slices.Clone(l.Changes)
	for _, c := range l.Unconfirmed {
		rows = append(rows, ListedChange{Change: c, Label: unconfirmed})
	}
	return rows
}

func changeLabel(c changes.Change) render.Cell {
	if c.Accepted {
		return accepted
	}
	return Label(c.Verdict)
}

// StepLabel is a change's size, in the colour of its verdict.
func StepLabel(c *changes.Change) render.Cell {
	label := render.Text(figure.Change(c.Effect)).In(changeLabel(*c).Style)
	if c.Gradual {
		label.Text += " gradually"
	}
	return label
}

// Summary counts the changes.
func (l *ChangeList) Summary() string {
	if l.Searched == 0 {
		return "No series could be searched for changes"
	}
	counts := append(Tally(l.Report.Changes, changeLabel), Tally(l.Unconfirmed, func(changes.Change) render.Cell { return unconfirmed })...)
	return "Changes in " + figure.Count(l.Searched, "series") + ": " + cmp.Or(join(counts...), "none found")
}

// Gaps say what was not searched, and what to do about it.
func (l *ChangeList) Gaps() (lines []string) {
	for _, gap := range []struct {
		count      int
		noun, text string
	}{
		{l.TooShort, "series", fmt.Sprintf("Not searched: %%s with fewer than %d points.", changes.MinPoints)},
		{l.LeftOut.Elsewhere, "run", "Left out: %s of other branches and pull requests; --branch NAME follows one."},
		{l.LeftOut.Dirty, "run", "Left out: %s of uncommitted code."},
		{l.LeftOut.Unordered, "run", "Left out: %s whose revision has no time or order; record with --time."},
	} {
		if gap.count > 0 {
			lines = append(lines, fmt.Sprintf(gap.text, figure.Count(gap.count, gap.noun)))
		}
	}
	return lines
}

func (l *ChangeList) page(p *render.Page) {
	var names Names
	for _, c := range l.Rows() {
		names.Add(c.Workload.Parameters, c.Suite, c.Machine)
	}
	p.Heading("%s", l.Summary())
	names.facts(p)
	table := p.Table(">No.", "Verdict", "Benchmark", "Quantity", "Suite", "Machine", ">Before", ">After", ">Change", "Commits", "Time (UTC)", "Around", "Note", "Subject")
	row := func(number string, verdict render.Cell, c *changes.Change) {
		table.Row(render.Text(number), verdict, names.benchmark(c.Workload.Name, c.Workload.Parameters), nameCell(c.Quantity),
			names.suite(c.Suite), names.machines.cell(c.Machine), valueCell(&c.Before, c.Unit), valueCell(&c.After, c.Unit),
			render.Text(figure.Change(c.Effect)).In(verdict.Style), render.Text(Revision(c.From)+".."+Revision(c.To)),
			render.Text(Minute(c.Time)), render.Text(render.Sparkline(c.Nearby, 16)), render.Text(ChangeNote(c)), render.Text(c.Subject))
	}
	commands := p.Table(">No.", "To accept it")
	searches := p.Table(">No.", "To find its commit, with -- and your command unless [measure] names it")
	for i := range l.Changes {
		c, number := &l.Changes[i], fmt.Sprint(i+1)
		if c.Accepted {
			row("", accepted, &c.Change)
			continue
		}
		row(number, Label(c.Verdict), &c.Change)
		commands.Row(render.Text(number), render.Text(c.Accept).In(render.Code))
		if c.Bisect != "" {
			searches.Row(render.Text(number), render.Text(c.Bisect).In(render.Code))
		}
	}
	for i := range l.Unconfirmed {
		row("", unconfirmed, &l.Unconfirmed[i])
	}
	if l.More {
		p.Line(render.Faint, "There are more changes; give a pattern, or --limit 0 to list all.")
	}
	if len(l.Unconfirmed) > 0 {
		p.Line(render.Faint, "%s", WhyUnconfirmed())
	}
	if l.Spikes > 0 {
		p.Line(render.Faint, "Passed over: %s.", figure.Count(l.Spikes, "spike"))
	}
	for _, gap := range l.Gaps() {
		p.Line(render.Warn, "%s", gap)
	}
}

// WhyUnconfirmed goes under a list that has such changes.
func WhyUnconfirmed() string {
	return fmt.Sprintf("An unconfirmed change is too recent to tell from a spike; that takes %d points.", changes.MinPoints/2)
}

// ChangeNote says what is special about a change, if anything.
func ChangeNote(c *changes.Change) string {
	switch {
	case c.From == c.To:
		return "the code was the same"
	case c.Gradual:
		return "gradual"
	}
	return ""
}

func (l *ChangeList) rows(out *sheet.Writer) {
	out.Header("verdict name parameters quantity unit suite machine before after effect revision run from to gradual accepted accept series")
	row := func(verdict string, c *changes.Change, accept string) {
		out.Row(sheet.Text(verdict), sheet.Name(c.Workload.Name), sheet.Of(c.Workload.Parameters),
			sheet.Name(c.Quantity), sheet.Text(c.Unit), sheet.Name(c.Suite), sheet.Text(c.Machine),
			sheet.Float(&c.Before), sheet.Float(&c.After), sheet.Float(&c.Effect), sheet.Name(c.Revision), sheet.Text(c.Run),
			sheet.Name(c.From), sheet.Name(c.To), sheet.Bool(c.Gradual), sheet.Bool(c.Accepted),
			sheet.Text(accept), sheet.Text(c.Series))
	}
	for i := range l.Changes {
		row(string(l.Changes[i].Verdict), &l.Changes[i].Change, l.Changes[i].Accept)
	}
	for i := range l.Unconfirmed {
		row("unconfirmed", &l.Unconfirmed[i], "")
	}
}
