package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/workflow"
)

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline",
		Short: "Pin a run under a name, and gate later results against it",
		Long: `A baseline is a level that stays where it was put, so it catches the slow drift
that a comparison with recent history lets through. It is a run pinned in the
ledger, or a file of Flyology_Bench or of any harness.`,
		Example: `  benchledger baseline save v1.4
  benchledger baseline check v1.4 new.txt --threshold 5 --policy fail-closed`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a baseline command; choose save, list, export or check", args[0])
			}
			return errors.New("give a baseline command: save, list, export or check")
		},
	}
	cmd.AddCommand(a.baselineSaveCommand(), a.baselineListCommand(), a.baselineExportCommand(), a.baselineCheckCommand())
	return cmd
}

func (a *app) baselineSaveCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "save NAME [RUN]",
		Short: "Pin a run under a name",
		Long: `Pin a run, by default the last, under a name. Saving a name again moves it, and
the log keeps who moved it and when. Nothing else changes a baseline.`,
		Example: `  benchledger baseline save v1.4
  benchledger baseline save main 3fa9 --reason "new allocator"`,
		Args: between(1, 2), ValidArgsFunction: a.completeArgs(listBaselines, listRuns),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that the log keeps")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) {
			return s.saveBaseline(ctx, args[0], argument(args, 1, events.LastRun), reason)
		})
	})
}

func (s *session) saveBaseline(ctx context.Context, name, ref, reason string) (answer report.Answer, err error) {
	p, err := workflow.SaveBaseline(ctx, anyProject{s}, s.Project, name, ref, reason)
	if err != nil {
		return answer, err
	}
	before, err := s.Baselines(ctx, s.Scope)
	if err != nil {
		return answer, err
	}
	var replaced string
	for _, old := range before {
		if old.Name == name && old.Run != p.Runs[0] {
			replaced = old.Run
		}
	}
	receipt, err := p.Apply(ctx, s)
	if err != nil {
		return answer, err
	}
	samples, err := s.BaselineSamples(ctx, s.Scope, name)
	if err != nil {
		return answer, err
	}
	receipt.Runs = p.Runs
	return report.SavedBaseline(report.OfEvents(receipt), name, replaced, samples.Series), nil
}

func (a *app) baselineListCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "list",
		Short: "List the pinned runs and their ages",
		Example: `  benchledger baseline list
  benchledger baseline list --as-of 2026-01-05`,
	}, func(ctx context.Context, s *session, _ []string) (report.Answer, error) {
		found, err := s.Baselines(ctx, s.Scope)
		return report.Baselines(found), err
	})
}

func listBaselines(ctx context.Context, s *session, _ string) (names []string, err error) {
	found, err := s.Baselines(ctx, s.Scope)
	for _, b := range found {
		names = append(names, b.Name)
	}
	return names, err
}

// completeSides offers the names of baselines, and files where none fits.
func (a *app) completeSides(listers ...lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		names, _ := a.completeArgs(listers...)(cmd, args, prefix)
		return names, cobra.ShellCompDirectiveDefault
	}
}
