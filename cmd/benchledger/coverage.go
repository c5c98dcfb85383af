package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

type coverageList struct {
	Implementations []standings.Coverage `json:"implementations"`
}

func (a *app) coverageCommand() *cobra.Command {
	return specCommand(a, &cobra.Command{
		Use:   "coverage SPEC",
		Short: "Show what implementations claim beside what runs confirmed",
		Long: `Show each implementation's claim and, at every point that was run, whether a run
has confirmed it by passing there. A point outside the claim is NOT CLAIMED, which
is never a failure.`,
		Example: `  benchledger coverage poly_mult@1.0.0
  benchledger coverage poly_mult --point N4096-L2`,
		Args: between(1, 1),
	}, ledger.API.Coverage, func(found []standings.Coverage) output {
		list := coverageList{found}
		return output{list, list.page, coverageColumns, list.rows}
	})
}

func currentText(p standings.CoveredPoint) string {
	var words []string
	for _, c := range p.Current {
		words = append(words, verdictCell(c.Verdict).Text+" on "+machineAndCategory(c.Machine, c.Category))
	}
	return strings.Join(words, "; ")
}

const coverageColumns = "spec implementation claim point claimed confirmed confirmed_by current"

func (l coverageList) rows(c *render.CSV) {
	for _, one := range l.Implementations {
		spec, name, claim := render.String(one.Spec), render.String(one.Implementation), render.String(one.Claim.String())
		for _, p := range one.Points {
			c.Row(spec, name, claim, render.String(p.Name), render.Bool(p.Claimed), render.Bool(p.Confirmed),
				render.String(p.ConfirmedBy), render.String(currentText(p)))
		}
		if len(one.Points) == 0 {
			c.Row(append([]render.Field{spec, name, claim}, make([]render.Field, 5)...)...)
		}
	}
}

func (l coverageList) page(p *render.Page) {
	if len(l.Implementations) == 0 {
		p.Line(render.Plain, "No implementation is declared.")
	}
	for _, one := range l.Implementations {
		p.Heading("%s for %s claims %s", one.Implementation, one.Spec, one.Claim)
		table := p.Table("Point", "Coverage", "Current verdict")
		for _, point := range one.Points {
			state := stateCell(standings.StateNotClaimed, "")
			if point.Confirmed {
				state = render.Text("confirmed by " + point.ConfirmedBy).In(render.Good)
			} else if point.Claimed {
				state = render.Text("claimed, unconfirmed").In(render.Warn)
			}
			table.Row(render.Text(point.Name), state, render.Text(currentText(point)))
		}
	}
}
