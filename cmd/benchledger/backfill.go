package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

type backfillFlags struct {
	harness harnessFlags
	steps   int
	build   string
	timeout time.Duration
}

func (a *app) backfillCommand() *cobra.Command {
	var flags backfillFlags
	cmd := &cobra.Command{
		Use:   "backfill RANGE [-- CMD...]",
		Short: "Measure past commits, to give a project its history",
		Long: `Measure the first-parent commits of RANGE, each in a temporary worktree, which
leaves your checkout alone. As in git, A..B is the commits after A up to B, so A is
not included; a single revision stands for itself and all its ancestors. Without a
command, it is that of [measure] in benchledger.toml.

The ends come first, then the middle and the quarters, and then the stretches where
a benchmark's level moves. Each commit is recorded as it is measured, and one that
has a run of the suite and machine is passed over, so the same command resumes.

The runs are history for later checks. They open no regression and cause no event.

Exit status: 1 if some commits could not be built or measured.`,
		Example: `  benchledger backfill v1.0..main --steps 20 -- go test -run '^$' -bench .
  benchledger backfill HEAD~50..HEAD --build make --timeout 10m -- ./bench`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); (dash < 0 && len(args) != 1) || (dash >= 0 && (dash != 1 || len(args) == 1)) {
				return errors.New(`give a range such as A..B, and then "--" and a command`)
			}
			if flags.steps < 1 && cmd.Flags().Changed("steps") {
				return errors.New("--steps must be at least 1")
			}
			if flags.timeout < 0 {
				return errors.New("--timeout must not be negative")
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.IntVar(&flags.steps, "steps", 0, "measure at most `N` commits (default: all)")
	f.StringVar(&flags.build, "build", "", "run this line of `SHELL` first at each commit")
	f.DurationVar(&flags.timeout, "timeout", 0, "pass over a commit at which the command takes longer than `DURATION`, such as 10m")
	flags.harness.registerSeries(cmd, runners.Formats())
	return a.command(cmd, func(ctx context.Context, args []string) error {
		b, err := a.planBackfill(ctx, args, &flags)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		done, err := b.Run(ctx)
		a.progress.clear()
		if err != nil && ctx.Err() != nil {
			err = errors.New("interrupted; the same command goes on from here")
		}
		if done == nil || (err != nil && len(done.Measured)+len(done.Failed) == 0) {
			return err
		}
		return cmp.Or(a.print(report.Backfill(done, a.hints())), err, exitIf(len(done.Failed) > 0, exitRejected))
	})
}

func (a *app) planBackfill(ctx context.Context, args []string, flags *backfillFlags) (b workflow.Backfill, err error) {
	b = workflow.Backfill{
		Range: args[0], Steps: flags.steps,
		Open: func(ctx context.Context, create bool, use func(context.Context, workflow.BackfillLedger) error) error {
			return a.withLedger(ctx, create, func(ctx context.Context, l ledger.API) error { return use(ctx, l) })
		},
		Progress: func(done, total int) { a.progress.show("measuring commits", done, total) },
	}
	b.Options, err = flags.harness.resolve(ctx, a)
	if err != nil {
		return b, err
	}
	b.Settings, err = a.settingsOfCommits(ctx)
	if err != nil {
		return b, err
	}
	b.Job, err = a.job(ctx, args[1:], flags.build)
	b.Job.Timeout = flags.timeout
	return b, err
}

// settingsOfCommits gives each commit its own policy, since an entry that accepts a change starts a new level at the
// first run that has it. Today's stands in if git does not track the file, or the commit's cannot be read.
func (a *app) settingsOfCommits(ctx context.Context) (func(context.Context, string) (comparator.Options, error), error) {
	today, err := a.policy(ctx)
	if err != nil {
		return nil, err
	}
	tracked, _, err := a.configAt(ctx, "HEAD")
	return func(ctx context.Context, commit string) (comparator.Options, error) {
		text, _, err := a.configAt(ctx, commit)
		if own, unreadable := parsePolicy(commit, text); unreadable == nil && tracked != "" {
			return comparator.Options{Policy: own}, err
		}
		return comparator.Options{Policy: today}, err
	}, err
}
