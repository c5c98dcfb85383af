package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
)

func folderArgument(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = between(1, 1), cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return cmd
}

func (a *app) backupCommand() *cobra.Command {
	return a.command(folderArgument(&cobra.Command{
		Use:   "backup DIR",
		Short: "Copy what is new in the log to a backup",
		Long: `Add what the backup in DIR lacks, as checksummed segment files that never change.
Its older files are checked, and written again if they are damaged or missing.
It works while the ledger is served; 'serve --backup DIR' does it after every write.

A backup holds the log, and so every event. It holds no secrets: keep a copy of
the store's signing.key yourself, and make tokens anew after a restore.`,
		Example: `  benchledger backup /mnt/backups/ledger
  benchledger backup --server https://bench.example.com ledger-copy
  benchledger verify --backup /mnt/backups/ledger`,
	}), func(ctx context.Context, args []string) error {
		var done ledger.BackedUp
		err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
			done, err = ledger.Backup(ctx, l, args[0], a.storeOptions(false))
			return err
		})
		for _, fault := range done.Mended {
			a.say("warning", "the backup was damaged, and that part is written again: %s", fault)
		}
		if err != nil {
			if done.NewSegments > 0 {
				a.say("note", "the backup is sound, and now goes up to position %d", done.Events)
			}
			return err
		}
		return a.print(output{done, func(p *render.Page) {
			if done.NewSegments == 0 {
				p.Line(render.Plain, "The backup in %s is up to date, with %s.", args[0], render.Count(done.Events, "event"))
			} else {
				p.Line(render.Plain, "Backed up %s in %s; %s now holds %s.", render.Count(done.NewEvents, "new event"),
					render.Count(done.NewSegments, "segment"), args[0], render.Count(done.Events, "event"))
			}
			p.Fact("head", done.Head.String())
		}, "events head new_events new_segments new_bytes", func(c *render.CSV) {
			c.Row(render.Int(done.Events), render.String(done.Head.String()), render.Int(done.NewEvents), render.Int(done.NewSegments), render.Int(done.NewBytes))
		}})
	})
}
