package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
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
		if o.Pattern, o.Types = argument(args, 0, ""), eventTypes(types); from == "" && o.NoFollow {
			from = "start"
		}
		if err := o.Check(); err != nil {
			return fmt.Errorf("--type: %w", err)
		}
		if from != "" {
			if o.From, err = feed.ParseCursor(from); err != nil {
				return fmt.Errorf("--from: %w", err)
			}
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		if err = a.watch(ctx, o); ctx.Err() != nil && !o.NoFollow { // which is how following ends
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
	write, err := a.eventWriter()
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
		if o.Run, err = a.runToWatch(ctx, o.Run); err != nil {
			return err
		}
	}
	if p.server != "" {
		return a.watchServer(ctx, o, write)
	}
	return adviseOnStore(ledger.WatchStore(ctx, p.store, a.storeOptions(false), o, write))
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

// eventWriter writes each event whole and at once, so that a reader that is cut off has a cursor that it can trust.
func (a *app) eventWriter() (func(*feed.Event) error, error) {
	switch {
	case a.format == formatMarkdown:
		return nil, errors.New("a stream has no Markdown form; choose -o json or -o csv")
	case a.format == formatCSV:
		c := a.newCSV(a.stdout, "id cursor type position time project run verdict summary")
		return func(e *feed.Event) error {
			c.Row(render.String(e.ID), render.String(e.Cursor.String()), render.String(e.Type), render.Int(e.Position), render.String(e.Time.String()),
				render.String(e.Project), render.String(e.Run), render.String(e.Verdict), render.String(eventSummary(e)))
			return c.Flush()
		}, c.Flush()
	case a.format == formatText && isTerminal(a.stdout):
		return func(e *feed.Event) error {
			_, err := fmt.Fprintln(a.stdout, render.Safe(fmt.Sprintf("%-9s %-20s %s  %s", e.Cursor, e.Type, events.Untoken(e.Project), eventSummary(e))))
			return err
		}, nil
	}
	out := a.jsonWriter(a.stdout)
	return func(e *feed.Event) error {
		line, err := json.Marshal(e, json.Deterministic(true))
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		return err
	}, nil
}

func eventSummary(e *feed.Event) string {
	switch c := e.Comparison; {
	case c != nil:
		what := fmt.Sprintf("%s %s %s", new(namer).name(c.Workload.Name, c.Workload.Parameters), events.Untoken(c.Quantity), render.Change(cmp.Or(c.OpenedEffect, c.Effect)))
		if c.Resolution != "" {
			return fmt.Sprintf("%s of run %s is %s at %s", what, c.OpenedBy, c.Resolution, shortRevision(c.Revision))
		}
		return fmt.Sprintf("%s in run %s at %s", what, e.Run, shortRevision(c.Revision))
	case e.Board != nil:
		const most = 3
		var ranks []string
		for _, r := range e.Board.Ranked[:min(most, len(e.Board.Ranked))] {
			ranks = append(ranks, fmt.Sprintf("%d %s", r.Rank, r.Implementation))
		}
		if ranks == nil {
			ranks = []string{"nobody is ranked"}
		}
		return fmt.Sprintf("%s at %s on %s: %s", e.Spec, e.Board.Point, e.Machine, strings.Join(ranks, ", "))
	case e.Point != nil:
		return fmt.Sprintf("%s at %s of %s: %s, in run %s", e.Implementation, e.Point.Name, e.Spec, e.Verdict, e.Run)
	}
	return fmt.Sprintf("%s of %s: %s, in run %s", e.Implementation, e.Spec, e.Verdict, e.Run)
}
