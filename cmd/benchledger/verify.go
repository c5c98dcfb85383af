package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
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
	var untrue error
	if flags.since != "" {
		var err error
		if key, err = a.publicKey(flags.key); err != nil {
			return err
		}
		if options.Since, untrue = a.readCheckpoint(flags.since, key); untrue != nil && !errors.Is(untrue, proof.ErrFalse) {
			return untrue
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
			unsigned, err = holdToSignature(ctx, l, &v, signer)
		}
		return err
	})
	if err != nil {
		return err
	}
	if untrue != nil {
		v.OK, v.Since = false, &ledger.Extension{Cause: untrue.Error()}
	}
	problem := v.Mismatch
	if v.Damage != nil {
		problem = v.Damage.Error()
	} else if v.Since != nil {
		problem = cmp.Or(v.Since.Cause, problem)
	}
	err = a.printJudged(v.OK || unsigned, output{v, func(p *render.Page) { describeVerification(p, v, options) }, "ok events head problem", func(c *render.CSV) {
		c.Row(render.Bool(v.OK), render.Int(v.Events), render.String(v.Head.String()), render.String(problem))
	}})
	return cmp.Or(err, undecidedIf(unsigned))
}

// holdToSignature has a server sign the head that it says extends a checkpoint, since
// it could otherwise make one up. unsigned says that it did so with another key.
func holdToSignature(ctx context.Context, l ledger.API, v *ledger.Verification, key string) (unsigned bool, _ error) {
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

func (a *app) printJudged(ok bool, o output) error {
	if err := a.print(o); err != nil || ok {
		return err
	}
	return exitStatus(exitRejected)
}

func describeVerification(p *render.Page, v ledger.Verification, o ledger.VerifyOptions) {
	if d := v.Damage; d != nil {
		p.Line(render.Bad, "The log is damaged at position %d: %s.", d.Position, d.Cause)
		someLines(p, render.Bad, v.Damaged, func(s ledger.Span) string { return "Cannot be read: " + positions(s) + "." })
		p.Line(render.Plain, "Nothing more is written until the log is whole, and its files are left as they are.")
		p.Line(render.Plain, "With a backup, 'benchledger restore DIR' mends it in place.")
		p.Line(render.Plain, "Without one, 'benchledger salvage NEW' saves all else into a new ledger, and names what is lost.")
		return
	}
	switch s := v.Since; {
	case s == nil:
		p.Line(render.Good, "The log is sound: %s in %s.", render.Count(v.Events, "event"), render.Count(v.Entries, "entry"))
	case s.Extends:
		p.Line(render.Good, "The log is sound, and extends the checkpoint: its first %s are unchanged, and %d came since.", render.Count(s.Events, "event"), v.Events-s.Events)
	default:
		p.Line(render.Bad, "The log agrees with its own hashes, but %s.", s.Cause)
	}
	if v.Mismatch != "" {
		p.Line(render.Bad, "The projections differ from a replay: %s. 'benchledger rebuild' mends them.", v.Mismatch)
	} else if o.Projections {
		p.Line(render.Good, "The projections equal a replay, row for row.")
	}
	p.Fact("head", v.Head.String())
}

func (a *app) verifyBackup(ctx context.Context, dir string) error {
	v, err := ledger.VerifyBackup(ctx, dir)
	if err != nil {
		return err
	}
	var problem string
	if !v.OK {
		problem = v.Faults[0].String()
	}
	return a.printJudged(v.OK, output{v, func(p *render.Page) {
		if v.OK {
			p.Line(render.Good, "The backup is sound: %s in %s.", render.Count(v.Events, "event"), render.Count(v.Segments, "segment"))
			p.Fact("head", v.Head.String())
			return
		}
		someLines(p, render.Bad, v.Faults, func(f ledger.BackupFault) string { return "The backup is damaged: " + f.String() + "." })
		someLines(p, render.Bad, v.Lost, func(s ledger.Span) string { return "Cannot be read: " + positions(s) + "." })
		p.Line(render.Plain, "'benchledger backup DIR' mends it from a sound ledger, and 'benchledger salvage NEW --backup DIR' saves what is left of it.")
	}, "ok events head problem", func(c *render.CSV) {
		c.Row(render.Bool(v.OK), render.Int(v.Events), render.String(v.Head.String()), render.String(problem))
	}})
}
