package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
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
		asOf, err := ledger.ParseAsOf(a.asOfFlag)
		if err != nil {
			return fmt.Errorf("--as-of: %w", err)
		}
		if onlyKey { // the empty tree costs nothing
			asOf = ledger.AtPosition(0)
		}
		var c *proof.Checkpoint
		err = a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
			c, err = l.Checkpoint(ctx, ledger.CheckpointOptions{AsOf: asOf})
			return err
		})
		switch {
		case err != nil:
			return err
		case onlyKey:
			return a.printVerbatim(c.PublicKey+"\n", output{map[string]string{"public_key": c.PublicKey}, nil, "public_key",
				func(out *render.CSV) { out.Row(render.String(c.PublicKey)) }})
		}
		return a.printVerbatim(c.Note, output{c, nil, "events root public_key note", func(out *render.CSV) {
			out.Row(render.Int(c.Events), render.String(c.Root.String()), render.String(c.PublicKey), render.String(c.Note))
		}})
	})
}

// printVerbatim is [app.print] for a signed text, which must not be laid out. Such a text holds no control character but line feeds.
func (a *app) printVerbatim(text string, o output) (err error) {
	switch a.format {
	case formatText:
		_, err = io.WriteString(a.jsonWriter(a.stdout), text)
	case formatMarkdown:
		for line := range strings.Lines(text) {
			if err == nil {
				_, err = io.WriteString(a.jsonWriter(a.stdout), "    "+line)
			}
		}
	default:
		err = a.print(o)
	}
	return err
}
