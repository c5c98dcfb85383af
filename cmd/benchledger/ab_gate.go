package main

import (
	"context"
	"fmt"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// judgePaired records an experiment's run, prints its comparison and gates on it.
func (a *app) judgePaired(ctx context.Context, paired *runners.Paired, options comparator.Options) error {
	run := paired.Runs[0]
	receipt, err := a.storeRecording(ctx, paired.Recording)
	if err != nil {
		return err
	}
	a.warn(receipt.Warnings)
	var compared *comparator.RunReport
	err = a.withLedger(ctx, false, func(ctx context.Context, l ledger.API) error {
		compared, err = l.CompareRun(ctx, ledger.Scope{Project: run.Project}, run.Key, comparator.RunOptions{Options: options})
		return err
	})
	if err != nil {
		return fmt.Errorf("%w; the run is recorded, so '%s' can still judge it", err, a.hints().Line("compare", "run", run.Key))
	}
	if err := a.print(report.Sides(compared)); err != nil {
		return err
	}
	return gatePaired(&compared.Document, len(paired.Failures) > 0)
}

// gatePaired passes only a run in which everything was measured and judged.
func gatePaired(d *comparator.RunDocument, failed bool) error {
	undecided := failed || len(d.Units) == 0 || len(d.FailedInvariants)+len(d.Missing) > 0
	for _, unit := range d.Units {
		if unit.Verdict == analysis.Regressed {
			return exitStatus(exitRejected)
		}
		undecided = undecided || unit.Verdict == analysis.Indeterminate
	}
	if undecided {
		return exitStatus(exitUndecided)
	}
	return nil
}
