package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/runners/bundle"
)

func (a *app) submitCommand() *cobra.Command {
	var entrant string
	var wait bool
	cmd := folderArgument(&cobra.Command{
		Use:   "submit DIR --contest NAME",
		Short: "Send a solution to a contest",
		Long: `Send the solution in DIR to a contest's judges, under the name of your token. Only you,
the judges and the operator can read it, until the operator publishes the contest.
It may have 10,000 files and 64 MiB, and 8 MiB when packed. Folders such as .git are left out.

With --wait the exit status is 0 if it passed on every machine, 1 if it failed or
was found to break the rules, and 3 if it has no verdict, as after a failed build.`,
		Example: `  benchledger submit solution --contest spring --wait`,
	})
	contest := a.contestFlag(cmd, "the contest's `NAME` (required)")
	cmd.Flags().StringVar(&entrant, "implementation", "", "the entrant's `NAME`, which only an admin may choose (default: your token's)")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the judges, and show their verdicts")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		if *contest == "" {
			return errNoContest
		}
		sent, project, err := a.submit(ctx, args[0], ledger.Entry{Contest: *contest, Entrant: entrant, Key: strings.ToLower(rand.Text())})
		if err != nil {
			return err
		}
		if !wait {
			return a.print(report.Submitted(sent, *contest, a.hints()))
		}
		a.say("note", "submission %d of %s is stored, and will be judged whether or not you wait", sent.Number, sent.Entrant)
		var judged *workflow.Judged
		err = a.interruptible(ctx, func(ctx context.Context) (err error) {
			judged, err = workflow.AwaitJudges(ctx, a.caller(), project, *contest, sent)
			return err
		})
		if err != nil {
			return fmt.Errorf("wait for the judges: %w", err)
		}
		return cmp.Or(a.print(report.JudgedSubmission(judged)), exitIf(judged.Verdict == events.Failed, exitRejected), exitIf(judged.Verdict == events.Undefined, exitUndecided))
	})
}

func (a *app) submit(ctx context.Context, dir string, e ledger.Entry) (sent contests.Submission, project string, _ error) {
	place, err := a.locate(ctx)
	if err != nil {
		return sent, "", err
	}
	solution, err := bundle.OpenSolution(dir)
	if err != nil {
		return sent, "", err
	}
	e.Archive, err = solution.Pack(place.store)
	if err != nil {
		return sent, "", err
	}
	sent, err = ask(ctx, a, func(ctx context.Context, s *session) (contests.Submission, error) {
		c, err := s.findContest(ctx, e.Contest)
		if err == nil {
			project, err = c.Project, solution.CheckSpec(c.Spec)
		}
		if err != nil {
			return sent, err
		}
		return s.Submit(ctx, project, e)
	})
	return sent, project, err
}

// caller reaches the ledger that [app.locate] found, for work that outlasts a connection.
func (a *app) caller() *workflow.Caller {
	return &workflow.Caller{
		Connect: func(ctx context.Context) (ledger.API, error) { return a.connect(ctx, a.place, false) },
		Warn:    func(message string) { a.say("warning", "%s", message) },
	}
}
