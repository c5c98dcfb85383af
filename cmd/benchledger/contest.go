package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/runners/bundle"
)

func (a *app) contestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "contest",
		Short: "Open, look into, close and rejudge a contest",
		Long: `A contest ranks code that entrants send with "submit". Judges run it on the contest's
machines, and only their runs count. "standings --contest NAME" has the ranks.`,
		Example: `  benchledger contest open spring bundle --machine arena --deadline 720h
  benchledger contest submissions spring
  benchledger contest close spring`,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do: open, list, show, submissions, code, close, rejudge or publish")
		},
	}
	cmd.AddCommand(a.contestOpenCommand(), a.contestListCommand(), a.contestShowCommand(), a.contestSubmissionsCommand(),
		a.contestCodeCommand(), a.contestCloseCommand(), a.contestRejudgeCommand(), a.contestPublishCommand())
	return cmd
}

func (a *app) contestOpenCommand() *cobra.Command {
	var rules events.ContestOpened
	var deadline string
	cmd := &cobra.Command{
		Use:   "open NAME BUNDLE",
		Short: "Pin a contest's rules, and take submissions",
		Long: `Pin the bundle with its plan and bar, the category, the machines and the deadline. The
bundle is stored for the judges alone. The final seeds are drawn now, and the log gets
only their hash until the contest closes. Through a server, this takes an admin token.`,
		Example: `  benchledger contest open spring bundle --machine arena --deadline 2027-03-31T18:00:00Z
  benchledger contest open batch bundle --machine a100 --machine h100 --category offline`,
		Args: between(2, 2), ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&rules.Machines, "machine", nil, "judge every submission on the machine `NAME`; repeatable (required)")
	flags.StringVar(&deadline, "deadline", "", "close at a `TIME`, at the end of a date in UTC, or after a duration such as 72h (default: on \"contest close\")")
	flags.StringVar((*string)(&rules.Category), "category", string(events.Latency), "rank by `latency|offline`")
	flags.Uint64Var(&rules.PerHour, "per-hour", workflow.UsualPerHour, "let each entrant make `N` submissions in any hour")
	completeFlag(cmd, "category", fixedChoices(events.Latency, events.Offline))
	return a.command(cmd, func(ctx context.Context, args []string) (err error) {
		rules.Contest = args[0]
		rules.Deadline, err = parseDeadline(deadline)
		switch {
		case err != nil:
			return err
		case rules.Machines == nil:
			return errors.New("--machine is required: name each machine that a judge will run on")
		case rules.PerHour == 0:
			return errors.New("--per-hour must be at least 1")
		}
		packed, err := a.packBundle(ctx, args[1])
		if err != nil {
			return err
		}
		opened, err := call(ctx, a, true, func(ctx context.Context, l ledger.API) (*ledger.ContestDetail, error) {
			if _, err := workflow.OpenContest(ctx, l, a.place.project, rules, packed); err != nil {
				return nil, err
			}
			return l.Contest(ctx, ledger.Scope{Project: a.place.project}, rules.Contest)
		})
		if err != nil {
			return err
		}
		return a.print(report.Contest(opened, a.hints()))
	})
}

func parseDeadline(text string) (events.Time, error) {
	if text == "" {
		return events.Time{}, nil
	}
	if wait, err := time.ParseDuration(text); err == nil {
		return events.At(time.Now().Add(wait).Round(time.Second)), nil
	}
	if t, ok := ledger.ParseTime(text); ok {
		return events.At(t), nil
	}
	return events.Time{}, fmt.Errorf("--deadline: %.60q is not a time such as 2027-03-31T18:00:00Z, a date such as 2027-03-31, or a duration such as 72h", text)
}

func (a *app) packBundle(ctx context.Context, dir string) (*workflow.PackedBundle, error) {
	p, err := a.locate(ctx)
	if err != nil {
		return nil, err
	}
	return workflow.PackBundle(dir, p.store)
}

// findContest looks in the other projects for a contest that the default one lacks, since an entrant's folder names none.
func (s *session) findContest(ctx context.Context, name string) (*ledger.ContestDetail, error) {
	return findInProjects(s, "contest", name, func(in ledger.Scope) (*ledger.ContestDetail, error) { return s.Contest(ctx, in, name) })
}

func listContests(ctx context.Context, s *session, _ string) (names []string, err error) {
	all, err := s.Contests(ctx, s.Scope)
	for _, c := range all {
		names = append(names, c.Contest)
	}
	return names, err
}

func (a *app) contestListCommand() *cobra.Command {
	return a.question(&cobra.Command{Use: "list", Short: "List contests", Example: `  benchledger contest list`},
		func(ctx context.Context, s *session, _ []string) (report.Answer, error) {
			all, err := s.Contests(ctx, s.Scope)
			return report.Contests(all), err
		})
}

func (a *app) contestShowCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use: "show NAME", Short: "Show a contest's rules and state", Example: `  benchledger contest show spring`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listContests),
	}, func(ctx context.Context, s *session, args []string) (report.Answer, error) {
		c, err := s.findContest(ctx, args[0])
		if err != nil {
			return report.Answer{}, err
		}
		return report.Contest(c, s.hints), nil
	})
}

func (a *app) contestSubmissionsCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use: "submissions NAME [ENTRANT]", Short: "List submissions, and how the judging of each stands",
		Example: `  benchledger contest submissions spring ann`,
		Args:    between(1, 2), ValidArgsFunction: a.completeArgs(listContests),
	}, func(ctx context.Context, s *session, args []string) (report.Answer, error) {
		if _, err := s.findContest(ctx, args[0]); err != nil {
			return report.Answer{}, err
		}
		all, err := s.Submissions(ctx, s.Scope, args[0], ledger.SubmissionFilter{Entrant: argument(args, 1, "")})
		return report.Submissions(all), err
	})
}

func (a *app) contestCodeCommand() *cobra.Command {
	var number uint64
	cmd := &cobra.Command{
		Use:     "code NAME ENTRANT DIR",
		Short:   "Write an entrant's code into a new folder",
		Long:    "Until the contest is published, only the entrant, judges and admins may read the code.",
		Example: `  benchledger contest code spring ann ann-3 --submission 3`,
		Args:    between(3, 3), ValidArgsFunction: a.completeArgs(listContests),
	}
	cmd.Flags().Uint64Var(&number, "submission", 0, "the submission's `NUMBER` (default: the last)")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		var found []ledger.Submission
		archive, err := ask(ctx, a, func(ctx context.Context, s *session) (_ []byte, err error) {
			if _, err := s.findContest(ctx, args[0]); err != nil {
				return nil, err
			}
			found, err = s.Submissions(ctx, s.Scope, args[0], ledger.SubmissionFilter{Entrant: args[1], Number: number})
			if err != nil {
				return nil, err
			} else if len(found) == 0 {
				return nil, fmt.Errorf("%q has no such submission; '%s' lists them", args[1], s.hints.Line("contest", "submissions", args[0]))
			}
			return s.Private(ctx, s.Project, found[0].Archive)
		})
		if err == nil {
			err = bundle.Unpack(archive, args[2])
		}
		if err != nil {
			return err
		}
		return a.print(report.CodeWritten(&found[0], args[2]))
	})
}

// changeContest makes a change, and shows the contest as it then stands.
func (a *app) changeContest(ctx context.Context, name string, change func(context.Context, *session, *ledger.ContestDetail) (ledger.Receipt, error)) error {
	return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) {
		c, err := s.findContest(ctx, name)
		if err == nil {
			_, err = change(ctx, s, c)
		}
		if err == nil {
			c, err = s.Contest(ctx, s.Scope, name)
		}
		if err != nil {
			return report.Answer{}, err
		}
		return report.Contest(c, s.hints), nil
	})
}

func (a *app) contestCloseCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "close NAME",
		Short: "End submissions, and reveal the final seeds",
		Long: `End submissions for good, and reveal the final seeds. The judges then run each
entrant's last submission that builds on those. A deadline does the same.`,
		Example: `  benchledger contest close spring`,
		Args:    between(1, 1), ValidArgsFunction: a.completeArgs(listContests),
	}, func(ctx context.Context, args []string) error {
		return a.changeContest(ctx, args[0], func(ctx context.Context, s *session, _ *ledger.ContestDetail) (ledger.Receipt, error) {
			return s.CloseContest(ctx, s.Project, args[0])
		})
	})
}

func (a *app) contestRejudgeCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "rejudge NAME [BUNDLE]",
		Short: "Have every submission judged again",
		Long: `Start a new round, under a mended BUNDLE of the same spec or else the same one. The
runs of earlier rounds stay in the log, and no longer count.`,
		Example: `  benchledger contest rejudge spring bundle --reason "the oracle overflowed"`,
		Args:    between(1, 2), ValidArgsFunction: a.completeArgs(listContests),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that the log keeps")
	return a.command(cmd, func(ctx context.Context, args []string) (err error) {
		var packed *workflow.PackedBundle
		if len(args) > 1 {
			packed, err = a.packBundle(ctx, args[1])
		}
		if err != nil {
			return err
		}
		return a.changeContest(ctx, args[0], func(ctx context.Context, s *session, c *ledger.ContestDetail) (ledger.Receipt, error) {
			return workflow.Rejudge(ctx, s, &c.Contest, packed, strings.TrimSpace(reason))
		})
	})
}

func (a *app) contestPublishCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "publish NAME",
		Short:   "Let every reader see the code of a closed contest",
		Long:    "Let every reader see all submissions of a closed contest, for good. The bundle stays private.",
		Example: `  benchledger contest publish spring`,
		Args:    between(1, 1), ValidArgsFunction: a.completeArgs(listContests),
	}, func(ctx context.Context, args []string) error {
		return a.changeContest(ctx, args[0], func(ctx context.Context, s *session, c *ledger.ContestDetail) (ledger.Receipt, error) {
			return workflow.Publish(ctx, s, &c.Contest)
		})
	})
}

// contestFlag adds --contest to a command.
func (a *app) contestFlag(cmd *cobra.Command, usage string) *string {
	name := cmd.Flags().String("contest", "", usage)
	completeFlag(cmd, "contest", func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return a.completeArgs(listContests)(cmd, nil, prefix)
	})
	return name
}

var errNoContest = errors.New("--contest is required; 'benchledger contest list' lists them")
