package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
)

func (a *app) convertCommand() *cobra.Command {
	var flags harnessFlags
	cmd := &cobra.Command{
		Use:   "convert PATH...",
		Short: "Print harness output as BenchX measurement results",
		Long: `Print what "record" would store, as BenchX measurement results in JSON, one on
each line. No ledger is opened. With -o csv there is a row for each observation.`,
		Example: `  benchledger convert bench.txt | jq .measurement
  benchledger convert -o csv bench.txt`,
		Args: between(1, math.MaxInt),
	}
	flags.registerReading(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		options, err := flags.resolve(ctx, a)
		if err != nil {
			return err
		}
		recording, err := a.readFiles(ctx, args, options)
		if err != nil {
			return err
		}
		a.warn(recording.Warnings)
		return a.printer(a.stdout).Results(func(emit func(*events.Document) error) error {
			return recording.Emit(&events.Joiner{Emit: emit})
		})
	})
}
