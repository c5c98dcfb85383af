package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/runners/git"
)

// app is what every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	storeFlag, projectFlag, asOfFlag string
	serverFlag, serverCAFlag         string
	format                           report.Format
	// asOf is asOfFlag, parsed.
	asOf ledger.AsOf
	// started says that the command line was understood, so errors are not about usage.
	started  bool
	place    *place
	checkout *git.Repository
	progress progress
}

func (a *app) globalFlags(root *cobra.Command) {
	a.format = report.Text
	flags := root.PersistentFlags()
	flags.StringVar(&a.storeFlag, "store", "", "the ledger's `DIR` (default: $BENCHLEDGER_STORE, else .git/benchledger in a checkout and .benchledger elsewhere)")
	flags.StringVar(&a.serverFlag, "server", "", "work on the ledger at `URL`, with the token in $BENCHLEDGER_TOKEN (default: $BENCHLEDGER_SERVER)")
	flags.StringVar(&a.serverCAFlag, "server-ca", "", "trust the server if the authority in this PEM `FILE` vouches for it (default: $BENCHLEDGER_SERVER_CA)")
	flags.StringVar(&a.projectFlag, "project", "", "the project's `NAME` (default: from benchledger.toml, else the repository's name)")
	flags.VarP((*formatValue)(&a.format), "output", "o", "text, json, markdown or csv")
	completeFlag(root, "output", fixedChoices(formats...))
	completeFlag(root, "store", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
}

// command finishes a command's definition with what it does.
func (a *app) command(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd, args); err != nil {
			return err
		}
		a.started, a.progress.out = true, a.stderr
		defer a.progress.clear()
		if err := checkEnvironment(); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
	if cmd.Args == nil {
		cmd.Args, cmd.ValidArgsFunction = between(0, 0), cobra.NoFileCompletions
	}
	return cmd
}

// query is [app.command] for a command that can look at the past.
func (a *app) query(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.Flags().StringVar(&a.asOfFlag, "as-of", "", "answer as the ledger stood at a `POSITION|TIME`")
	return a.command(cmd, func(ctx context.Context, args []string) (err error) {
		a.asOf, err = ledger.ParseAsOf(a.asOfFlag)
		if err != nil {
			return fmt.Errorf("--as-of: %w", err)
		}
		return run(ctx, args)
	})
}

// say writes a line to standard error.
func (a *app) say(kind, format string, args ...any) {
	a.progress.clear()
	fmt.Fprintf(a.stderr, "%s: %s\n", kind, render.Safe(fmt.Sprintf(format, args...)))
}

// withLedger holds the store, or a connection to its server, for the length of use. Commands read
// their input before it and write their output after it, so that nobody waits on our pipes.
func (a *app) withLedger(ctx context.Context, create bool, use func(context.Context, ledger.API) error) error {
	p, err := a.locate(ctx)
	if err != nil {
		return err
	}
	err = a.interruptible(ctx, func(ctx context.Context) error {
		l, err := a.connect(ctx, p, create)
		if err != nil {
			return withStoreAdvice(err)
		}
		err = use(ctx, l)
		return cmp.Or(err, l.Close())
	})
	if errors.Is(err, ledger.ErrForbidden) && !p.projectChosen && strings.Contains(err.Error(), "the token is for project") {
		err = fmt.Errorf("%w; name it with --project, or in %s", err, configName)
	}
	if errors.Is(err, ledger.ErrUnauthorized) {
		return fmt.Errorf("%w; BENCHLEDGER_TOKEN must hold one that 'benchledger token create' made", err)
	}
	return err
}

// call is [app.withLedger] for work that has a result.
func call[T any](ctx context.Context, a *app, create bool, work func(context.Context, ledger.API) (T, error)) (result T, err error) {
	err = a.withLedger(ctx, create, func(ctx context.Context, l ledger.API) error {
		result, err = work(ctx, l)
		return err
	})
	return result, err
}

var errInterrupted = errors.New("interrupted")

// interruptible lets work close what it has opened when the user stops it.
func (a *app) interruptible(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := work(ctx)
	a.progress.clear()
	if err != nil && ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		return errInterrupted
	}
	return err
}

// session is an open ledger and what the user asked to look at.
type session struct {
	ledger.API
	ledger.Scope
	// others are the ledger's other projects, if the user named none.
	others []string
	hints  report.Hints
}

// ask opens the ledger for a query.
func ask[T any](ctx context.Context, a *app, question func(context.Context, *session) (T, error)) (answer T, err error) {
	err = a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
		s := &session{API: l, Scope: ledger.Scope{Project: a.place.project, AsOf: a.asOf}, hints: a.hints()}
		if err := a.chooseProject(ctx, s); err != nil {
			return err
		}
		answer, err = question(ctx, s)
		if err == nil && l.Damage() != nil {
			a.say("warning", "%v. This answer comes from projections folded before that. %s", l.Damage(), damageAdvice)
		}
		return err
	})
	return answer, err
}

// answer prints what a query returns, once the ledger is closed.
func (a *app) answer(ctx context.Context, question func(context.Context, *session) (report.Answer, error)) error {
	answer, err := ask(ctx, a, question)
	if err != nil {
		return err
	}
	return a.print(answer)
}

// question defines a query that is one question to the ledger.
func (a *app) question(cmd *cobra.Command, question func(ctx context.Context, s *session, args []string) (report.Answer, error)) *cobra.Command {
	return a.query(cmd, func(ctx context.Context, args []string) error {
		return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) { return question(ctx, s, args) })
	})
}

// askRun is [ask] for a query about the run that ref names.
func askRun[T any](ctx context.Context, a *app, ref string, question func(context.Context, *session, *ledger.RunDetail) (T, error)) (T, error) {
	return ask(ctx, a, func(ctx context.Context, s *session) (answer T, err error) {
		run, err := s.findRun(ctx, ref)
		if err != nil {
			return answer, err
		}
		return question(ctx, s, run)
	})
}

// chooseProject falls back on a ledger's only project, since events may name their own.
func (a *app) chooseProject(ctx context.Context, s *session) error {
	projects, err := s.Projects(ctx, s.AsOf)
	switch {
	case err != nil:
		return err
	case len(projects) == 0 || slices.Contains(projects, s.Project):
	case len(projects) == 1 && !a.place.projectChosen:
		s.Project = projects[0]
	default:
		a.say("note", "project %s has no events; choose with --project among: %s", s.Project, strings.Join(projects, ", "))
	}
	if !a.place.projectChosen {
		s.others = slices.DeleteFunc(projects, func(p string) bool { return p == s.Project })
	}
	return nil
}

// anyProject is a session that finds runs as [session.findRun] does.
type anyProject struct{ *session }

func (s anyProject) Run(ctx context.Context, _ ledger.Scope, ref string) (*ledger.RunDetail, error) {
	return s.findRun(ctx, ref)
}

// findRun resolves RUN.
func (s *session) findRun(ctx context.Context, ref string) (*ledger.RunDetail, error) {
	if ref == events.LastRun {
		return s.Run(ctx, s.Scope, ref)
	}
	run, err := findInProjects(s, "run", ref, func(in ledger.Scope) (*ledger.RunDetail, error) { return s.Run(ctx, in, ref) })
	if errors.Is(err, ledger.ErrNotFound) {
		err = fmt.Errorf("%w; 'benchledger runs' lists them", err)
	}
	return run, err
}

// findInProjects looks in the other projects for what the default one lacks, and moves the session to the one that has it.
func findInProjects[T any](s *session, kind, name string, find func(ledger.Scope) (*T, error)) (*T, error) {
	found, err := find(s.Scope)
	if !errors.Is(err, ledger.ErrNotFound) {
		return found, err
	}
	var projects []string
	for _, project := range s.others {
		if there, err := find(ledger.Scope{Project: project, AsOf: s.AsOf}); err == nil {
			found, projects = there, append(projects, project)
		}
	}
	switch len(projects) {
	case 0:
		return nil, err
	case 1:
		s.Project = projects[0]
		return found, nil
	}
	return nil, fmt.Errorf("%s %q is in the projects %s; choose one with --project", kind, name, strings.Join(projects, ", "))
}
