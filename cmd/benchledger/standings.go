package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

// specCommand defines a view of judged runs. SPEC is an id, or a name for every version.
func (a *app) specCommand(cmd *cobra.Command, answer specAnswer) *cobra.Command {
	var filter ledger.SpecFilter
	cmd.Flags().StringVar(&filter.Point, "point", "", "only the point `NAME`, such as N1024-L2")
	cmd.Flags().StringVar(&filter.Machine, "machine", "", "only the machine `NAME`")
	cmd.ValidArgsFunction = a.completeArgs(listSpecs)
	return a.question(cmd, func(ctx context.Context, s *session, args []string) (report.Answer, error) {
		filter.Spec = argument(args, 0, "")
		return answer(ctx, s, filter)
	})
}

type specAnswer func(context.Context, *session, ledger.SpecFilter) (report.Answer, error)

func listing[T any](fetch func(ledger.API, context.Context, ledger.Scope, ledger.SpecFilter) ([]T, error), present func([]T) report.Answer) specAnswer {
	return func(ctx context.Context, s *session, f ledger.SpecFilter) (report.Answer, error) {
		found, err := fetch(s.API, ctx, s.Scope, f)
		return present(found), err
	}
}

func (a *app) standingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "standings [SPEC]",
		Short: "Rank implementations at each point, on each machine",
		Long: `Rank the implementations whose newest judged run at a point passed with no lost
case, by the median time of the passed cases. The others are listed apart, with
the reason. SPEC is a spec's id, or its name for every version.`,
		Example: `  benchledger standings
  benchledger standings poly_mult@1.0.0 --point N1024-L2 --machine m1
  benchledger standings --contest spring
  benchledger standings --as-of 2026-01-31`,
		Args: between(0, 1),
	}
	contest := a.contestFlag(cmd, "only the contest `NAME`, with its overall ranks")
	return a.specCommand(cmd, func(ctx context.Context, s *session, f ledger.SpecFilter) (report.Answer, error) {
		if *contest == "" {
			return listing(ledger.API.Standings, report.Standings)(ctx, s, f)
		}
		if _, err := s.findContest(ctx, *contest); err != nil {
			return report.Answer{}, err
		}
		found, err := s.ContestStandings(ctx, s.Scope, *contest, f)
		return report.ContestStandings(found), err
	})
}
