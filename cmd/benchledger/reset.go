package main

import (
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) resetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset RUN [PATTERN]",
		Short: "Say that the noise before a run no longer applies",
		Long: `Mark a run as the first under new conditions, such as another kernel or runner, in
all its series or in those that match. Their history starts again from it.

` + patternHelp,
		Example: `  benchledger reset last --reason "the runner's kernel was upgraded"`,
		Args:    between(1, 2), ValidArgsFunction: a.completeArgs(listRuns, listWorkloads),
	}
	var pick series.Selector
	registerSelector(cmd, &pick)
	return a.correction(cmd, report.Verbs{Would: "reset the history of", Done: "Reset the history of"}, true, selecting(&pick, workflow.Reset))
}
