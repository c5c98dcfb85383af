package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
)

func (a *app) disqualifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disqualify ENTRANT --contest NAME",
		Short: "Take an entrant out of a contest's ranking",
		Long: `Take an entrant out of the ranking, in a closed contest too. They can submit no
more, and their jobs wait. Everyone sees the reason, and "revoke" undoes it.`,
		Example: `  benchledger disqualify cy --contest spring --reason "it answers from a table"`,
		Args:    between(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	contest := a.contestFlag(cmd, "the contest's `NAME` (required)")
	return a.correction(cmd, report.Verbs{Would: "disqualify", Done: "Disqualified"}, true, func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		if *contest == "" {
			return nil, errNoContest
		}
		_, err := s.findContest(ctx, *contest)
		return workflow.Disqualify(s.Project, *contest, args[0], reason), err
	})
}
