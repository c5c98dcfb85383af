package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) retractCommand() *cobra.Command {
	var pick series.Selector
	var bundle string
	cmd := &cobra.Command{
		Use:   "retract RUN [PATTERN] | retract --bundle ID",
		Short: "Stop a run, some of its results or a bundle's runs from counting",
		Long: `Append an event that stops results from counting in standings and comparisons.
They stay in the log and in every listing, with who retracted them and why.
A judged run is retracted whole. --bundle withdraws every run that a faulty bundle
judged, and any that arrives later.

` + patternHelp,
		Example: `  benchledger retract last --reason "the laptop was on battery"
  benchledger retract 3fa9 'BenchmarkDisk/*' --reason "the disk was full"
  benchledger retract --bundle sort-checks-1 --dry-run`,
		Args: func(cmd *cobra.Command, args []string) error {
			if bundle == "" {
				return between(1, 2)(cmd, args)
			}
			if len(args) > 0 || pick != (series.Selector{}) {
				return errors.New("--bundle takes no run, pattern or filter")
			}
			return nil
		},
		ValidArgsFunction: a.completeArgs(listRuns, listWorkloads),
	}
	registerSelector(cmd, &pick)
	cmd.Flags().StringVar(&bundle, "bundle", "", "retract every run that the bundle with this `ID` judged")
	return a.correction(cmd, report.Verbs{Would: "retract", Done: "Retracted"}, true, func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		if bundle != "" {
			return workflow.RetractBundle(ctx, s, s.Project, bundle, reason)
		}
		return selecting(&pick, workflow.Retract)(ctx, s, args, reason)
	})
}
