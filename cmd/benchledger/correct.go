package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

// What the commands that correct have in common.

// proposer resolves a command's arguments against the ledger.
type proposer func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error)

// correction finishes the definition of a command that appends what propose returns.
func (a *app) correction(cmd *cobra.Command, v report.Verbs, reasonRequired bool, propose proposer) *cobra.Command {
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
			receipt, err := s.apply(ctx, p, dryRun)
			return report.Correction(p, receipt, dryRun, v, s.hints), err
		})
	})
}

func (s *session) apply(ctx context.Context, p *workflow.Proposal, dryRun bool) (ledger.Receipt, error) {
	if !dryRun {
		return p.Apply(ctx, s)
	}
	batch, err := p.Batch()
	if err != nil {
		return ledger.Receipt{}, err
	}
	return s.DryRun(ctx, batch)
}

// selecting resolves RUN [PATTERN] for a correction. With no pattern and no filter it is the whole run.
func selecting(pick *series.Selector, correct func(context.Context, workflow.SeriesFinder, workflow.Target, string) (*workflow.Proposal, error)) proposer {
	return func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		pick.Pattern = argument(args, 1, "")
		if len(args) > 1 && *pick == (series.Selector{}) {
			return nil, errors.New("the pattern is empty; leave it out to mean the whole run")
		}
		p, err := correct(ctx, anyProject{s}, workflow.Target{Project: s.Project, Run: args[0], Pick: *pick}, reason)
		if errors.Is(err, workflow.ErrNoSeries) {
			err = s.noSeriesInRun(p.Runs[0])
		}
		return p, err
	}
}
