package server

import (
	"bytes"
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// What the handlers that write have in common.

// bodyName stands for a file's name in errors.
const bodyName = "request"

var eventForms = []content{{media: wire.JSONLines}, {media: wire.Batches}}

func dryRunParam(dryRun *bool) wire.Param {
	return wire.Flag("dry_run", dryRun, "Answer as if it were stored, and store nothing")
}

// batches decodes the body. It holds no lock, so many requests do it at once.
func (c *call) batches(project string) ([]*events.Batch, error) {
	if c.media() == wire.Batches {
		return events.ReadBinary(c.body)
	}
	batches, err := events.ReadJSON(bytes.NewReader(c.body), bodyName, project)
	if err == nil && len(batches) == 0 {
		err = events.Origin{File: bodyName}.Errorf("no events found")
	}
	return batches, err
}

// writer is the ledger as a call writes to it: the caller pays for the memory, and what is stored is counted.
type writer struct {
	*ledger.Ledger
	call   *call
	dryRun bool
}

func (c *call) writer(dryRun bool) writer { return writer{c.ledger, c, dryRun} }

func (w writer) Append(ctx context.Context, batches ...*events.Batch) (ledger.Receipt, error) {
	if w.dryRun && len(batches) != 1 {
		return ledger.Receipt{}, wire.Problemf(wire.BadInput, "a dry run takes one batch, not %d", len(batches))
	}
	if err := spendOnWriting(ctx, batches...); err != nil {
		return ledger.Receipt{}, err
	}
	if w.dryRun {
		return w.DryRun(ctx, batches[0])
	}
	r, err := w.Ledger.Append(ctx, batches...)
	w.call.metrics.count(r)
	return r, err
}

func (w writer) CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, ledger.Receipt, error) {
	if err := spendOnWriting(ctx, b); err != nil {
		return nil, ledger.Receipt{}, err
	}
	// Nothing is stored, so it does not matter whose the runs are.
	ctx = admission.WithCaller(ctx, admission.Caller{Author: w.call.caller.Name, Project: w.call.caller.Project})
	return w.Ledger.CheckUnrecorded(ctx, project, b, o)
}

// answer has an error say what was stored all the same.
func (w writer) answer(r ledger.Receipt, err error) (wire.Receipt, error) {
	receipt := wire.ReceiptOf(r)
	if err == nil || w.dryRun || r.Events+len(r.Refused) == 0 {
		return receipt, err
	}
	p := *ledger.ProblemOf(err)
	p.Stored = &receipt
	return receipt, &p
}

func (c *call) append(dryRun bool, batches ...*events.Batch) (wire.Receipt, error) {
	w := c.writer(dryRun)
	return w.answer(w.Append(c.ctx, batches...))
}
