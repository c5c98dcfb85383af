package main

import (
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) coverageCommand() *cobra.Command {
	return a.specCommand(&cobra.Command{
		Use:   "coverage SPEC",
		Short: "Show what implementations claim beside what runs confirmed",
		Long: `Show each implementation's claim and, at every point that was run, whether a run
has confirmed it by passing there. A point outside the claim is NOT CLAIMED, which
is never a failure.`,
		Example: `  benchledger coverage poly_mult@1.0.0
  benchledger coverage poly_mult --point N4096-L2`,
		Args: between(1, 1),
	}, listing(ledger.API.Coverage, report.Coverage))
}
