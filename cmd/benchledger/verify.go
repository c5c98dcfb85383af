package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
)

type verifyFlags struct {
	projections, events       bool
	since, proof, key, backup string
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the whole log, a proof or a backup",
		Long: `Read the whole log and check its hash chain, every event and every run's tally.
If it is damaged, list the positions and what to do. The head is a hash that covers all of it.

Whoever can write to the store can also recompute those hashes. --since catches
that: it shows that the log still begins with the events of an older checkpoint.

--proof and --backup need no store. The exit status is 1 if a check fails, and 3
if no key confirms who signed a proof, a checkpoint or a server's present head.`,
		Example: `  benchledger verify
  benchledger verify --projections -o json
  benchledger verify --since january.checkpoint
  benchledger verify --proof r1.proof --key ledger.pub
  benchledger verify --backup /mnt/backups/ledger`,
	}
	f := cmd.Flags()
	f.BoolVar(&flags.projections, "projections", false, "also replay the log, and compare every row with the projections")
	f.StringVar(&flags.since, "since", "", "also show that the log extends the checkpoint in `FILE`")
	f.StringVar(&flags.proof, "proof", "", "check the proof in `FILE` instead")
	f.StringVar(&flags.key, "key", "", "the signer's public `KEY`, or a file with it (default: $BENCHLEDGER_PUBLIC_KEY)")
	f.BoolVar(&flags.events, "events", false, "with --proof, print its events as JSON Lines once it holds")
	f.StringVar(&flags.backup, "backup", "", "check the backup in `DIR` instead")
	cmd.MarkFlagsMutuallyExclusive("proof", "backup", "since")
	cmd.MarkFlagsMutuallyExclusive("proof", "backup", "projections")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		switch {
		case flags.proof != "":
			return a.verifyProof(ctx, &flags)
		case flags.events || (flags.key != "" && flags.since == ""):
			return errors.New("--events goes with --proof, and --key with --proof or --since")
		case flags.backup != "":
			return a.verifyBackup(ctx, flags.backup)
		}
		return a.verifyLog(ctx, &flags)
	})
}

func (a *app) verifyLog(ctx context.Context, flags *verifyFlags) error {
	options := ledger.VerifyOptions{Projections: flags.projections}
	var key string
	var disproof error
	if flags.since != "" {
		var err error
		key, err = a.publicKey(flags.key)
		if err != nil {
			return err
		}
		options.Since, disproof = a.readCheckpoint(flags.since, key)
		if disproof != nil && !errors.Is(disproof, proof.ErrFalse) {
			return disproof
		}
	}
	var v ledger.Verification
	var unsigned bool
	err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
		v, err = l.Verify(ctx, options)
		if err != nil || !v.OK || options.Since == nil {
			return err
		}
		if key == "" {
			key, _ = l.PublicKey(ctx) // why there is none makes no difference
		}
		switch signer := options.Since.PublicKey; {
		case signer != key:
			unsigned, v.OK, v.Since.Extends = true, false, false
			v.Since.Cause = fmt.Sprintf("%s is not signed by this ledger's key, but by %s; if you trust that key, give it with --key", flags.since, signer)
		case a.place.server != "":
			unsigned, err = confirmSignedHead(ctx, l, &v, signer)
		}
		return err
	})
	if err != nil {
		return err
	}
	if disproof != nil {
		v.OK, v.Since = false, &ledger.Extension{Cause: disproof.Error()}
	}
	return cmp.Or(a.print(report.Verification(v, flags.projections)), exitIf(unsigned, exitUndecided), exitIf(!v.OK, exitRejected))
}

// confirmSignedHead has a server sign the head that it says extends a checkpoint, since
// it could otherwise make one up. unsigned says that it did so with another key.
func confirmSignedHead(ctx context.Context, l ledger.Auditor, v *ledger.Verification, key string) (unsigned bool, _ error) {
	now, err := l.Checkpoint(ctx, ledger.CheckpointOptions{AsOf: ledger.AtPosition(v.Events)})
	switch {
	case err != nil:
		return false, err
	case now.Events != v.Events || now.Root != v.Root:
		v.Since.Cause = "the server signs another head than the one that it says extends the checkpoint"
	case now.PublicKey != key:
		v.Since.Cause, unsigned = "the server signs its head with another key than the checkpoint's, so only its word says that it extends it", true
	default:
		return false, nil
	}
	v.OK, v.Since.Extends = false, false
	return unsigned, nil
}

func (a *app) verifyBackup(ctx context.Context, dir string) error {
	v, err := ledger.VerifyBackup(ctx, dir)
	if err != nil {
		return err
	}
	return cmp.Or(a.print(report.BackupCheck(v)), exitIf(!v.OK, exitRejected))
}

// publicKey returns the key that the user trusts, or "" if there is none.
func (a *app) publicKey(flag string) (string, error) {
	given := strings.TrimSpace(cmp.Or(flag, os.Getenv("BENCHLEDGER_PUBLIC_KEY")))
	if given == "" || proof.CheckPublicKey(given) == nil {
		return given, nil
	}
	if _, err := os.Stat(given); err != nil && given != "-" {
		return "", fmt.Errorf("--key names no file, and %w", proof.CheckPublicKey(given)) // it may be a secret, so it is not repeated
	}
	text, err := a.readWhole(given, proof.MaxCheckpointBytes)
	if err != nil {
		return "", fmt.Errorf("--key: %w", err)
	}
	named := map[string]string{"public_key": strings.TrimSpace(string(text))}
	_ = json.Unmarshal(text, &named) // or else it is the key alone
	if err := proof.CheckPublicKey(named["public_key"]); err != nil {
		return "", fmt.Errorf("--key %s: %w", given, err)
	}
	return named["public_key"], nil
}

func (a *app) readCheckpoint(path, key string) (*proof.Checkpoint, error) {
	text, err := a.readWhole(path, proof.MaxCheckpointBytes)
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	c, err := proof.ParseCheckpoint(text)
	if err == nil && key != "" {
		err = c.CheckSigner(key)
	}
	if err != nil && !errors.Is(err, proof.ErrFalse) {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return nil, err
	}
	return c, nil
}

func (a *app) verifyProof(ctx context.Context, flags *verifyFlags) error {
	key, err := a.publicKey(flags.key)
	if err != nil {
		return err
	}
	text, err := a.readWhole(flags.proof, proof.MaxBytes)
	if err != nil {
		return fmt.Errorf("--proof: %w", err)
	}
	var shown *proof.Shown
	p, err := proof.Parse(text)
	if err == nil {
		shown, err = p.Check()
	}
	if err == nil && key != "" {
		err = shown.Checkpoint.CheckSigner(key)
	}
	var contest *ledger.ReplayedContest
	if err == nil && shown.Contest != "" {
		err = a.interruptible(ctx, func(ctx context.Context) (err error) {
			contest, err = ledger.ReplayContest(ctx, shown)
			return err
		})
	}
	if errors.Is(err, proof.ErrFalse) {
		return cmp.Or[error](a.print(report.Proof{Problem: err.Error()}.Answer()), exitStatus(exitRejected))
	} else if err != nil {
		return fmt.Errorf("%s: %w", flags.proof, err)
	}
	checked := report.Proof{OK: key != "" || a.isOwnKey(ctx, shown.Checkpoint.PublicKey), Events: shown.Checkpoint.Events, Head: shown.Checkpoint.Root, Shown: shown}
	checked.ReplayedContest = contest
	if !checked.OK {
		checked.Problem = "nothing confirms who signed it; give the ledger's public key with --key"
	} else if flags.events {
		return a.printRecords(shown.Records)
	}
	return cmp.Or(a.print(checked.Answer()), exitIf(!checked.OK, exitUndecided))
}

// isOwnKey reports whether there is a ledger at hand, and a key is its own.
func (a *app) isOwnKey(ctx context.Context, key string) bool {
	own, err := call(ctx, a, false, func(ctx context.Context, l ledger.API) (string, error) { return l.PublicKey(ctx) })
	return err == nil && own == key
}

func (a *app) printRecords(records []events.Record) error {
	return a.printer(a.stdout).Log(func(emit func(*events.Record) error) error {
		for i := range records {
			if err := emit(&records[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
