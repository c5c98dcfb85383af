package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
)

func (a *app) salvageCommand() *cobra.Command {
	var from ledger.Remains
	var cluster clusterFlags
	cmd := folderArgument(&cobra.Command{
		Use:   "salvage NEW",
		Short: "Save what is left of a damaged ledger into a new one",
		Long: `Make a new ledger in the folder NEW from all that can still be read, before and after
the damage, and list what was lost. The damaged log is left as it is. Try 'restore'
first: it mends a ledger in place, with the same head.

With --backup, a backup fills what gaps it can; if there is no store, it is salvaged alone.
The exit status is 1 if anything was lost or left out, and 3 if that cannot be told.`,
		Example: `  benchledger salvage saved
  benchledger salvage saved --backup /mnt/backups/ledger`,
	})
	cmd.Flags().StringVar(&from.Backup, "backup", "", "also take what the backup in `DIR` has")
	cluster.register(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		var done ledger.Salvaged
		err := a.withStore(ctx, &cluster, func(ctx context.Context, store string, o ledger.Options) (err error) {
			if o.Create = o.Cluster != nil; from.Backup == "" || o.Create || ledger.Exists(store) {
				from.Store = store
			}
			done, err = ledger.Salvage(ctx, from, args[0], o)
			return adviseOnStore(err)
		})
		if err != nil {
			return err
		}
		a.noteNoSecrets(args[0])
		err = a.print(output{done, func(p *render.Page) { describeSalvage(p, &done, args[0]) }, "first last fate cause", func(c *render.CSV) {
			for _, s := range done.Lost {
				c.Row(render.Int(s.First), render.Int(s.Last), render.String("lost"), render.String(""))
			}
			for _, s := range done.LeftOut {
				c.Row(render.Int(s.First), render.Int(s.Last), render.String("left-out"), render.String(s.Cause))
			}
		}})
		if err == nil && len(done.Lost)+len(done.LeftOut) > 0 {
			return exitStatus(exitRejected)
		}
		return cmp.Or(err, undecidedIf(done.EndUnknown))
	})
}

// positions words a span, such as "positions 12-16 (5 events)".
func positions(s ledger.Span) string {
	if s.Len() == 1 {
		return fmt.Sprint("position ", s)
	}
	return fmt.Sprintf("positions %s (%s)", s, render.Count(s.Len(), "event"))
}

// someLines prints the first few of a list.
func someLines[T any](p *render.Page, style render.Style, items []T, line func(T) string) {
	const shown = 20
	for _, item := range items[:min(len(items), shown)] {
		p.Line(style, "%s", line(item))
	}
	if len(items) > shown {
		p.Line(render.Plain, "And %d more, which -o json lists.", len(items)-shown)
	}
}

func describeSalvage(p *render.Page, done *ledger.Salvaged, into string) {
	switch intact := len(done.Lost)+len(done.LeftOut) == 0; {
	case intact && done.EndUnknown:
		p.Line(render.Plain, "Saved %s into %s.", render.Count(done.Events, "event"), into)
	case intact:
		p.Line(render.Good, "Nothing was lost: %s holds all %s.", into, render.Count(done.Events, "event"))
	default:
		p.Line(render.Plain, "Saved %s into %s. Those up to position %d are as they were; later ones have new positions.", render.Count(done.Events, "event"), into, done.Exact)
		someLines(p, render.Bad, done.Lost, func(s ledger.Span) string { return "Lost: " + positions(s) + "." })
		someLines(p, render.Bad, done.LeftOut, func(s ledger.LeftOut) string { return "Left out: " + positions(s.Span) + ": " + s.Cause + "." })
		someLines(p, render.Plain, done.Runs, func(r ledger.LostRun) string {
			if r.Saved == 0 {
				return fmt.Sprintf("Run %s of project %s is gone.", r.Run, r.Project)
			}
			return fmt.Sprintf("Run %s of project %s has %d of its %d events.", r.Run, r.Project, r.Saved, r.Events)
		})
		someLines(p, render.Plain, done.Corrections, func(c corrections.Correction) string {
			if c.Revoked != nil {
				return fmt.Sprintf("The %s at position %d counts again: its revocation is gone.", c.Type, c.Position)
			}
			return fmt.Sprintf("The %s at position %d, by %s, is gone: %s", c.Type, c.Position, c.Author, c.Reason)
		})
		if !done.Named {
			p.Line(render.Plain, "No projections cover all of the old log, so not all that was lost can be named.")
		}
		p.Line(render.Plain, "This list is kept in %s.", filepath.Join(into, "salvage.json"))
	}
	if done.EndUnknown {
		p.Line(render.Warn, endUnknown)
	}
	p.Fact("head", done.Head.String())
}
