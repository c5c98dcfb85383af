package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/standings"
)

// specCommand defines a view of judged runs. SPEC is an id, or a name for every version.
func specCommand[T any](a *app, cmd *cobra.Command,
	fetch func(ledger.API, context.Context, ledger.Scope, ledger.SpecFilter) ([]T, error), present func([]T) output,
) *cobra.Command {
	var filter ledger.SpecFilter
	cmd.Flags().StringVar(&filter.Point, "point", "", "only the point `NAME`, such as N1024-L2")
	cmd.Flags().StringVar(&filter.Machine, "machine", "", "only the machine `NAME`")
	cmd.ValidArgsFunction = a.completeArgs(listSpecs)
	return a.query(cmd, func(ctx context.Context, args []string) error {
		filter.Spec = argument(args, 0, "")
		found, err := ask(ctx, a, func(ctx context.Context, s *session) ([]T, error) { return fetch(s.API, ctx, s.Scope, filter) })
		if err != nil {
			return err
		}
		return a.print(present(found))
	})
}

type boardList struct {
	Boards []standings.Board `json:"boards"`
}

func (a *app) standingsCommand() *cobra.Command {
	return specCommand(a, &cobra.Command{
		Use:   "standings [SPEC]",
		Short: "Rank implementations at each point, on each machine",
		Long: `Rank the implementations whose newest judged run at a point passed with no lost
case, by the median time of the passed cases. The others are listed apart, with
the reason. SPEC is a spec's id, or its name for every version.`,
		Example: `  benchledger standings
  benchledger standings poly_mult@1.0.0 --point N1024-L2 --machine m1
  benchledger standings --as-of 2026-01-31`,
		Args: between(0, 1),
	}, ledger.API.Standings, func(boards []standings.Board) output {
		list := boardList{boards}
		return output{list, list.page, boardColumns, list.rows}
	})
}

const boardColumns = "spec point machine category rank implementation seconds throughput state reason run"

func (l boardList) rows(c *render.CSV) {
	for _, b := range l.Boards {
		row := func(rest ...render.Field) {
			c.Row(append([]render.Field{render.String(b.Spec), render.String(b.Point), render.String(b.Machine), render.String(b.Category)}, rest...)...)
		}
		for _, r := range b.Ranked {
			row(render.Int(r.Rank), render.String(r.Implementation), render.Float(&r.Seconds), render.Float(positive(r.Throughput)),
				render.String(standings.StateRanked), render.Field{}, render.String(r.Run))
		}
		for _, u := range b.Unranked {
			row(render.Field{}, render.String(u.Implementation), render.Field{}, render.Field{},
				render.String(u.State), render.String(u.Reason), render.String(u.Run))
		}
	}
}

func (l boardList) page(p *render.Page) {
	if len(l.Boards) == 0 {
		p.Line(render.Plain, "No standings: no finished, judged run matches.")
	}
	for _, b := range l.Boards {
		p.Heading("%s at %s on %s", b.Spec, b.Point, machineAndCategory(b.Machine, b.Category))
		table := p.Table(">Rank", "Implementation", ">Median", ">Throughput", ">Passed", "Run", "Note")
		for _, r := range b.Ranked {
			var note render.Cell
			if r.Indistinguishable != nil {
				note = render.Text("cannot be told from " + strings.Join(r.Indistinguishable, " or ")).In(render.Faint)
			}
			table.Row(render.Textf("%d", r.Rank), render.Text(r.Implementation).In(render.Bold), valueCell(&r.Seconds, "s"),
				valueCell(positive(r.Throughput), "1/s"), render.Textf("%d/%d", r.Passed, r.Seeds), render.Text(r.Run), note)
		}
		for _, u := range b.Unranked {
			table.Row(render.Text("–"), render.Text(u.Implementation), render.Cell{}, render.Cell{}, render.Cell{},
				render.Text(u.Run), stateCell(u.State, u.Reason))
		}
		if b.MixedBundles {
			p.Line(render.Warn, "These runs were judged by different bundles: %s.", strings.Join(b.Bundles, ", "))
		}
	}
}

func machineAndCategory(machine string, category events.Category) string {
	if category == "" {
		return machine
	}
	return machine + " (" + string(category) + ")"
}

func stateCell(state standings.State, reason string) render.Cell {
	switch state {
	case standings.StateRanked:
		return render.Cell{}
	case standings.StateNotClaimed:
		return render.Text("NOT CLAIMED").In(render.Faint)
	case standings.StateNotRun:
		return render.Text(reason).In(render.Faint)
	case standings.StateMeasured:
		return render.Text("measured, not ranked: " + reason).In(render.Warn)
	case standings.StateLostCases:
		return render.Text(reason).In(render.Warn)
	}
	return render.Text("failed (" + reason + ")").In(render.Bad)
}
