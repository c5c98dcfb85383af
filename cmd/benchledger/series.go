package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

const patternHelp = `PATTERN is a benchmark's name, part of one in any letter case, a glob with * and ?,
or the first eight or more digits of a series' fingerprint.`

type seriesList struct {
	Series []series.Series `json:"series"`
	More   bool            `json:"more,omitzero"`
}

// seriesFlags pick series.
type seriesFlags struct {
	series.Selector
	limit limitValue
}

func registerSelector(cmd *cobra.Command, s *series.Selector) {
	f := cmd.Flags()
	f.StringVar(&s.Quantity, "quantity", "", "only the quantity `NAME`, such as wall-time")
	f.StringVar(&s.Suite, "suite", "", "only the suite `NAME`")
	f.StringVar(&s.Machine, "machine", "", "only the machine `NAME`")
}

func (s *seriesFlags) register(cmd *cobra.Command) {
	s.limit = -1
	registerSelector(cmd, &s.Selector)
	cmd.Flags().Var(&s.limit, "limit", "list at most N series, or all for 0 (default: 100 as text, all as JSON or CSV)")
}

func (s *seriesFlags) fetch(ctx context.Context, a *app, pattern string, last int) (list seriesList, err error) {
	s.Pattern = pattern
	most := a.limitFor(s.limit, 100)
	found, err := ask(ctx, a, func(ctx context.Context, l *session) ([]series.Series, error) {
		return l.History(ctx, l.Scope, ledger.SeriesFilter{Selector: s.Selector, Limit: oneMore(most), Last: last})
	})
	list.Series, list.More = cut(found, most)
	return list, err
}

func (a *app) seriesCommand() *cobra.Command {
	var flags seriesFlags
	cmd := &cobra.Command{
		Use:   "series [PATTERN]",
		Short: "List series with their latest points",
		Long:  "List series: a quantity of a benchmark in a suite on a machine.\n\n" + patternHelp,
		Example: `  benchledger series
  benchledger series 'BenchmarkDecode/*' --quantity wall-time`,
		Args: between(0, 1), ValidArgsFunction: a.completeArgs(listWorkloads),
	}
	flags.register(cmd)
	return a.query(cmd, func(ctx context.Context, args []string) error {
		list, err := flags.fetch(ctx, a, argument(args, 0, ""), 1)
		if err != nil {
			return err
		}
		return a.print(output{list, func(p *render.Page) { list.table(p, false) }, pointColumns, list.rows})
	})
}

const pointColumns = "series name parameters quantity unit suite machine run revision time started_at status value min max samples excluded"

func (l *seriesList) rows(c *render.CSV) {
	for _, s := range l.Series {
		for _, p := range s.Points {
			c.Row(render.String(s.Fingerprint), render.String(events.Untoken(s.Workload.Name)), render.String(s.Workload.Parameters.String()),
				render.String(events.Untoken(s.Quantity)), render.String(s.Unit), render.String(events.Untoken(s.Suite)), render.String(s.Machine),
				render.String(p.Run), render.String(events.Untoken(p.Revision)), render.String(p.Time.String()), render.String(p.StartedAt.String()),
				render.String(p.Status), render.Float(p.Value), render.Float(p.Min), render.Float(p.Max), render.Int(p.Samples), render.String(p.Excluded))
		}
	}
}

// table has a row for each series.
func (l *seriesList) table(p *render.Page, sparklines bool) {
	if len(l.Series) == 0 {
		p.Line(render.Plain, "No series.")
		return
	}
	var names namer
	var suite, machine common
	for _, s := range l.Series {
		names.include(s.Workload.Parameters)
		suite.include(events.Untoken(s.Suite))
		machine.include(s.Machine)
	}
	p.Fact("suite", suite.shared())
	p.Fact("machine", machine.shared())
	p.Fact("parameters", membersText(names.shared))
	table := p.Table("Benchmark", "Quantity", "Suite", "Machine", "History", ">Latest", "Revision", "Series", "Note")
	for _, s := range l.Series {
		var line string
		if sparklines {
			line = render.Sparkline(countingValues(s.Points), 30)
		}
		latest := s.Points[len(s.Points)-1]
		table.Row(render.Text(names.name(s.Workload.Name, s.Workload.Parameters)), render.Text(events.Untoken(s.Quantity)),
			suite.cell(events.Untoken(s.Suite)), machine.cell(s.Machine), render.Text(line), valueCell(latest.Value, s.Unit),
			render.Text(revisionText(latest.Revision, latest.Tree)), render.Text(s.Fingerprint[:10]).In(render.Faint), pointNote(latest))
	}
	if l.More {
		p.Line(render.Faint, "There are more series; give a pattern, or --limit 0 to list all.")
	}
}

// countingValues leaves out the points that do not count, and has NaN for those that failed.
func countingValues(points []series.Point) (values []float64) {
	for _, p := range points {
		switch {
		case p.Excluded != "":
		case p.Value == nil || p.Status != events.StatusSuccess:
			values = append(values, math.NaN())
		default:
			values = append(values, *p.Value)
		}
	}
	return values
}

func pointNote(p series.Point) render.Cell {
	switch {
	case p.Excluded != "":
		return render.Text(p.Excluded).In(render.Faint)
	case p.Status != events.StatusSuccess:
		return render.Text(string(p.Status)).In(render.Bad)
	case p.Boundary == events.TypeChangeAccepted:
		return render.Text("change accepted")
	case p.Boundary == events.TypeDistributionReset:
		return render.Text("reset")
	case p.LinkedFrom != "":
		return render.Text("linked from " + events.Untoken(p.LinkedFrom)).In(render.Faint)
	}
	return render.Cell{}
}

func noSeries(pattern string) error {
	return fmt.Errorf("no series matches %q; 'benchledger series' lists them", pattern)
}
