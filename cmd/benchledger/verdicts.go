package main

import (
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) verdictsCommand() *cobra.Command {
	return a.specCommand(&cobra.Command{
		Use:   "verdicts [SPEC]",
		Short: "Show the current verdict of each implementation, machine and point",
		Long: `Show the verdict of the newest judged run of each implementation, at each point
and on each machine. Replays and retracted runs do not count.`,
		Example: `  benchledger verdicts
  benchledger verdicts poly_mult --machine m1 -o csv`,
		Args: between(0, 1),
	}, listing(ledger.API.Verdicts, report.Verdicts))
}
