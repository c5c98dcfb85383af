package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

const patternHelp = `PATTERN is a benchmark's name, as "series" prints it or with Go's -N suffix; a glob
with * and ?; part of a name; or the first eight or more digits of a fingerprint.`

// seriesFlags pick series.
type seriesFlags struct {
	series.Selector
	branch string
	limit  limitValue
}

func registerSelector(cmd *cobra.Command, s *series.Selector) {
	f := cmd.Flags()
	f.StringVar(&s.Quantity, "quantity", "", "only the quantity `NAME`, such as wall-time")
	f.StringVar(&s.Suite, "suite", "", "only the suite `NAME`")
	f.StringVar(&s.Machine, "machine", "", "only the machine `NAME`")
}

func (s *seriesFlags) register(cmd *cobra.Command) {
	s.limit = -1
	registerSelector(cmd, &s.Selector)
	cmd.Flags().StringVar(&s.branch, "branch", "", "follow the branch `NAME`, or all for '*' (default: the checkout's if it has runs, else the default branch)")
	cmd.Flags().Var(&s.limit, "limit", "list at most N series, or all for 0 (default: 100 as text, all as JSON or CSV)")
}

// fetch returns the series with their last points, and how many of them to list.
func (s *seriesFlags) fetch(ctx context.Context, a *app, pattern string, last int) (found []series.Series, limit int, err error) {
	s.Pattern, limit = pattern, a.limitFor(s.limit, 100)
	branch := s.branch
	if branch == "" {
		if branch, err = a.currentBranch(ctx); err != nil {
			return nil, 0, err
		}
	}
	found, err = ask(ctx, a, func(ctx context.Context, l *session) ([]series.Series, error) {
		filter := ledger.SeriesFilter{Selector: s.Selector, Branch: branch, Limit: oneMore(limit), Last: last}
		found, err := l.History(ctx, l.Scope, filter)
		if s.branch == "" && errors.Is(err, ledger.ErrNotFound) {
			filter.Branch = ""
			return l.History(ctx, l.Scope, filter)
		}
		return found, err
	})
	return found, limit, err
}

func (a *app) seriesCommand() *cobra.Command {
	var flags seriesFlags
	cmd := &cobra.Command{
		Use:   "series [PATTERN]",
		Short: "List series with their latest points",
		Long:  "List series: a quantity of a benchmark in a suite on a machine.\n\n" + patternHelp,
		Example: `  benchledger series
  benchledger series 'BenchmarkDecode/*' --quantity wall-time`,
		Args: between(0, 1), ValidArgsFunction: a.completeArgs(listWorkloads),
	}
	flags.register(cmd)
	return a.query(cmd, func(ctx context.Context, args []string) error {
		found, limit, err := flags.fetch(ctx, a, argument(args, 0, ""), 1)
		if err != nil {
			return err
		}
		return a.print(report.Series(found, limit))
	})
}

func noSeries(pattern string) error {
	return fmt.Errorf("no series matches %q; 'benchledger series' lists them, and --branch '*' looks on every branch", pattern)
}
