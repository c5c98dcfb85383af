package main

import (
	"context"
	"errors"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger/proof"
)

func (a *app) proveCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "prove RUN | prove --contest NAME",
		Short: "Write the proof of a run, or of a contest's standings",
		Long: `Write one JSON file with a signed checkpoint, all of a finished run's events and the
hashes that tie them to it. It holds no other run's events. Anyone who has the
ledger's public key can check it, and work out a judged run's verdict, with no store.
A contest's proof has all its events and runs, and none of its code.`,
		Example: `  benchledger prove r1 --out r1.proof
  benchledger prove --contest spring --out spring.proof
  benchledger verify --proof r1.proof --key ledger.pub`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("contest") {
				return between(0, 0)(cmd, args)
			}
			return between(1, 1)(cmd, args)
		},
		ValidArgsFunction: a.completeArgs(listRuns),
	}
	contest := a.contestFlag(cmd, "prove the standings of the contest `NAME`")
	cmd.Flags().StringVar(&out, "out", "", "write to `FILE`, and not to standard output")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		if a.format == report.CSV || a.format == report.Markdown {
			return errors.New("a proof is JSON; leave out -o")
		}
		p, err := ask(ctx, a, func(ctx context.Context, s *session) (*proof.Proof, error) {
			if *contest == "" {
				return a.proveRun(ctx, s, args[0])
			}
			if _, err := s.findContest(ctx, *contest); err != nil {
				return nil, err
			}
			return s.ProveContest(ctx, s.Scope, *contest)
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

func (a *app) proveRun(ctx context.Context, s *session, ref string) (*proof.Proof, error) {
	run, err := s.findRun(ctx, ref)
	if err != nil {
		return nil, err
	}
	if x := run.Retraction; x != nil {
		a.say("warning", "run %s was retracted at position %d (%s); the proof shows it as it finished", run.Key, x.Position, x.Reason)
	}
	return s.Prove(ctx, s.Scope, run.Key)
}
