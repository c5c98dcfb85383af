package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/standings"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// ContestState says whether a contest takes submissions.
func ContestState(c *contests.Contest) render.Cell {
	switch {
	case c.Closed():
		return render.Text("closed " + Moment(c.ClosedAt)).In(render.Faint)
	case c.Deadline.IsZero():
		return render.Text("open").In(render.Good)
	}
	return render.Text("open until " + Moment(c.Deadline)).In(render.Good)
}

// Contests lists contests.
func Contests(all []contests.Contest) Answer {
	return list("contests", all, func(p *render.Page, all []contests.Contest) {
		if len(all) == 0 {
			p.Line(render.Plain, "No contests.")
		}
		table := p.Table("Contest", "Spec", "Category", "Machines", "State")
		for _, c := range all {
			table.Row(render.Text(c.Contest), render.Text(c.Spec), render.Text(string(c.Category)), render.Text(strings.Join(c.Machines, ", ")), ContestState(&c))
		}
	}, ledger.ContestsCSV)
}

// ContestFacts gives each of a contest's rules a name.
func ContestFacts(c *ledger.ContestDetail, fact func(name, value string)) {
	fact("spec", c.Spec)
	fact("points", strings.Join(c.Points, ", "))
	fact("bar", barText(c.Bundle.Accept))
	fact("category", string(c.Category))
	fact("machines", strings.Join(c.Machines, ", "))
	fact("deadline", Moment(c.Deadline))
	fact("rate", figure.Count(c.PerHour, "submission")+" an hour")
	fact("bundle", c.Bundle.ID)
	if c.Round > 1 {
		fact("round", fmt.Sprintf("%d; the runs of earlier rounds no longer count", c.Round))
	}
	fact("seeds' hash", c.Commitment.String())
	if c.Closed() {
		fact("seeds' secret", c.Secret.String())
		fact("final seeds", strings.Trim(fmt.Sprint(c.FinalSeeds[:min(len(c.FinalSeeds), 20)]), "[]")+strings.Repeat(" …", min(len(c.FinalSeeds)/21, 1)))
	}
	code := "private"
	if c.Published {
		code = "published"
	}
	fact("code", code)
}

// Contest shows a contest's rules and state.
func Contest(c *ledger.ContestDetail, h Hints) Answer {
	name := c.Contest.Contest
	return Answer{JSON: c, CSV: func(w *sheet.Writer) { ledger.ContestsCSV(w, []contests.Contest{c.Contest}) }, page: func(p *render.Page) {
		p.Heading("Contest %s: %s", name, ContestState(&c.Contest).Text)
		ContestFacts(c, p.Fact)
		p.Fact("entrants", strconv.Itoa(c.Entrants))
		switch {
		case c.Waiting > 0:
			p.Line(render.Plain, "The queue has %s, for '%s'.", figure.Count(c.Waiting, "job"), h.Line("judge", name))
		case !c.Closed():
			p.Line(render.Faint, "Entrants send their code with '%s'.", h.Submit(name))
		}
	}}
}

// Submit is the line that enters a contest.
func (h Hints) Submit(contest string) string {
	return h.Line("submit", "DIR", "--contest", contest, "--wait")
}

// Stage says what a contest's standings rest on.
func Stage(s *standings.Contest) render.Cell {
	waiting := ""
	if s.Waiting > 0 {
		waiting = "; " + figure.Count(s.Waiting, "entry") + " not judged yet"
	}
	switch {
	case s.Final:
		return render.Text("final, on the hidden seeds").In(render.Good)
	case s.Closed:
		return render.Text("not final, on the hidden seeds" + waiting).In(render.Warn)
	}
	return render.Text("provisional, on the public seeds" + waiting).In(render.Warn)
}

// OverallScore writes a geometric mean with its unit.
func OverallScore(s *standings.Contest, score float64) string {
	if s.Category == events.Offline {
		return figure.Quantity(score, "1/s")
	}
	return figure.Quantity(score, "s")
}

// OverallNote says why an entry ranks below worse scores, if it does.
func OverallNote(o standings.Overall) string {
	return strings.Join(sheet.RankNotes(&standings.Ranked{Score: verdicts.Score{Partial: o.Partial}}), "; ")
}

// ContestStandings is a contest's overall rank, and its boards.
func ContestStandings(s standings.Contest) Answer {
	return Answer{JSON: s, page: func(p *render.Page) { contestStandingsPage(p, &s) }, CSV: func(w *sheet.Writer) { ledger.ContestStandingsCSV(w, s) }}
}

func contestStandingsPage(p *render.Page, s *standings.Contest) {
	p.Heading("Contest %s: %s", s.Contest, Stage(s).Text)
	if len(s.Overall) == 0 {
		p.Line(render.Plain, "No entry is ranked on every board.")
	}
	table := p.Table(">Overall", "Entrant", ">Geometric mean", "Note")
	for _, o := range s.Overall {
		table.Row(intCell(o.Rank), render.Text(o.Implementation).In(render.Bold), render.Text(OverallScore(s, o.Score)), render.Text(OverallNote(o)).In(render.Faint))
	}
	boardsPage(p, s.Boards)
}
