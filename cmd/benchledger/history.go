package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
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
		found, limit, err := flags.fetch(ctx, a, args[0], a.limitFor(last, report.SparklineWidth))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return noSeries(args[0])
		}
		return a.print(report.Points(found, limit, a.limitFor(last, 12), last < 0))
	})
}
