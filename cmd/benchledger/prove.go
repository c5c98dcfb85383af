package main

import (
	"context"
	"errors"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
)

func (a *app) proveCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "prove RUN",
		Short: "Write the proof that a run is in the log",
		Long: `Write one JSON file with a signed checkpoint, all of a finished run's events and the
hashes that tie them to it. It holds no other run's events. Anyone who has the
ledger's public key can check it, and work out a judged run's verdict, with no store.`,
		Example: `  benchledger prove r1 --out r1.proof
  benchledger verify --proof r1.proof --key ledger.pub`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}
	cmd.Flags().StringVar(&out, "out", "", "write to `FILE`, and not to standard output")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		if a.format == report.CSV || a.format == report.Markdown {
			return errors.New("a proof is JSON; leave out -o")
		}
		p, err := askRun(ctx, a, args[0], func(ctx context.Context, s *session, run *ledger.RunDetail) (*proof.Proof, error) {
			if x := run.Retraction; x != nil {
				a.say("warning", "run %s was retracted at position %d (%s); the proof shows it as it finished", run.Key, x.Position, x.Reason)
			}
			return s.Prove(ctx, s.Scope, run.Key)
		})
		if err != nil {
			return err
		}
		text, err := json.Marshal(p)
		if err != nil {
			return err
		}
		text = append(text, '\n')
		if out != "" {
			return os.WriteFile(out, text, 0o666)
		}
		_, err = a.printer(a.stdout).Raw().Write(text)
		return err
	})
}
