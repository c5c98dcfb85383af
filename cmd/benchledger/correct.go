package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

// What the commands that correct have in common.

// proposal is a correction resolved against the ledger, ready to be appended.
type proposal struct {
	event events.Body
	// verb and done go before what: "retract", "Retracted", "run r1".
	verb, done, what string

	runs   []string
	series []series.Stored
	links  []series.Pair
}

// corrected is the answer of a command that corrects.
type corrected struct {
	appended
	DryRun bool            `json:"dry_run"`
	Type   events.Type     `json:"correction"`
	Series []series.Stored `json:"series,omitempty"`
	Links  []series.Pair   `json:"links,omitempty"`
}

// correction finishes the definition of a command that appends what propose returns.
func (a *app) correction(cmd *cobra.Command, reasonRequired bool,
	propose func(ctx context.Context, s *session, args []string, reason string) (*proposal, error),
) *cobra.Command {
	var reason string
	var dryRun bool
	usage := "say why, in `TEXT` that the log keeps"
	if reasonRequired {
		usage += " (required)"
	}
	cmd.Flags().StringVar(&reason, "reason", "", usage)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and append nothing")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		if strings.TrimSpace(reason) == "" && reasonRequired {
			if !dryRun {
				return errors.New("--reason is required: say why, for whoever reads the log")
			}
			reason = "dry run"
		}
		var p *proposal
		answer, err := ask(ctx, a, func(ctx context.Context, s *session) (answer corrected, err error) {
			if p, err = propose(ctx, s, args, reason); err != nil {
				return answer, err
			}
			return s.apply(ctx, p, dryRun)
		})
		if err != nil {
			return err
		}
		a.warn(answer.Warnings)
		o := answer.output(func(page *render.Page) { answer.page(page, p, a.hints()) })
		o.json = answer
		return a.print(o)
	})
}

func (s *session) apply(ctx context.Context, p *proposal, dryRun bool) (corrected, error) {
	batch := events.NewBatch()
	if err := batch.Add(events.Event{Project: s.Project, Body: p.event}); err != nil {
		return corrected{}, err
	}
	write := s.DryRun
	if !dryRun {
		write = func(ctx context.Context, b *events.Batch) (ledger.Receipt, error) { return s.Append(ctx, b) }
	}
	r, err := write(ctx, batch)
	answer := corrected{appended{p.runs, r.Events, r.DuplicateEvents, r.Position, r.Warnings, nil, nil}, dryRun, p.event.Type(), p.series, p.links}
	if dryRun && r.Events > 0 {
		answer.Recorded, answer.Position = 0, r.Position-1
	}
	return answer, err
}

func (c *corrected) page(page *render.Page, p *proposal, h hints) {
	switch {
	case c.Duplicates > 0:
		page.Line(render.Plain, "Nothing to do: to %s %s would change nothing.", p.verb, p.what)
		return
	case c.DryRun:
		page.Line(render.Warn, "Would %s %s. Nothing was appended.", p.verb, p.what)
	default:
		page.Line(render.Plain, "%s %s at position %d.", p.done, p.what, c.Position)
	}
	const most = 30
	if c.Type == events.TypeBundleRetracted {
		table := page.Table("Run")
		for _, run := range c.Runs {
			table.Row(render.Text(run))
		}
	}
	var names namer
	var suite, machine common
	for _, s := range append(linkEnds(c.Links), c.Series...) {
		names.include(s.Parameters)
		suite.include(s.Suite)
		machine.include(s.Machine)
	}
	label := func(s series.Stored) render.Cell {
		words := []string{names.name(s.Workload, s.Parameters), suite.cell(events.Untoken(s.Suite)).Text, machine.cell(s.Machine).Text}
		return render.Text(strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), ", "))
	}
	shown := len(c.Series) + len(c.Links)
	if !c.DryRun {
		shown = min(shown, most)
	}
	table := page.Table("Benchmark", "Quantity", "Continues")
	for _, s := range c.Series[:min(shown, len(c.Series))] {
		table.Row(label(s), render.Text(events.Untoken(s.Quantity)))
	}
	for _, link := range c.Links[:min(shown, len(c.Links))] {
		table.Row(label(link.To), render.Text(events.Untoken(link.To.Quantity)), label(link.From))
	}
	if more := len(c.Series) + len(c.Links) - shown; more > 0 {
		page.Line(render.Faint, "… and %d more.", more)
	}
	if _, undoable := p.event.(events.Correction); undoable && !c.DryRun {
		page.Line(render.Faint, "'%s' undoes it.", h.line("revoke", strconv.FormatUint(c.Position, 10)))
	}
}

func linkEnds(links []series.Pair) (ends []series.Stored) {
	for _, link := range links {
		ends = append(ends, link.From, link.To)
	}
	return ends
}

// selection resolves RUN [PATTERN]. With no pattern and no filter it is the whole run.
func (s *session) selection(ctx context.Context, args []string, pick series.Selector, reason string) (events.Selection, *proposal, error) {
	run, err := s.findRun(ctx, args[0])
	if err != nil {
		return events.Selection{}, nil, err
	}
	chosen := events.Selection{Run: run.Key, Reason: reason}
	p := &proposal{what: "run " + run.Key, runs: []string{run.Key}}
	if pick.Pattern = argument(args, 1, ""); pick == (series.Selector{}) {
		if len(args) > 1 {
			return chosen, nil, errors.New("the pattern is empty; leave it out to mean the whole run")
		}
		return chosen, p, nil
	}
	if p.series, err = s.SeriesInRun(ctx, s.Scope, run.Key, pick); err != nil {
		return chosen, nil, err
	}
	if len(p.series) == 0 {
		return chosen, nil, s.noSeriesInRun(run.Key)
	}
	for _, one := range p.series {
		chosen.Series = append(chosen.Series, one.SeriesRef)
	}
	p.what = render.Count(len(p.series), "series") + " of " + p.what
	return chosen, p, nil
}
