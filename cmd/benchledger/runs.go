package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/runs"
)

type runList struct {
	Runs []ledger.RunSummary `json:"runs"`
	More bool                `json:"more,omitzero"`
}

func (a *app) runsCommand() *cobra.Command {
	var filter ledger.RunFilter
	limit := limitValue(-1)
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, the one recorded last first",
		Example: `  benchledger runs
  benchledger runs --suite parser --limit 0 -o csv`,
	}
	f := cmd.Flags()
	f.StringVar(&filter.Suite, "suite", "", "only runs of this `SUITE`")
	f.StringVar(&filter.Spec, "spec", "", "only runs of this `SPEC`")
	f.StringVar(&filter.Implementation, "implementation", "", "only runs of the implementation `NAME`")
	f.StringVar(&filter.Bundle, "bundle", "", "only runs that the bundle with this `ID` judged")
	f.StringVar(&filter.Machine, "machine", "", "only runs on the machine `NAME`")
	f.Var(&limit, "limit", "list at most N runs, or all for 0 (default: 30 as text, all as JSON or CSV)")
	return a.query(cmd, func(ctx context.Context, _ []string) error {
		most := a.limitFor(limit, 30)
		filter.Limit = oneMore(most)
		found, err := ask(ctx, a, func(ctx context.Context, s *session) ([]ledger.RunSummary, error) {
			return s.Runs(ctx, s.Scope, filter)
		})
		if err != nil {
			return err
		}
		var list runList
		list.Runs, list.More = cut(found, most)
		return a.print(output{list, list.page, runColumns, list.rows})
	})
}

const runColumns = "run kind position started_at suite spec implementation revision machine results failed skipped verdict complete retracted"

func (l *runList) rows(c *render.CSV) {
	for _, r := range l.Runs {
		c.Row(render.String(r.Key), render.String(r.Kind), render.Int(r.Position), render.String(r.StartedAt.String()),
			render.String(events.Untoken(r.Suite)), render.String(r.Spec), render.String(r.Implementation),
			render.String(cmp.Or(r.Revision.Key, r.Submission)), render.String(r.Machine),
			render.Int(r.Counts.Results), render.Int(r.Counts.Failed), render.Int(r.Counts.Skipped),
			render.String(r.Verdict), render.Bool(r.Complete), render.Bool(r.Retraction != nil))
	}
}

func (l *runList) page(p *render.Page) {
	if len(l.Runs) == 0 {
		p.Line(render.Plain, "No runs.")
		return
	}
	var machine common
	for _, r := range l.Runs {
		machine.include(r.Machine)
	}
	p.Fact("machine", machine.shared())
	table := p.Table("Run", "Started (UTC)", "Suite", "Spec", "Implementation", "Revision", "Machine", "State")
	for _, r := range l.Runs {
		table.Row(render.Text(r.Key), render.Text(when(r.StartedAt)), render.Text(events.Untoken(r.Suite)), render.Text(r.Spec),
			render.Text(r.Implementation), render.Text(revisionText(cmp.Or(r.Revision.Key, r.Submission), r.Tree)),
			machine.cell(r.Machine), runState(&r))
	}
	if l.More {
		p.Line(render.Faint, "There are earlier runs; --limit 0 lists all.")
	}
}

// runState sums a run up, in the colour of the worst thing about it.
func runState(r *ledger.RunSummary) render.Cell {
	state := verdictCell(r.Verdict)
	if r.Kind == runs.Measured {
		state = render.Text(render.Count(r.Counts.Results, "result"))
	} else if !r.Complete {
		state.Text = "unfinished"
	}
	words := []string{state.Text}
	add := func(applies bool, style render.Style, format string, args ...any) {
		if applies {
			words, state.Style = append(words, fmt.Sprintf(format, args...)), cmp.Or(style, state.Style)
		}
	}
	add(r.Partial, render.Plain, "partial")
	add(r.Paired, render.Plain, "paired")
	add(r.Replay, render.Plain, "replay")
	add(r.Counts.Skipped > 0, render.Plain, "%d skipped", r.Counts.Skipped)
	add(r.MissingShards() != nil, render.Warn, "lacks %d of %d shards", len(r.MissingShards()), len(r.Shards))
	add(r.Counts.Failed > 0, render.Bad, "%d failed", r.Counts.Failed)
	add(r.Retraction != nil, render.Faint, "retracted")
	return render.Cell{Text: strings.Join(words, ", "), Style: state.Style}
}
