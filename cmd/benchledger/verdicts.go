package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

type verdictList struct {
	Verdicts []standings.Current `json:"verdicts"`
}

func (a *app) verdictsCommand() *cobra.Command {
	return specCommand(a, &cobra.Command{
		Use:   "verdicts [SPEC]",
		Short: "Show the current verdict of each implementation, machine and point",
		Long: `Show the verdict of the newest judged run of each implementation, at each point
and on each machine. Replays and retracted runs do not count.`,
		Example: `  benchledger verdicts
  benchledger verdicts poly_mult --machine m1 -o csv`,
		Args: between(0, 1),
	}, ledger.API.Verdicts, func(found []standings.Current) output {
		list := verdictList{found}
		return output{list, list.page, verdictColumns, list.rows}
	})
}

const verdictColumns = "spec implementation machine category point verdict passed failed lost seconds state reason run"

func (l verdictList) rows(c *render.CSV) {
	for _, v := range l.Verdicts {
		c.Row(render.String(v.Spec), render.String(v.Implementation), render.String(v.Machine), render.String(v.Category),
			render.String(v.Point), render.String(v.Verdict), render.Int(v.Passed), render.Int(v.Failed), render.Int(v.Lost),
			render.Float(positive(v.Seconds)), render.String(v.State), render.String(v.Reason), render.String(v.Run))
	}
}

func (l verdictList) page(p *render.Page) {
	if len(l.Verdicts) == 0 {
		p.Line(render.Plain, "No verdicts: no finished, judged run matches.")
	}
	var spec common
	for _, v := range l.Verdicts {
		spec.include(v.Spec)
	}
	worstFirst := []events.Verdict{events.Failed, events.Undefined, events.Passed}
	slices.SortStableFunc(l.Verdicts, func(a, b standings.Current) int {
		return cmp.Or(cmp.Compare(slices.Index(worstFirst, a.Verdict), slices.Index(worstFirst, b.Verdict)), cmp.Compare(b.Lost, a.Lost))
	})
	p.Fact("spec", spec.shared())
	table := p.Table("Verdict", "Spec", "Implementation", "Point", "Machine", ">Passed", ">Failed", ">Lost", ">Median", "Run", "Note")
	for _, v := range l.Verdicts {
		var note render.Cell
		if v.State != standings.StateFailed { // the counts say it
			note = stateCell(v.State, v.Reason)
		}
		table.Row(verdictCell(v.Verdict), spec.cell(v.Spec), render.Text(v.Implementation), render.Text(v.Point),
			render.Text(machineAndCategory(v.Machine, v.Category)), render.Textf("%d", v.Passed), render.Textf("%d", v.Failed),
			render.Textf("%d", v.Lost), valueCell(positive(v.Seconds), "s"), render.Text(v.Run), note)
	}
}
