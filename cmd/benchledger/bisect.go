package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

func (a *app) bisectCommand() *cobra.Command {
	var harness harnessFlags
	var rounds roundFlags
	var b workflow.Bisection
	var build string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "bisect GOOD BAD --benchmark PATTERN [-- CMD...]",
		Short: "Find the commit at which a benchmark changed",
		Long: `Find the commit at which a benchmark changed, among the first parents from BAD back
to GOOD. Each step measures a commit beside GOOD, in temporary worktrees, and is
recorded as a paired run. Commits that cannot be measured are passed over. A commit
is blamed only if it shows at least half of the change beside its own parent;
otherwise the answer is a range. CMD is by default the command under [measure].

Exit status: 0 for a commit or a range, 3 if GOOD and BAD do not surely differ.`,
		Example: `  benchledger bisect v1.4.0 main --benchmark BenchmarkDecode -- go test -run '^$' -bench . ./...
  benchledger bisect HEAD~20 HEAD --benchmark Decode --instrument instructions`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); (dash < 0 && len(args) != 2) || (dash >= 0 && dash != 2) {
				return errors.New(`give two commits, and then "--" and a command`)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&b.Benchmark, "benchmark", "", "follow the benchmark that fits `PATTERN` (default: whichever changed most)")
	cmd.Flags().StringVar(&build, "build", "", "run this line of `SHELL` first in each worktree (default: the one under [measure])")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "pass over a commit if one attempt takes longer than `DURATION`")
	rounds.register(cmd, "each step")
	harness.registerRun(cmd, append(runners.Formats(), runners.NoFormat))
	harness.registerInstrument(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) (err error) {
		if harness.options.Run != "" {
			return errors.New("--run names one run, and each step is one; leave it out")
		}
		b.Good, b.Bad, b.Experiment = args[0], args[1], rounds.experiment(a, harness.counts())
		b.Job, err = a.job(ctx, args[2:], build)
		if err == nil {
			b.Options.Policy, err = a.policy(ctx)
		}
		if err == nil {
			b.Reading, err = harness.resolve(ctx, a)
		}
		if err == nil {
			err = a.requireNewRun(ctx, b.Reading.Project, "")
		}
		if err != nil {
			return err
		}
		b.Job.Timeout = timeout
		return a.bisect(ctx, &b)
	})
}

func (a *app) bisect(ctx context.Context, b *workflow.Bisection) error {
	b.Record = func(ctx context.Context, p *runners.Paired, o comparator.Options) (*comparator.RunReport, error) {
		return call(ctx, a, true, func(ctx context.Context, l ledger.API) (*comparator.RunReport, error) {
			return workflow.RecordEvidence(ctx, l, p, o)
		})
	}
	b.Stepped = func(s *workflow.Step) { a.say("step", "%s", report.Step(s)) }
	var found *workflow.Bisected
	err := a.interruptible(ctx, func(ctx context.Context) (err error) {
		found, err = b.Run(ctx)
		return err
	})
	if err != nil {
		return a.explainFailure(err)
	}
	return cmp.Or(a.print(report.Bisected(found)), exitIf(found.Effect == nil, exitUndecided))
}
