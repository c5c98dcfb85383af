package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/runs"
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

// checkedProof is what verify --proof found. OK is false too while the signer is unconfirmed.
type checkedProof struct {
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
	// Events and Head are the size and the root of the checkpoint.
	Events uint64        `json:"events"`
	Head   events.Digest `json:"head"`
	*proof.Shown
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
	checked, status := checkedProof{OK: true}, 0
	switch {
	case errors.Is(err, proof.ErrFalse):
		checked, status = checkedProof{Problem: err.Error()}, exitRejected
	case err != nil:
		return fmt.Errorf("%s: %w", flags.proof, err)
	case key == "" && !a.signs(ctx, shown.Checkpoint.PublicKey):
		checked, status = checkedProof{Problem: "nothing confirms who signed it; give the ledger's public key with --key"}, exitUndecided
		fallthrough
	default:
		checked.Events, checked.Head, checked.Shown = shown.Checkpoint.Events, shown.Checkpoint.Root, shown
	}
	if flags.events && checked.OK {
		return a.printRecords(shown.Records)
	}
	err = a.print(output{checked, checked.page, "ok run verdict events problem", func(c *render.CSV) {
		s := cmp.Or(checked.Shown, &proof.Shown{})
		c.Row(render.Bool(checked.OK), render.String(s.Run), render.String(s.Verdict), render.Int(len(s.Records)), render.String(checked.Problem))
	}})
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

// signs reports whether there is a ledger at hand, and a key is its own.
func (a *app) signs(ctx context.Context, key string) bool {
	var own string
	err := a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) (err error) {
		own, err = l.PublicKey(ctx)
		return err
	})
	return err == nil && own == key
}

func (a *app) printRecords(records []events.Record) error {
	write, flush := a.logWriter(a.stdout)
	for i := range records {
		if err := write(&records[i]); err != nil {
			return err
		}
	}
	return flush()
}

func (c checkedProof) page(p *render.Page) {
	switch {
	case c.Shown == nil:
		p.Line(render.Bad, "Rejected: %s.", c.Problem)
		return
	case c.OK:
		p.Line(render.Good, "The proof holds: all of run %s, as it was when it closed, is in a log of %s.", c.Run, render.Count(c.Events, "event"))
	default:
		p.Line(render.Warn, "The proof of run %s agrees with the key that it names, but %s.", c.Run, c.Problem)
	}
	p.Fact("signed by", c.Checkpoint.PublicKey)
	p.Fact("project", events.Untoken(c.Project))
	last := &c.Records[len(c.Records)-1]
	p.Fact("closed", fmt.Sprintf("%s by %s, position %d", moment(last.Time), last.Author, last.Position))
	if c.Kind != runs.Judged {
		p.Line(render.Plain, "It has %s, which --events prints. A measured run has no verdict of its own: that depends on other runs.", render.Count(c.Results, "result"))
		p.Line(render.Plain, "A shard or result that was sent after position %d is not in the proof.", last.Position)
		return
	}
	p.Fact("spec", c.Started.Spec)
	p.Fact("implementation", c.Started.Implementation)
	p.Fact("submission", c.Started.Submission)
	p.Fact("machine", c.Started.Machine)
	p.Fact("bundle", c.Started.Bundle.ID)
	p.Fact("verdict", verdictCell(c.Verdict).Text)
	pointTables(p, c.Points)
}
