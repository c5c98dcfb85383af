package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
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
		return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) {
			p, err := propose(ctx, s, args, reason)
			if err != nil {
				return report.Answer{}, err
			}
			done, err := s.apply(ctx, p, dryRun)
			return done.Answer(s.hints), err
		})
	})
}

func (s *session) apply(ctx context.Context, p *proposal, dryRun bool) (report.Corrected, error) {
	batch := events.NewBatch()
	if err := batch.Add(events.Event{Project: s.Project, Body: p.event}); err != nil {
		return report.Corrected{}, err
	}
	write := s.DryRun
	if !dryRun {
		write = func(ctx context.Context, b *events.Batch) (ledger.Receipt, error) { return s.Append(ctx, b) }
	}
	r, err := write(ctx, batch)
	answer := report.Corrected{
		Appended: report.OfEvents(r), DryRun: dryRun, Type: p.event.Type(), Series: p.series, Links: p.links, Verb: p.verb, Done: p.done, What: p.what,
	}
	answer.Runs = p.runs
	_, answer.Revocable = p.event.(events.Correction)
	if dryRun && r.Events > 0 {
		answer.Recorded, answer.Position = 0, r.Position-1
	}
	return answer, err
}

// selection resolves RUN [PATTERN]. With no pattern and no filter it is the whole run.
func (s *session) selection(ctx context.Context, args []string, pick series.Selector, reason string) (events.Selection, *proposal, error) {
	run, err := s.findRun(ctx, args[0])
	if err != nil {
		return events.Selection{}, nil, err
	}
	chosen := events.Selection{Run: run.Key, Reason: reason}
	p := &proposal{what: "run " + run.Key, runs: []string{run.Key}}
	pick.Pattern = argument(args, 1, "")
	if pick == (series.Selector{}) {
		if len(args) > 1 {
			return chosen, nil, errors.New("the pattern is empty; leave it out to mean the whole run")
		}
		return chosen, p, nil
	}
	p.series, err = s.SeriesInRun(ctx, s.Scope, run.Key, pick)
	if err != nil {
		return chosen, nil, err
	}
	if len(p.series) == 0 {
		return chosen, nil, s.noSeriesInRun(run.Key)
	}
	for _, one := range p.series {
		chosen.Series = append(chosen.Series, one.SeriesRef)
	}
	p.what = figure.Count(len(p.series), "series") + " of " + p.what
	return chosen, p, nil
}
