package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Compare a run with its history, or its two sides with each other",
		Example: `  benchledger compare history
  benchledger compare run last --profile variants --varying impl --baseline old`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a mode of comparison; try 'benchledger compare history %[1]s' or 'benchledger compare run %[1]s'", args[0])
			}
			return errors.New("give a mode of comparison: history or run")
		},
	}
	cmd.AddCommand(a.compareHistoryCommand(), a.compareRunCommand())
	return cmd
}

// methodFlags choose how to compare.
type methodFlags struct {
	options comparator.Options
	set     []string
}

func (m *methodFlags) register(cmd *cobra.Command, methods []string) {
	f := cmd.Flags()
	f.StringVar(&m.options.Method, "method", "", "the method's `NAME`: "+strings.Join(methods, " or ")+" (default: the first)")
	f.StringVar(&m.options.Estimator, "estimator", "", "the estimator's `NAME`: typical, median, mean or min (default: typical)")
	f.StringArrayVar(&m.set, "set", nil, "change the method's configuration with `KEY=VALUE`; repeatable")
	completeFlag(cmd, "method", fixedChoices(methods...))
	completeFlag(cmd, "estimator", fixedChoices("typical", "median", "mean", "min"))
}

func (m *methodFlags) resolve() (o comparator.Options, err error) {
	o = m.options
	o.Set, err = parsePairs("--set", m.set)
	return o, err
}

func (a *app) compareHistoryCommand() *cobra.Command {
	var flags methodFlags
	var base string
	cmd := &cobra.Command{
		Use:   "history [RUN]",
		Short: "Compare each series of a run with the points before it",
		Long: `Compare each series of a run, by default the last, with the points that precede it.
With -o json the answer is a BenchX comparison document in history mode.

The method, its configuration and the policy's minimum effects are those that the run
was sealed with. By default a change is a value outside a prediction interval that is
wide enough for the whole run, once the shift that the run shares with its suite is out.
The command reports, and exits 0 whatever the verdicts.`,
		Example: `  benchledger compare history
  benchledger compare history --base origin/main
  benchledger compare history 3fa9 --estimator min --set min_effect=0.05
  benchledger compare history --method dispersion-scaled --set k=4
  benchledger compare history -o markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: between(0, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}
	flags.register(cmd, methods.HistoryMethods())
	cmd.Flags().StringVar(&base, "base", "", "judge against the merge base with `REF`, not the base that was recorded")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		options, err := flags.resolve()
		if err != nil {
			return err
		}
		ref, err := a.applyBase(ctx, argument(args, 0, events.LastRun), base, &options)
		if err != nil {
			return err
		}
		options.Open = a.format.ForPeople() // a document has no place for them
		compared, err := askRun(ctx, a, ref, func(ctx context.Context, s *session, run *ledger.RunDetail) (*comparator.Report, error) {
			return s.CompareHistory(ctx, s.Scope, run.Key, options)
		})
		if err != nil {
			return err
		}
		return a.print(report.History(compared, a.hints()))
	})
}
