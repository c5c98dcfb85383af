package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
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
			o.Create = o.Cluster != nil
			if from.Backup == "" || o.Create || ledger.Exists(store) {
				from.Store = store
			}
			done, err = ledger.Salvage(ctx, from, args[0], o)
			return withStoreAdvice(err)
		})
		if err != nil {
			return err
		}
		a.noteNoSecrets(args[0])
		lost := len(done.Lost)+len(done.LeftOut)+len(done.LostFiles) > 0
		return cmp.Or(a.print(report.Salvaged(&done, args[0])), exitIf(lost, exitRejected), exitIf(done.EndUnknown, exitUndecided))
	})
}
