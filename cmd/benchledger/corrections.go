package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

func (a *app) correctionsCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:     "corrections",
		Short:   "List the corrections made, with their positions",
		Example: `  benchledger corrections`,
	}, func(ctx context.Context, _ []string) error {
		return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) {
			all, err := s.Corrections(ctx, s.Scope)
			return report.Corrections(all), err
		})
	})
}
