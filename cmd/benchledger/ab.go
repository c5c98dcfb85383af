package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// abFlags say what to measure.
type abFlags struct {
	harness    harnessFlags
	rounds     roundFlags
	experiment runners.Experiment
	revisions  bool
	env        [2][]string
}

func (a *app) abCommand() *cobra.Command {
	var flags abFlags
	var gate policyFlags
	cmd := &cobra.Command{
		Use:   "ab 'CMD A' 'CMD B' | ab --revisions A [B] -- CMD... | ab --env-a K=V --env-b K=V -- CMD...",
		Short: "Run two sides in rounds, record them and compare",
		Long: `Run a baseline (A) and a contender (B) in rounds, record all attempts as one run,
compare them round by round, and decide by the policy in benchledger.toml, as
"check" does. The decision is logged. The sides are one of:

  two commands      each a line of shell, in quotes
  two revisions     each in a temporary worktree, which leaves your checkout alone;
                    B is by default ".", the working tree with its uncommitted changes
  two environments  the variables of --env-a and of --env-b; one of them is enough

If the command prints a harness's results, those are compared; otherwise its own
wall time is. Each benchmark is measured until it is decided or the budget is spent;
--rounds alone asks for exactly that many. A time-out or Ctrl-C keeps what was measured.

Commands are recorded, without the logins and queries of their URLs. A variable's
value is recorded if it is a runtime setting such as GOGC, a short number, or all
that tells the sides apart. --label-a and --label-b are recorded in place of both.

Exit status: 0 pass, 1 reject, 3 undecided. By default it rejects if B regressed or
broke a limit, and is undecided if a side failed or B lacks a benchmark that A has.`,
		Example: `  benchledger ab 'sleep 0.1' 'sleep 0.2'
  benchledger ab --revisions HEAD~1 HEAD -- go test -run '^$' -bench .
  benchledger ab --revisions HEAD~1 --build 'go test -c -o bench' -- ./bench -test.run '^$' -test.bench .
  benchledger ab --env-a GOGC=100 --env-b GOGC=400 --rounds 20 -- go test -run '^$' -bench .`,
		Args: func(cmd *cobra.Command, args []string) error { return flags.chooseSides(args, cmd.ArgsLenAtDash()) },
	}
	flags.register(cmd)
	gate.register(cmd, methods.RunMethods())
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		options, err := gate.resolve(ctx, a)
		if err == nil {
			err = flags.chooseRounds(ctx, a, cmd.Flags().Changed("rounds"), &options)
		}
		if err == nil && flags.revisions {
			err = gate.readBase(ctx, a, &options, &policy.Policy{}, flags.experiment.Sides[0].Revision)
		}
		if err != nil {
			return err
		}
		paired, err := a.alternate(ctx, &flags)
		if err != nil {
			return err
		}
		return a.gatePaired(ctx, paired, options)
	})
}

func (a *app) gatePaired(ctx context.Context, paired *runners.Paired, options comparator.Options) error {
	checked, err := call(ctx, a, true, func(ctx context.Context, l ledger.API) (workflow.Checked, error) {
		return workflow.GatePaired(ctx, l, paired, options)
	})
	a.warn(checked.Receipt.Warnings)
	if err != nil && checked.Receipt.Results > 0 {
		return fmt.Errorf("%w; the run is recorded, so '%s' can still judge it", err, a.hints().Line("check", paired.Runs[0].Key))
	} else if err != nil {
		return err
	}
	return cmp.Or(a.print(report.GatedSides(checked.Result, paired.Causes)), decisionExits[checked.Decision])
}

func (f *abFlags) register(cmd *cobra.Command) {
	flags, e := cmd.Flags(), &f.experiment
	flags.BoolVar(&f.revisions, "revisions", false, `the arguments before "--" are git revisions`)
	flags.StringArrayVar(&f.env[0], "env-a", nil, "set `KEY=VALUE` for side A; repeatable")
	flags.StringArrayVar(&f.env[1], "env-b", nil, "set `KEY=VALUE` for side B; repeatable")
	flags.StringVar(&e.Sides[0].Label, "label-a", "", "record side A as `NAME`, and none of its command, build or values")
	flags.StringVar(&e.Sides[1].Label, "label-b", "", "record side B as `NAME`; give both labels or neither")
	flags.IntVar(&e.Rounds, "rounds", 0, "run each side `N` times, or with --budget at most so often")
	f.rounds.register(cmd, "both sides")
	f.harness.registerInstrument(cmd)
	flags.DurationVar(&e.Timeout, "timeout", 0, "stop the run if one attempt takes longer than `DURATION`, such as 90s")
	flags.StringVar(&e.Build, "build", "", "run this line of `SHELL` once for each side first, untimed; $BENCHLEDGER_SIDE is A or B")
	f.harness.registerRun(cmd, append(runners.Formats(), runners.NoFormat))
}

// chooseRounds settles when measuring stops, and so by which method it is judged. It checks the options before anything is measured.
func (f *abFlags) chooseRounds(ctx context.Context, a *app, roundsGiven bool, o *comparator.Options) (err error) {
	const fixedRounds = 10
	e, asked := &f.experiment, f.rounds.experiment(a, f.harness.counts())
	e.Budget, e.Schedule, e.Count, e.Status, e.Progress, e.Explain = asked.Budget, asked.Schedule, asked.Count, asked.Status, asked.Progress, true
	if o.Method == "" && (!roundsGiven || e.Budget != 0) {
		o.Method = methods.SequentialName
	}
	if _, err := o.RunSettings(); err != nil {
		return err
	}
	e.Referee, err = workflow.NewReferee(*o)
	switch {
	case roundsGiven && e.Rounds < 1:
		return errors.New("--rounds must be at least 1, and --timeout not negative")
	case e.Referee == nil && e.Budget != 0:
		return fmt.Errorf("--budget stops once the verdict is clear, and only the method %s stays sound then", methods.SequentialName)
	case e.Referee == nil:
		e.Rounds = cmp.Or(e.Rounds, fixedRounds)
	}
	if e.Schedule == "" && o.Policy.HasLimits() { // a limit needs true times
		e.Schedule = runners.Alternating
	}
	if err != nil || !f.revisions {
		return err
	}
	job, err := a.job(ctx, e.Sides[0].Argv, e.Build)
	e.Build = job.Build
	return err
}

// chooseSides reads the arguments, of which those from dash on follow "--".
func (f *abFlags) chooseSides(args []string, dash int) (err error) {
	sides := &f.experiment.Sides
	for i, flag := range []string{"--env-a", "--env-b"} {
		sides[i].Env, err = parsePairs(flag, f.env[i])
		if err != nil {
			return err
		}
	}
	variables := len(f.env[0])+len(f.env[1]) > 0
	switch {
	case f.revisions && variables:
		return errors.New("compare revisions or environments, not both")
	case !f.revisions && !variables:
		if len(args) != 2 || dash >= 0 {
			return errors.New(`give two commands, each in quotes; or --revisions, --env-a or --env-b with "--" and one command`)
		}
		sides[0].Line, sides[1].Line = args[0], args[1]
		return nil
	case dash < 0 || dash == len(args):
		return errors.New(`give "--" and then the command that both sides run`)
	case variables && dash > 0:
		return fmt.Errorf(`unexpected argument %q before "--"`, args[0])
	case f.revisions:
		if dash == 0 || dash > 2 {
			return errors.New(`give one or two revisions before "--"`)
		}
		sides[0].Revision, sides[1].Revision = args[0], argument(args[:dash], 1, runners.WorkingTree)
	}
	sides[0].Argv, sides[1].Argv = args[dash:], args[dash:]
	return nil
}

// alternate measures, with the store closed, and reports what went wrong.
func (a *app) alternate(ctx context.Context, flags *abFlags) (*runners.Paired, error) {
	options, err := flags.harness.resolve(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := a.requireNewRun(ctx, options.Project, options.Run); err != nil {
		return nil, err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	paired, err := runners.Alternate(ctx, flags.experiment, options)
	a.progress.clear()
	if err != nil {
		return nil, a.explainFailure(err)
	}
	if n := len(paired.Failures); n > 0 {
		a.showFailure(paired.Failures[0])
		if n > 1 {
			a.say("error", "and %d more, the last being %v", n-1, paired.Failures[n-1])
		}
	}
	if paired.Timed && options.Format == "" {
		a.say("note", "the output has no benchmark results, so the command itself was timed")
	}
	return paired, nil
}

// requireNewRun refuses a used key, or a ledger that cannot be reached, now: afterwards the
// measurements would be lost. An empty key is always new.
func (a *app) requireNewRun(ctx context.Context, project, key string) error {
	err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
		if key == "" {
			return nil
		}
		if run, err := l.Run(ctx, ledger.Scope{Project: project}, key); err == nil && run.Key == key {
			return fmt.Errorf("--run: the ledger already has a run %s; give this one a new key", key)
		}
		return nil
	})
	if errors.Is(err, ledger.ErrNoLedger) {
		return nil
	}
	return err
}
