package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
)

func (a *app) checkpointCommand() *cobra.Command {
	var onlyKey bool
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print a signed head of the log",
		Long: `Print a signed statement of how many events the log has and of their Merkle root.
Keep it where the ledger's owner cannot change it, or publish it: 'verify --since'
then shows that none of those events was changed or removed afterwards.

The key is the store's signing.key, which is made when first needed, or the file
that $BENCHLEDGER_SIGNING_KEY names.`,
		Example: `  benchledger checkpoint > january.checkpoint
  benchledger verify --since january.checkpoint
  benchledger checkpoint --public-key > ledger.pub`,
	}
	cmd.Flags().BoolVar(&onlyKey, "public-key", false, "print only the key that checks checkpoints and proofs")
	return a.query(cmd, func(ctx context.Context, _ []string) error {
		asOf := a.asOf
		if onlyKey { // the empty tree costs nothing
			asOf = ledger.AtPosition(0)
		}
		c, err := call(ctx, a, false, func(ctx context.Context, l ledger.API) (*proof.Checkpoint, error) {
			return l.Checkpoint(ctx, ledger.CheckpointOptions{AsOf: asOf})
		})
		switch {
		case err != nil:
			return err
		case onlyKey:
			return a.print(report.PublicKey(c.PublicKey))
		}
		return a.print(report.Checkpoint(c))
	})
}
