package main

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

const (
	sparklineWidth = 60
	// mostInDetail is how many series are shown point by point, before each gets one row.
	mostInDetail = 4
)

func (a *app) historyCommand() *cobra.Command {
	var flags seriesFlags
	last := limitValue(-1)
	cmd := &cobra.Command{
		Use:   "history PATTERN",
		Short: "Show the points of series over time",
		Long:  "Show the points of series, oldest first, in the order of their revisions.\n\n" + patternHelp,
		Example: `  benchledger history Decode
  benchledger history BenchmarkDecode --quantity wall-time --last 0
  benchledger history '*' -o csv > history.csv`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listWorkloads),
	}
	flags.register(cmd)
	cmd.Flags().Var(&last, "last", "the last N points of each series, or all for 0 (default: a screenful as text, all as JSON or CSV)")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		list, err := flags.fetch(ctx, a, args[0], a.limitFor(last, sparklineWidth))
		if err != nil {
			return err
		}
		if len(list.Series) == 0 {
			return noSeries(args[0])
		}
		return a.print(output{list, func(p *render.Page) {
			if len(list.Series) > mostInDetail && last < 0 {
				list.table(p, true)
				return
			}
			for _, s := range list.Series {
				historySection(p, &s, a.limitFor(last, 12))
			}
		}, pointColumns, list.rows})
	})
}

func historySection(p *render.Page, s *series.Series, rows int) {
	p.Heading("%s  %s", events.Untoken(s.Workload.Name), events.Untoken(s.Quantity))
	p.Fact("suite", events.Untoken(s.Suite))
	p.Fact("machine", s.Machine)
	p.Fact("parameters", membersText(s.Workload.Parameters.Members()))
	values := countingValues(s.Points)
	line := render.Sparkline(values, sparklineWidth)
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) > 0 && slices.Min(values) < slices.Max(values) {
		line += "  " + render.Quantity(slices.Min(values), s.Unit) + " to " + render.Quantity(slices.Max(values), s.Unit)
	}
	if len(s.Points) > 1 {
		p.Fact("last "+render.Count(len(s.Points), "point"), line)
	}

	table := p.Table("Time (UTC)", "Revision", "Branch", ">Value", ">Change", ">Min", ">Max", ">Samples", "Run", "Note")
	var branch common
	for _, point := range s.Points {
		branch.include(point.Branch)
	}
	first := 0
	if rows > 0 {
		first = max(0, len(s.Points)-rows)
	}
	var previous float64
	for i, point := range s.Points {
		var change, low, high, samples render.Cell
		if point.Value != nil && point.Excluded == "" && point.Status == events.StatusSuccess {
			if previous != 0 {
				change = render.Text(render.Change(*point.Value/previous - 1))
			}
			previous = *point.Value
		}
		if point.Samples > 1 {
			low, high, samples = valueCell(point.Min, s.Unit), valueCell(point.Max, s.Unit), render.Textf("%d", point.Samples)
		}
		if i >= first {
			table.Row(render.Text(when(cmp.Or(point.Time, point.StartedAt))), render.Text(revisionText(point.Revision, point.Tree)), branch.cell(point.Branch),
				valueCell(point.Value, s.Unit), change, low, high, samples, render.Text(point.Run).In(render.Faint), pointNote(point))
		}
	}
	if first > 0 || s.Earlier {
		p.Line(render.Faint, "There are earlier points; --last 0 shows all.")
	}
}
