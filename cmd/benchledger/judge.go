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
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/runners/bundle"
)

func (a *app) judgeCommand() *cobra.Command {
	var j workflow.Judge
	var shared []string
	cmd := &cobra.Command{
		Use:   "judge NAME",
		Short: "Build, run and judge a contest's submissions",
		Long: `Take a contest's jobs for one of its machines, one at a time, until you stop it. Any
number of judges with the same hardware can serve a machine. If one is killed, another
takes its job up, and it counts once. Through a server, this takes a judge's token.

Entrants' code runs in a sandbox made by bubblewrap, without the network, the bundle or
your files. Where there is none, give one of your own with --wrap.

With --until-idle the exit status is 3 if the bundle failed on a submission.`,
		Example: `  benchledger judge spring --machine arena
  benchledger judge spring --machine a100 --share /opt/cuda --share /dev/nvidia0 --until-idle`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listContests),
	}
	flags := cmd.Flags()
	flags.StringVar(&j.Machine, "machine", "", "which of the contest's machines this is, by `NAME` (default: its only one)")
	flags.BoolVar(&j.UntilIdle, "until-idle", false, "exit once the machine's queue is empty, the finals included")
	flags.StringArrayVar(&shared, "share", nil, "let the sandbox read the toolchain or use the device at `PATH`; repeatable")
	flags.StringVar(&j.Run.Wrap, "wrap", "", "put this `CMD` in front of entrants' code, in place of the sandbox; $SOLUTION_ROOT holds all that it needs")
	flags.StringSliceVar(&j.Run.PassEnv, "pass-env", nil, "also give entrants' code and the bundle's commands the variable `NAME`; repeatable")
	cmd.MarkFlagsMutuallyExclusive("wrap", "share")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		c, err := ask(ctx, a, func(ctx context.Context, s *session) (*ledger.ContestDetail, error) {
			return s.findContest(ctx, args[0])
		})
		if err != nil {
			return err
		}
		if j.Machine == "" && len(c.Machines) > 1 {
			return fmt.Errorf("say with --machine which this is: %s", strings.Join(c.Machines, ", "))
		} else if j.Machine == "" {
			j.Machine = c.Machines[0]
		}
		if j.Run.Wrap == "" {
			j.Run.Sandbox, err = bundle.NewSandbox(ctx, shared, []string{a.place.store})
			if err != nil {
				return fmt.Errorf("%w; entrants' code runs only in that, or under --wrap", err)
			}
		}
		j.Project, j.Contest, j.Caller = c.Project, args[0], *a.caller()
		return a.judge(ctx, &j)
	})
}

// judge tells of each job on standard error, and of them all at the end.
func (a *app) judge(ctx context.Context, j *workflow.Judge) error {
	var done []events.JobReported
	var abandoned bool
	j.Reported = func(r *events.JobReported, cause error) {
		done, abandoned = append(done, *r), abandoned || cause != nil
		a.say("note", "%s", report.JobDone(r))
		if command, ok := errors.AsType[*bundle.CommandError](cause); ok {
			a.showCommandError(cause, command)
		} else if cause != nil {
			a.say("error", "%v", cause)
		}
	}
	err := a.interruptible(ctx, j.Work)
	if command, ok := errors.AsType[*bundle.CommandError](err); ok {
		a.showCommandError(err, command)
		return exitStatus(exitError)
	}
	if err != nil && (j.UntilIdle || !errors.Is(err, errInterrupted)) {
		return err
	}
	if err := a.print(report.JobsDone(done)); err != nil {
		return err
	}
	return exitIf(abandoned && j.UntilIdle, exitUndecided)
}
