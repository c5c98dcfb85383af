package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/standings"
)

// Standings lists ranked boards.
func Standings(all []standings.Board) Answer {
	return list("boards", all, boardsPage, ledger.StandingsCSV)
}

// Verdicts lists current verdicts.
func Verdicts(all []standings.Current) Answer {
	return list("verdicts", all, verdictsPage, ledger.VerdictsCSV)
}

// Coverage lists what implementations claim, beside what runs confirmed.
func Coverage(all []standings.Coverage) Answer {
	return list("implementations", all, coveragePage, ledger.CoverageCSV)
}

// boardTitle names a board in full.
func boardTitle(b *standings.Board) string {
	title := fmt.Sprintf("%s at %s on %s", b.Spec, b.Point, sheet.MachineText(b.Machine, b.Category, b.Timing))
	if b.Contest != "" {
		title += ", in contest " + b.Contest
	}
	return title
}

func boardsPage(p *render.Page, all []standings.Board) {
	if len(all) == 0 {
		p.Line(render.Plain, "No standings: no finished, judged run matches.")
	}
	for _, b := range all {
		p.Heading("%s", boardTitle(&b))
		table := p.Table(">Rank", "Implementation", ">Median", ">Throughput", ">Passed", "Run", "Reported by", "Clock", "Note")
		for _, r := range b.Ranked {
			note := render.Text(strings.Join(sheet.RankNotes(&r), "; ")).In(render.Faint)
			table.Row(intCell(r.Rank), render.Text(r.Implementation).In(render.Bold), valueCell(&r.Seconds, "s"),
				nonzeroCell(r.Throughput, "1/s"), render.Textf("%d/%d", r.Passed, r.Seeds), render.Text(r.Run),
				render.Text(r.ReportedBy), render.Text(sheet.ClockText(r.Clock)), note)
		}
		for _, u := range b.Unranked {
			table.Row(render.Text("–"), render.Text(u.Implementation), render.Cell{}, render.Cell{}, render.Cell{},
				render.Text(u.Run), render.Cell{}, render.Cell{}, State(u.State, u.Reason))
		}
		if b.MixedBundles {
			p.Line(render.Warn, "These runs were judged by different bundles: %s.", strings.Join(b.Bundles, ", "))
		}
	}
}

func verdictsPage(p *render.Page, all []standings.Current) {
	if len(all) == 0 {
		p.Line(render.Plain, "No verdicts: no finished, judged run matches.")
	}
	var spec column
	for _, v := range all {
		spec.add(v.Spec)
	}
	order := []events.Verdict{events.Failed, events.Undefined, events.Passed}
	slices.SortStableFunc(all, func(a, b standings.Current) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict)), cmp.Compare(b.Lost, a.Lost))
	})
	p.Fact("spec", spec.shared)
	table := p.Table("Verdict", "Spec", "Implementation", "Point", "Machine", ">Passed", ">Failed", ">Lost", ">Median", "Run", "Reported by", "Clock", "Note")
	for _, v := range all {
		var note render.Cell
		if v.State != standings.StateFailed { // the counts say it
			note = State(v.State, v.Reason)
		}
		table.Row(Verdict(v.Verdict), spec.cell(v.Spec), render.Text(v.Implementation), render.Text(v.Point),
			render.Text(sheet.MachineText(v.Machine, v.Category, v.Timing)), intCell(v.Passed), intCell(v.Failed),
			intCell(v.Lost), nonzeroCell(v.Seconds, "s"), render.Text(v.Run), render.Text(v.ReportedBy), render.Text(sheet.ClockText(v.Clock)), note)
	}
}

func coveragePage(p *render.Page, all []standings.Coverage) {
	if len(all) == 0 {
		p.Line(render.Plain, "No implementation is declared.")
	}
	for _, one := range all {
		p.Heading("%s for %s claims %s", one.Implementation, one.Spec, one.Claim)
		table := p.Table("Point", "Coverage", "Current verdict")
		for _, point := range one.Points {
			state := State(standings.StateNotClaimed, "")
			if point.Confirmed {
				state = render.Text("confirmed by " + point.ConfirmedBy).In(render.Good)
			} else if point.Claimed {
				state = render.Text("claimed, unconfirmed").In(render.Warn)
			}
			table.Row(render.Text(point.Name), state, render.Text(sheet.CurrentText(point)))
		}
	}
}
