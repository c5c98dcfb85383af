package main

import (
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept RUN [PATTERN]",
		Short: "Accept a change as expected",
		Long: `Mark a run as the first at a new level, in all its series or in those that match.
Later runs are compared with it and what follows, never with what came before.

` + patternHelp,
		Example: `  benchledger accept last BenchmarkDecode --reason "checks bounds now"
  benchledger accept 3fa9 '*' --quantity allocations --dry-run`,
		Args: between(1, 2), ValidArgsFunction: a.completeArgs(listRuns, listWorkloads),
	}
	var pick series.Selector
	registerSelector(cmd, &pick)
	return a.correction(cmd, report.Verbs{Would: "accept the change in", Done: "Accepted the change in"}, true, selecting(&pick, workflow.Accept))
}
