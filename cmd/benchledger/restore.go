package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) restoreCommand() *cobra.Command {
	var cluster clusterFlags
	cmd := folderArgument(&cobra.Command{
		Use:   "restore DIR",
		Short: "Make, catch up or mend a ledger from a backup",
		Long: `Give the ledger, byte for byte, what the backup in DIR has and it lacks. A new store
gets the backup's head. A damaged one is mended if the two have every entry between
them, and keeps what it has recorded since the backup. Nothing is ever dropped.
The exit status is 3 if nothing shows whether the damaged log went further.

With --nats the log goes to a cluster, and the store becomes one of its nodes.`,
		Example: `  benchledger restore /mnt/backups/ledger
  benchledger restore /mnt/backups/ledger --store copy
  benchledger restore ledger-copy --store node1 --nats nats://n1:4222`,
	})
	cluster.register(cmd)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		var done ledger.Restored
		var fresh bool
		err := a.withStore(ctx, &cluster, func(ctx context.Context, store string, o ledger.Options) (err error) {
			fresh = !ledger.Exists(store)
			done, err = ledger.Restore(ctx, args[0], store, o)
			return err
		})
		if err != nil {
			return err
		}
		if fresh {
			a.noteNoSecrets(a.place.store)
		}
		return cmp.Or(a.print(report.Restored(done, a.place.store)), exitIf(done.EndUnknown, exitUndecided))
	})
}

func (a *app) noteNoSecrets(store string) {
	a.say("note", "the new store has no secrets: to sign checkpoints as before, copy the old store's signing.key into %s; make tokens anew", store)
}

// withStore is for work on a store's own files, which no server can do for us.
func (a *app) withStore(ctx context.Context, cluster *clusterFlags, use func(ctx context.Context, store string, o ledger.Options) error) error {
	p, err := a.locate(ctx)
	if err != nil {
		return err
	}
	if p.server != "" {
		return errors.New("this works on a store's files, not through a server: run it where the store is, with --store, while the server is stopped")
	}
	o := a.storeOptions(false)
	o.Cluster, err = cluster.resolve()
	if err != nil {
		return err
	}
	return a.interruptible(ctx, func(ctx context.Context) error { return use(ctx, p.store, o) })
}
