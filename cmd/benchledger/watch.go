package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
)

func (a *app) watchCommand() *cobra.Command {
	var o ledger.WatchOptions
	var from string
	var types []string
	cmd := &cobra.Command{
		Use:   "watch [PATTERN]",
		Short: "Print verdict events as they happen",
		Long: `Print verdict events, in order and each once: as JSON Lines or, on a terminal, as
a line of text each. Every event has a cursor, after which --from resumes.
PATTERN is a glob over whole benchmark names, and picks comparisons only.

All projects are included unless one is named. The store is not held while waiting.`,
		Example: `  benchledger watch
  benchledger watch --from start --no-follow --type comparison.opened
  benchledger watch --from 1204-1 --type standings --spec sort | ./announce`,
		Args: between(0, 1),
	}
	f := cmd.Flags()
	f.StringVar(&from, "from", "", "begin at the `start|CURSOR` (default: the present, or with --no-follow the start)")
	f.BoolVar(&o.NoFollow, "no-follow", false, "end at the present")
	f.StringSliceVar(&types, "type", nil, "only this `TYPE`, or those that start with this word; repeatable")
	f.StringVar(&o.Run, "run", "", "only this `RUN`")
	f.StringVar(&o.Spec, "spec", "", "only this `SPEC`")
	f.StringVar(&o.Implementation, "implementation", "", "only the implementation with this `NAME`")
	f.StringVar(&o.Machine, "machine", "", "only the machine with this `NAME`")
	f.StringVar(&o.Suite, "suite", "", "only comparisons in the suite with this `NAME`")
	completeFlag(cmd, "type", fixedChoices(feed.Types()...))
	return a.command(cmd, func(ctx context.Context, args []string) (err error) {
		o.Pattern, o.Types = argument(args, 0, ""), eventTypes(types)
		if from == "" && o.NoFollow {
			from = "start"
		}
		if err := o.Check(); err != nil {
			return fmt.Errorf("--type: %w", err)
		}
		if from != "" {
			o.From, err = feed.ParseCursor(from)
			if err != nil {
				return fmt.Errorf("--from: %w", err)
			}
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		err = a.watch(ctx, o)
		if ctx.Err() != nil && !o.NoFollow { // which is how following ends
			return nil
		}
		return err
	})
}

func eventTypes(names []string) (types []feed.Type) {
	for _, name := range names {
		types = append(types, feed.Type(name))
	}
	return types
}

func (a *app) watch(ctx context.Context, o ledger.WatchOptions) error {
	write, err := a.printer(a.stdout).VerdictEvents()
	if err != nil {
		return err
	}
	p, err := a.locate(ctx)
	if err != nil {
		return err
	}
	if p.projectChosen {
		o.Project = p.project
	}
	if o.Run != "" {
		o.Run, err = a.runToWatch(ctx, o.Run)
		if err != nil {
			return err
		}
	}
	if p.server != "" {
		return a.watchServer(ctx, o, write)
	}
	return withStoreAdvice(ledger.WatchStore(ctx, p.store, a.storeOptions(false), o, write))
}

// runToWatch resolves RUN. One that the ledger lacks is taken for the whole key of a run to come.
func (a *app) runToWatch(ctx context.Context, ref string) (string, error) {
	run, err := ask(ctx, a, func(ctx context.Context, s *session) (*ledger.RunDetail, error) { return s.findRun(ctx, ref) })
	if errors.Is(err, ledger.ErrNotFound) && ref != events.LastRun {
		a.say("note", "there is no run %s yet", ref)
		return ref, nil
	} else if err != nil {
		return "", err
	}
	return run.Key, nil
}

// watchServer, once it has begun to follow, waits for a server for however long that is away.
func (a *app) watchServer(ctx context.Context, o ledger.WatchOptions, write func(*feed.Event) error) error {
	var begun bool
	var unwritten error
	o.Reached = func(cursor feed.Cursor) error {
		o.From, begun = &cursor, true
		return nil
	}
	for {
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
			return l.Watch(ctx, o, func(e *feed.Event) error {
				o.From, unwritten = &e.Cursor, write(e)
				return unwritten
			})
		})
		refusal, refused := errors.AsType[*ledger.Problem](err)
		if !begun || o.NoFollow || unwritten != nil || ctx.Err() != nil || (refused && refusal.Status < http.StatusTooManyRequests) {
			return err
		}
		a.say("warning", "%v; still trying, from cursor %s", err, o.From)
		select {
		case <-time.After(5 * time.Second):
		case <-ctx.Done():
		}
	}
}
