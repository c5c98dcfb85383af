package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/tally"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/runs"
)

func runProof(ctx context.Context, l *Ledger, q question[none]) (*proof.Proof, error) {
	var size, spec uint64
	run, err := queryRun(ctx, l, q.Scope, q.name, func(v *projections.View, run *runs.Run) (*runs.Run, error) {
		isLast := func(c runs.Check) bool { return c.Position == run.LastPosition }
		if !run.Complete && !slices.ContainsFunc(runs.Checks(v, run.Position), isLast) {
			return nil, fmt.Errorf("run %s is not finished, so nothing shows yet that a proof would hold all of it", run.Key)
		}
		size = v.Position()
		if run.Kind == runs.Judged {
			declared, _ := catalog.FindSpec(v, run.Project, run.Spec)
			spec = declared.Position
		}
		return run, nil
	})
	if err != nil {
		return nil, err
	}
	var follower tally.Follower
	p := &proof.Proof{Project: run.Project, Run: run.Key}
	err = l.prove(ctx, p, size, spec, Span{First: run.Position, Last: run.LastPosition}, func(r *events.Record) bool {
		of, _ := follower.RunOf(r)
		return of == tally.Run{Project: run.Project, Key: run.Key}
	})
	if err == nil {
		_, err = p.Check() // the hashes that were kept may be wrong
	}
	return p, err
}

// prove gives a proof a checkpoint of some size, the spec at a position unless that is 0, and the events in a span that keep accepts.
func (l *Ledger) prove(ctx context.Context, p *proof.Proof, size, spec uint64, span Span, keep func(*events.Record) bool) error {
	t, checkpoint, err := l.signedTree(ctx, size)
	if err != nil {
		return err
	}
	p.Format, p.Checkpoint = proof.Format, checkpoint.Note
	if spec != 0 {
		err = t.Read(spec, spec, func(leaf []byte) { p.Events = append(p.Events, proof.Leaf{Position: spec, Bytes: bytes.Clone(leaf)}) })
	}
	if err == nil {
		err = l.gather(ctx, p, Span{First: max(span.First, spec+1), Last: span.Last}, keep)
	}
	if err != nil {
		return err
	}
	around, err := t.Around(p.Events)
	p.Hashes = digests(around)
	return err
}

func (l *Ledger) gather(ctx context.Context, p *proof.Proof, span Span, keep func(*events.Record) bool) error {
	const overhead = 64 // a position in JSON, and the leaf's share of the hashes
	var decoder events.Decoder
	size := 0
	return l.between(ctx, span.First, span.Last, func(c *journal.Commit) error {
		return l.records(ctx, c, &decoder, span.First, span.Last, func(r *events.Record, _ *journal.Item) error {
			if !keep(r) {
				return nil
			}
			size += len(r.Leaf)*4/3 + overhead
			if size > proof.MaxBytes {
				return invalid{fmt.Errorf("the proof would pass the limit of %d MiB", proof.MaxBytes>>20)}
			}
			if err := cost.Of(ctx)(8 * (len(r.Leaf) + overhead)); err != nil {
				return err
			}
			p.Events = append(p.Events, proof.Leaf{Position: r.Position, Bytes: bytes.Clone(r.Leaf)})
			return nil
		})
	})
}
