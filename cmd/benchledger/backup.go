package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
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

// backupFlags say where a server keeps a backup up to date.
type backupFlags struct {
	dir   string
	every time.Duration
}

func (b *backupFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&b.dir, "backup", "", "keep the backup in `DIR` up to date")
	cmd.Flags().DurationVar(&b.every, "backup-every", 5*time.Second, "let a `DURATION` pass between two additions to the backup")
}

// start fails if the first backup does. stop returns once the last write is backed up.
func (b *backupFlags) start(ctx context.Context, l *ledger.Ledger, o *server.Options) (stop func() error, err error) {
	if b.dir == "" {
		return func() error { return nil }, nil
	}
	if b.every <= 0 {
		return nil, errors.New("--backup-every must be above zero")
	}
	// It outlasts the signal that stops the server, since requests do.
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	first, ended := make(chan error, 1), make(chan struct{})
	var failure error
	var failing atomic.Bool
	log := o.Logger
	o.Tasks["backup"] = failing.Load
	go func() {
		defer close(ended)
		tell := first
		l.KeepBackup(running, b.dir, b.every, func(done ledger.BackedUp, err error) {
			for _, fault := range done.Mended {
				log.Warn("the backup was damaged, and that part is written again", "fault", fault)
			}
			switch {
			case tell != nil:
				tell <- err
				tell = nil
			case err != nil && (failure == nil || failure.Error() != err.Error()):
				log.Error("the backup is falling behind, and will be tried again", "cause", err)
			case err == nil && failure != nil:
				log.Info("the backup has caught up", "position", done.Events)
			}
			failure = err
			failing.Store(err != nil)
		})
	}()
	stop = func() error {
		cancel()
		<-ended
		if failure != nil {
			return fmt.Errorf("--backup: %w", failure)
		}
		return nil
	}
	select {
	case err = <-first:
	case <-ctx.Done():
	}
	if err != nil && l.Damage() == nil {
		_ = stop() // it can only fail in the same way
		return nil, fmt.Errorf("--backup: %w", err)
	}
	return stop, nil
}
