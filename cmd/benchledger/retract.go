package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
)

func (a *app) retractCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "retract RUN",
		Short: "Stop a run from counting",
		Long: `Append an event that stops a run from counting in standings and comparisons.
The run stays in the log and in every listing, with who retracted it and why.`,
		Example: `  benchledger retract last --reason "the laptop was on battery"`,
		Args:    between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that the log keeps (required)")
	cobra.CheckErr(cmd.MarkFlagRequired("reason"))
	return a.command(cmd, func(ctx context.Context, args []string) error {
		if strings.TrimSpace(reason) == "" {
			return errors.New("--reason is empty: say why the run should stop counting")
		}
		answer, err := ask(ctx, a, func(ctx context.Context, s *session) (appended, error) {
			run, err := s.findRun(ctx, args[0])
			if err != nil {
				return appended{}, err
			}
			batch := events.NewBatch()
			if err := batch.Add(events.Event{Project: s.Project, Body: &events.RunRetracted{Run: run.Key, Reason: reason}}); err != nil {
				return appended{}, err
			}
			r, err := s.Append(ctx, batch)
			return appended{r.Runs, r.Events, r.DuplicateEvents, r.Position, r.Warnings, nil}, err
		})
		if err != nil {
			return err
		}
		return a.print(answer.output(func(p *render.Page) {
			if answer.Recorded == 0 {
				p.Line(render.Plain, "Run %s was already retracted.", answer.Runs[0])
			} else {
				p.Line(render.Plain, "Retracted run %s at position %d.", answer.Runs[0], answer.Position)
			}
		}))
	})
}
