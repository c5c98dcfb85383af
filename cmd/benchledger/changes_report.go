package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/changes"
)

// changeList presents a search for changes.
type changeList struct {
	// Changes hides the report's own, and is worst first.
	Changes []listedChange `json:"changes"`
	More    bool           `json:"more,omitzero"`
	*changes.Report
}

type listedChange struct {
	changes.Change
	// Accept is a command line for a POSIX shell. An accepted change has none.
	Accept string `json:"accept,omitzero"`
}

func (a *app) listChanges(report *changes.Report, limit int) *changeList {
	slices.SortStableFunc(report.Changes, func(x, y changes.Change) int {
		return cmp.Or(cmp.Compare(changeRank(&x), changeRank(&y)), cmp.Compare(math.Abs(y.Effect), math.Abs(x.Effect)))
	})
	shown, more := cut(report.Changes, limit)
	list := &changeList{More: more, Report: report}
	for _, c := range shown {
		listed := listedChange{Change: c}
		if !c.Accepted {
			listed.Accept = a.hints().accept(c.Run, c.Stored.String())
		}
		list.Changes = append(list.Changes, listed)
	}
	return list
}

// changeRank is an index of worstFirst, or one beyond it for an accepted change.
func changeRank(c *changes.Change) int {
	if c.Accepted {
		return len(worstFirst)
	}
	return severity(c.Verdict)
}

func (l *changeList) summary() string {
	counts := make([]int, len(worstFirst)+1)
	for i := range l.Report.Changes {
		counts[changeRank(&l.Report.Changes[i])]++
	}
	var words []string
	for rank, n := range counts {
		if n > 0 && rank == len(worstFirst) {
			words = append(words, fmt.Sprintf("%d accepted", n))
		} else if n > 0 {
			words = append(words, fmt.Sprintf("%d %s", n, worstFirst[rank].word))
		}
	}
	if n := len(l.Unconfirmed); n > 0 {
		words = append(words, fmt.Sprintf("%d unconfirmed", n))
	}
	if l.Searched == 0 {
		return "No series could be searched for changes"
	}
	return "Changes in " + render.Count(l.Searched, "series") + ": " + cmp.Or(strings.Join(words, ", "), "none found")
}

// gaps say what was not searched, and what to do about it.
func (l *changeList) gaps() (lines []string) {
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
			lines = append(lines, fmt.Sprintf(gap.text, render.Count(gap.count, gap.noun)))
		}
	}
	return lines
}

func (l *changeList) page(p *render.Page) {
	var names namer
	var suite, machine common
	for _, c := range slices.Concat(l.Report.Changes[:len(l.Changes)], l.Unconfirmed) {
		names.include(c.Workload.Parameters)
		suite.include(events.Untoken(c.Suite))
		machine.include(c.Machine)
	}
	p.Heading("%s", l.summary())
	p.Fact("suite", suite.shared())
	p.Fact("machine", machine.shared())
	p.Fact("parameters", membersText(names.shared))
	table := p.Table(">No.", "Verdict", "Benchmark", "Quantity", "Suite", "Machine", ">Before", ">After", ">Change", "Commits", "Time (UTC)", "Around", "Note")
	row := func(number string, verdict render.Cell, c *changes.Change) {
		table.Row(render.Text(number), verdict, render.Text(names.name(c.Workload.Name, c.Workload.Parameters)), render.Text(events.Untoken(c.Quantity)),
			suite.cell(events.Untoken(c.Suite)), machine.cell(c.Machine), valueCell(&c.Before, c.Unit), valueCell(&c.After, c.Unit),
			render.Text(render.Change(c.Effect)).In(verdict.Style), render.Text(shortRevision(c.From)+".."+shortRevision(c.To)),
			render.Text(when(c.Time)), render.Text(render.Sparkline(c.Nearby, 16)), render.Text(changeNote(c)))
	}
	commands := p.Table(">No.", "To accept it")
	for i := range l.Changes {
		c, number := &l.Changes[i], fmt.Sprint(i+1)
		if c.Accepted {
			row("", render.Text("accepted").In(render.Faint), &c.Change)
			continue
		}
		look := worstFirst[severity(c.Verdict)]
		row(number, render.Text(look.word).In(look.style), &c.Change)
		commands.Row(render.Text(number), render.Text(c.Accept).In(render.Code))
	}
	for i := range l.Unconfirmed {
		row("", render.Text("unconfirmed").In(render.Warn), &l.Unconfirmed[i])
	}
	if l.More {
		p.Line(render.Faint, "There are more changes; give a pattern, or --limit 0 to list all.")
	}
	if len(l.Unconfirmed) > 0 {
		p.Line(render.Faint, "An unconfirmed change is too recent to tell from a spike; that takes %d points.", changes.MinPoints/2)
	}
	if l.Spikes > 0 {
		p.Line(render.Faint, "Passed over: %s.", render.Count(l.Spikes, "spike"))
	}
	for _, gap := range l.gaps() {
		p.Line(render.Warn, "%s", gap)
	}
}

func changeNote(c *changes.Change) string {
	switch {
	case c.From == c.To:
		return "the code was the same"
	case c.Gradual:
		return "gradual"
	}
	return ""
}

const changeColumns = "verdict name parameters quantity unit suite machine before after effect revision run from to gradual accepted accept series"

func (l *changeList) rows(out *render.CSV) {
	row := func(verdict string, c *changes.Change, accept string) {
		out.Row(render.String(verdict), render.String(events.Untoken(c.Workload.Name)), render.String(c.Workload.Parameters.String()),
			render.String(events.Untoken(c.Quantity)), render.String(c.Unit), render.String(events.Untoken(c.Suite)), render.String(c.Machine),
			render.Float(&c.Before), render.Float(&c.After), render.Float(&c.Effect), render.String(events.Untoken(c.Revision)), render.String(c.Run),
			render.String(events.Untoken(c.From)), render.String(events.Untoken(c.To)), render.Bool(c.Gradual), render.Bool(c.Accepted),
			render.String(accept), render.String(c.Series))
	}
	for i := range l.Changes {
		row(string(l.Changes[i].Verdict), &l.Changes[i].Change, l.Changes[i].Accept)
	}
	for i := range l.Unconfirmed {
		row("unconfirmed", &l.Unconfirmed[i], "")
	}
}
