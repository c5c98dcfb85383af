package main

import (
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
)

func (a *app) resetCommand() *cobra.Command {
	return a.boundaryCommand(&cobra.Command{
		Use:   "reset RUN [PATTERN]",
		Short: "Say that the noise before a run no longer applies",
		Long: `Mark a run as the first under new conditions, such as another kernel or runner, in
all its series or in those that match. Their history starts again from it.

` + patternHelp,
		Example: `  benchledger reset last --reason "the runner's kernel was upgraded"`,
	}, "reset the history of", "Reset the history of", func(s events.Selection) events.Body { return &events.DistributionReset{Selection: s} })
}
