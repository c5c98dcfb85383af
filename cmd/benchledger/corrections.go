package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

func (a *app) correctionsCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "corrections",
		Short:   "List the corrections made, with their positions",
		Example: `  benchledger corrections`,
	}, func(ctx context.Context, s *session, _ []string) (report.Answer, error) {
		all, err := s.Corrections(ctx, s.Scope)
		return report.Corrections(all), err
	})
}
