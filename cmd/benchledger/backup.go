package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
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
		done, err := call(ctx, a, false, func(ctx context.Context, l ledger.API) (ledger.BackedUp, error) {
			return ledger.Backup(ctx, l, args[0], a.storeOptions(false))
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
		return a.print(report.BackedUp(done, args[0]))
	})
}
