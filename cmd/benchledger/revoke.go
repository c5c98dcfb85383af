package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/workflow"
)

func (a *app) revokeCommand() *cobra.Command {
	return a.correction(&cobra.Command{
		Use:   "revoke POSITION",
		Short: "Undo a correction",
		Long: `Append an event that undoes the correction at a position in this ledger's log.
"corrections" lists them. To undo a revocation, make the correction again.`,
		Example: `  benchledger revoke 1204 --reason "that was the wrong run"`,
		Args:    between(1, 1), ValidArgsFunction: a.completeArgs(listCorrections),
	}, report.Verbs{Would: "revoke", Done: "Revoked"}, false, func(ctx context.Context, s *session, args []string, reason string) (*workflow.Proposal, error) {
		position, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a position; 'benchledger corrections' lists them", args[0])
		}
		var project string
		if a.place.projectChosen {
			project = s.Project
		}
		p, err := workflow.Revoke(ctx, s, project, position, reason)
		if err != nil {
			return nil, fmt.Errorf("%w; 'benchledger corrections' lists them", err)
		}
		return p, nil
	})
}

func listCorrections(ctx context.Context, s *session, _ string) (positions []string, err error) {
	all, err := s.Corrections(ctx, s.Scope)
	for _, c := range all {
		if c.Revoked == nil {
			positions = append(positions, strconv.FormatUint(c.Position, 10))
		}
	}
	return positions, err
}
