package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/verdicts"
	"github.com/benchledger/benchledger/runners/bundle"
)

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run BUNDLE SOLUTION",
		Short: "Measure a solution, and judge it with a testing bundle",
		Long: `Build a solution, try it on each point of the bundle's plan that it claims, judge
every case, and record the run as it goes. BUNDLE and SOLUTION are folders, such as
"benchledger init" writes. A run that is interrupted changes no standings.

The solution runs with your rights. Time and memory are limited, but this is no
sandbox: for code that you do not trust, give one with --wrap. Of your environment it
gets only what builds need, such as PATH and HOME, and what --pass-env names.

Exit status: 0 if the run passed; 1 if it failed, or a --case-id was not executed;
3 if it has no verdict, as with too few seeds or a failed build.`,
		Example: `  benchledger run bundle my-solution
  benchledger run bundle my-solution --point N1024-L2 --machine lab-1
  benchledger run bundle my-solution --category offline --data-count 4,8 --min-test-time 2s
  benchledger run bundle my-solution --list-cases --out cases.json
  benchledger run bundle my-solution --case-id 'poly_mult@1.0.0::N1024-L2::3'`,
		Args: flags.check, ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	flags.register(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		plan, err := a.planRun(args, flags.selection)
		switch {
		case err != nil:
			return err
		case flags.list:
			return a.listCases(plan, flags.out)
		case plan.Cases() == 0 && plan.NotExecuted != nil:
			return a.rejectCaseIDs(plan)
		}
		key, err := a.runPlan(ctx, plan, flags.options)
		if err != nil {
			return err
		}
		return a.reportRun(ctx, plan, key, len(flags.selection.CaseIDs) > 0)
	})
}

func (a *app) planRun(args []string, selection bundle.Selection) (*bundle.Plan, error) {
	b, err := bundle.Open(args[0])
	if err != nil {
		return nil, err
	}
	var solution *bundle.Solution
	if len(args) > 1 {
		solution, err = bundle.OpenSolution(args[1])
		if err != nil {
			return nil, err
		}
	}
	plan, err := b.Plan(solution, selection)
	if err != nil {
		return nil, err
	}
	a.warn(plan.Warnings)
	if plan.Unclaimed != nil {
		a.say("note", "NOT CLAIMED, and so left out: %s", strings.Join(plan.Unclaimed, ", "))
	}
	return plan, nil
}

func (a *app) listCases(plan *bundle.Plan, file string) error {
	list, err := plan.CaseList()
	if err == nil && file != "" && file != "-" {
		err = os.WriteFile(file, list, 0o666)
	}
	if err == nil {
		_, err = a.printer(a.stdout).Raw().Write(list)
	}
	return err
}

// runPlan holds the store only while it appends.
func (a *app) runPlan(ctx context.Context, plan *bundle.Plan, options bundle.Options) (key string, _ error) {
	place, err := a.locate(ctx)
	if err != nil {
		return "", err
	}
	options.Project, options.Exclude = place.project, []string{place.store}
	options.Append = func(ctx context.Context, batch *events.Batch) error {
		_, err := a.store(ctx, batch)
		return err
	}
	options.Progress = func(done, total int) { a.progress.update("cases", int64(done), int64(total), false) }
	options.Warn = func(message string) { a.say("warning", "%s", message) }
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := plan.Run(ctx, options)
	a.progress.clear()
	if result.Build != nil {
		a.showCommandError(result.Build, result.Build)
	}
	if err == nil {
		return result.Run, nil
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if result.Run != "" {
		err = fmt.Errorf("run %s stays unfinished: %w", result.Run, err)
	}
	if command, ok := errors.AsType[*bundle.CommandError](err); ok {
		a.showCommandError(err, command)
		return "", exitStatus(exitError)
	}
	return "", err
}

func (a *app) showCommandError(err error, command *bundle.CommandError) {
	a.say("error", "%v", err)
	a.quote(command.Output)
}

func (a *app) reportRun(ctx context.Context, plan *bundle.Plan, key string, byCase bool) error {
	run, err := ask(ctx, a, func(ctx context.Context, s *session) (*ledger.RunDetail, error) { return s.Run(ctx, s.Scope, key) })
	if err != nil {
		return err
	}
	shown := report.Run{RunDetail: run, Unknown: plan.Unknown, NotExecuted: plan.NotExecuted}
	switch err := a.print(shown.Finished()); {
	case err != nil:
		return err
	case plan.NotExecuted != nil:
		return a.rejectCaseIDs(plan)
	case byCase && slices.ContainsFunc(run.Points, func(p verdicts.Point) bool { return p.Passed < p.Seeds }):
		return exitStatus(exitRejected)
	case byCase && len(run.Points) > 0: // the bar is for a whole sample, so the cases speak for themselves
		return nil
	case run.Verdict == events.Failed:
		return exitStatus(exitRejected)
	case run.Verdict == events.Undefined:
		return exitStatus(exitUndecided)
	}
	return nil
}

func (a *app) rejectCaseIDs(plan *bundle.Plan) error {
	for _, id := range plan.NotExecuted {
		if slices.Contains(plan.Unknown, id) {
			a.say("error", "unknown case id %q; --list-cases prints those of the plan", id)
		} else {
			a.say("error", "the case %q was requested but not executed", id)
		}
	}
	return exitStatus(exitRejected)
}

// runFlags say which cases to run, and how.
type runFlags struct {
	selection      bundle.Selection
	options        bundle.Options
	list           bool
	out            string
	seeds, minTime string
}

func (f *runFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Machine, "machine", "", "this machine's `NAME` (default: its CPU, cores and GPU)")
	flags.StringVar(&o.Implementation, "implementation", "", "the `NAME` in the standings (default: that of the solution's folder)")
	flags.StringVar(&o.Run, "run", "", "the run's `KEY` (default: a random one)")
	flags.StringVar(&o.Wrap, "wrap", "", "put this `CMD` in front of the solution and its build; $SOLUTION_ROOT holds all that they need")
	flags.StringVar(&o.Image, "image", "", "record this `NAME` as the run's sandbox or image (default: the --wrap command)")
	flags.StringSliceVar(&o.PassEnv, "pass-env", nil, "also give the solution and the bundle's commands the variable `NAME`; repeatable (adds to $BENCHLEDGER_PASS_ENV)")
	flags.StringSliceVar(&f.selection.Points, "point", nil, "run the point `NAME`, such as N1024-L2, in place of the bundle's; repeatable")
	flags.StringVar(&f.seeds, "seeds", "", "run this `LIST` of seeds, such as 1-5,9, in place of the bundle's; only those can win a rank")
	flags.BoolVar(&f.list, "list-cases", false, "print the plan as a FlagGems case list, and run nothing; SOLUTION may be left out")
	flags.StringVar(&f.out, "out", "", "with --list-cases, also write the list over `FILE`")
	flags.StringArrayVar(&f.selection.CaseIDs, "case-id", nil, "replay only the case with this `ID`; repeatable")
	flags.StringVar((*string)(&o.Category), "category", "", "have benchledger keep the time, as `latency|offline` (default: the solution does)")
	flags.StringVar(&f.minTime, "min-test-time", "", "repeat a case's operation for this `DURATION`, such as 2s; a bare number is milliseconds; each has its own boards")
	flags.IntSliceVar(&o.Timing.DataCount, "data-count", nil, "offline: the `COUNTS` of samples, one for all arguments or one for each; 0 leaves it to the bundle")
	completeFlag(cmd, "category", fixedChoices(events.Latency, events.Offline))
}

// check finds the errors of usage, and reads the flags that are not plain.
func (f *runFlags) check(cmd *cobra.Command, args []string) (err error) {
	given, category, ids := cmd.Flags().Changed, f.options.Category, f.selection.CaseIDs
	switch {
	case f.list && given("case-id"):
		return errors.New("--list-cases and --case-id cannot be used together: list first, and then replay")
	case given("out") && !f.list:
		return errors.New("--out is the file for --list-cases")
	case given("category") && category != events.Latency && category != events.Offline:
		return fmt.Errorf("--category: %q is not latency or offline", category)
	case given("min-test-time") && category == "":
		return errors.New("--min-test-time needs --category latency or offline")
	case given("data-count") && category != events.Offline:
		return errors.New("--data-count needs --category offline")
	}
	f.options.PassEnv = append(f.options.PassEnv, strings.Fields(strings.ReplaceAll(os.Getenv("BENCHLEDGER_PASS_ENV"), ",", " "))...)
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return fmt.Errorf("--case-id: %q is given twice", id)
		}
	}
	if given("seeds") {
		f.selection.Seeds, err = bundle.ParseSeeds(f.seeds)
		if err != nil {
			return fmt.Errorf("--seeds: %w", err)
		}
	}
	if given("min-test-time") {
		if _, err := strconv.ParseFloat(f.minTime, 64); err == nil {
			f.minTime += "ms"
		}
		d, err := time.ParseDuration(f.minTime)
		if err != nil {
			return fmt.Errorf("--min-test-time: %q is not a time such as 500ms or 2s", f.minTime)
		}
		f.options.Timing.MinTime = &d
	}
	if f.list {
		return between(1, 2)(cmd, args)
	}
	return between(2, 2)(cmd, args)
}
