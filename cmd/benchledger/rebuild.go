package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) rebuildCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "rebuild",
		Short: "Drop the projections and replay the log",
		Long: `Drop the projections and fold the whole log again. Missing, damaged or outdated
projections are rebuilt unasked; this shows that every answer follows from the log.`,
		Example: `  benchledger rebuild`,
	}, func(ctx context.Context, _ []string) error {
		replayed, err := call(ctx, a, false, func(ctx context.Context, l ledger.API) (uint64, error) { return l.Rebuild(ctx) })
		if err != nil {
			return err
		}
		return a.print(report.Rebuilt(replayed))
	})
}
