package workflow

import (
	"context"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// Appender stores events.
type Appender interface {
	Append(ctx context.Context, batches ...*events.Batch) (ledger.Receipt, error)
}

// Ancestry knows which commits a ledger lacks.
type Ancestry interface {
	MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error)
}

// Recorder stores harness output.
type Recorder interface {
	Appender
	Ancestry
}

// Record appends a recording, sealed with the options' method and policy. The receipt has the recording's warnings too.
func Record(ctx context.Context, l Recorder, r *runners.Recording, o comparator.Options) (ledger.Receipt, error) {
	d, err := prepare(ctx, l, r, o.HistorySettings)
	if err != nil {
		return ledger.Receipt{}, err
	}
	return d.appendTo(ctx, l)
}

// delivery is a recording as events. It lets the parsed results be freed.
type delivery struct {
	batch    *events.Batch
	runs     []runners.Run
	warnings []string
}

func prepare(ctx context.Context, l Ancestry, r *runners.Recording, settings func() (events.Settings, error)) (_ *delivery, err error) {
	r.Settings, err = settings()
	if err != nil {
		return nil, kindError{err, ledger.ErrInvalid}
	}
	for lacking := true; lacking; {
		lacking, err = r.NeedsAncestry(ctx, l.MissingAncestry)
		if err == nil {
			err = r.ReadAncestry(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	batch, err := r.Batch()
	return &delivery{batch, r.Runs, r.Warnings}, err
}

func (d *delivery) appendTo(ctx context.Context, l Appender) (ledger.Receipt, error) {
	receipt, err := l.Append(ctx, d.batch)
	receipt.Warnings = slices.Concat(d.warnings, receipt.Warnings)
	return receipt, err
}

// kindError is an error that also wraps one of the ledger's, without saying so.
type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }
