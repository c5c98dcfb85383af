package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/comparator"
)

func (a *app) compareRunCommand() *cobra.Command {
	var flags methodFlags
	var options comparator.RunOptions
	cmd := &cobra.Command{
		Use:   "run RUN",
		Short: "Compare the two sides of a run, round by round",
		Long: `Compare the two sides that one run measured. With -o json the answer is a BenchX
comparison document in run mode. A run made by 'ab' needs no flags.

The profile says what varies between the sides, and what must agree:
  single-run     a workload parameter; only the protocol must agree
  variants       a workload parameter, such as the implementation
  revisions      the subject's tree
  environments   a label that names a build or a system
  cross-machine  the machine; estimates are divided by an anchor's

By default a change is a mean log ratio beyond its noise between rounds; --method
benchx/paired-relative gives BenchX's own rule. A unit that breaks one of the profile's
invariants gets no verdict. The command reports, and exits 0 either way.`,
		Example: `  benchledger compare run last
  benchledger compare run 3fa9 --profile revisions --baseline 9c1e
  benchledger compare run 3fa9 --profile variants --varying impl --baseline old --set min_effect=0.01
  benchledger compare run 3fa9 --profile environments --varying provenance.labels.build --baseline plain`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}
	registerSides(cmd, &options)
	flags.register(cmd, methods.RunMethods())
	return a.query(cmd, func(ctx context.Context, args []string) (err error) {
		options.Options, err = flags.resolve()
		if err != nil {
			return err
		}
		compared, err := askRun(ctx, a, args[0], func(ctx context.Context, s *session, run *ledger.RunDetail) (*comparator.RunReport, error) {
			return s.CompareRun(ctx, s.Scope, run.Key, options)
		})
		if err != nil {
			return err
		}
		return a.print(report.Sides(compared))
	})
}

// registerSides adds the flags that say how a run's sides are told apart.
func registerSides(cmd *cobra.Command, options *comparator.RunOptions) {
	f := cmd.Flags()
	f.StringVar((*string)(&options.Profile), "profile", "", "the profile's `NAME` (default: the run's own)")
	f.StringVar(&options.Varying, "varying", "", "the dotted `PATH` that tells the sides apart, or a parameter's or label's name")
	f.StringVar(&options.Baseline, "baseline", "", "the reference side's `VALUE`: text, JSON, the start of a tree id, or a machine's name")
	var profiles []string
	for _, p := range events.Profiles() {
		profiles = append(profiles, string(p))
	}
	completeFlag(cmd, "profile", fixedChoices(profiles...))
}
