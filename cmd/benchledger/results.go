package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) resultsCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:   "results RUN",
		Short: "Print a run's results with every sample",
		Long: `Print a run's results as BenchX measurement results in JSON, one on each line.
A judged run has one for each point. With -o csv there is a row for each observation.`,
		Example: `  benchledger results last | jq .measurement.observations
  benchledger results 3fa9 -o csv`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}, func(ctx context.Context, args []string) error {
		return a.spooled(func(out io.Writer) error {
			_, err := askRun(ctx, a, args[0], func(ctx context.Context, s *session, run *ledger.RunDetail) (struct{}, error) {
				if run.Retraction != nil {
					a.say("note", "run %s is retracted: %s", run.Key, run.Retraction.Reason)
				}
				return struct{}{}, a.printer(out).Results(func(emit func(*events.Document) error) error {
					return s.Results(ctx, s.Scope, run.Key, emit)
				})
			})
			return err
		})
	})
}
