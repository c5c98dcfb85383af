package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
)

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
	if errors.Is(err, proof.ErrFalse) {
		return cmp.Or[error](a.print(report.Proof{Problem: err.Error()}.Answer()), exitStatus(exitRejected))
	} else if err != nil {
		return fmt.Errorf("%s: %w", flags.proof, err)
	}
	checked := report.Proof{OK: key != "" || a.isOwnKey(ctx, shown.Checkpoint.PublicKey), Events: shown.Checkpoint.Events, Head: shown.Checkpoint.Root, Shown: shown}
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
