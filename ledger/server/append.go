package server

import (
	"bytes"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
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

func (c *call) append(dryRun bool, batches ...*events.Batch) (wire.Receipt, error) {
	if dryRun && len(batches) != 1 {
		return wire.Receipt{}, wire.Problemf(wire.BadInput, "a dry run takes one batch, not %d", len(batches))
	}
	if err := spendOnWriting(c.ctx, batches...); err != nil {
		return wire.Receipt{}, err
	}
	if dryRun {
		r, err := c.ledger.DryRun(c.ctx, batches[0])
		return wire.ReceiptOf(r), err
	}
	r, err := c.ledger.Append(c.ctx, batches...)
	c.metrics.count(r)
	if err != nil && r.Events > 0 {
		return wire.Receipt{}, withStored(err, wire.ReceiptOf(r))
	}
	return wire.ReceiptOf(r), err
}

func withStored(err error, stored wire.Receipt) error {
	p := *ledger.ProblemOf(err)
	p.Stored = &stored
	return &p
}

func (c *call) checkUnrecorded(b *events.Batch, o comparator.Options) (*wire.Checked, error) {
	if err := spendOnWriting(c.ctx, b); err != nil {
		return nil, err
	}
	// Nothing is stored, so it does not matter whose the runs are.
	ctx := admission.WithCaller(c.ctx, admission.Caller{Author: c.caller.Name, Project: c.caller.Project})
	result, receipt, err := c.ledger.CheckUnrecorded(ctx, c.scope.Project, b, o)
	if err != nil {
		return nil, err
	}
	return &wire.Checked{Result: *result, Receipt: wire.ReceiptOf(receipt)}, nil
}
