package workflow

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/runners/git"
)

// SideFinder knows baselines and runs.
type SideFinder interface {
	RunFinder
	Baselines(ctx context.Context, s ledger.Scope) ([]ledger.Baseline, error)
}

// Side is a recorded run, as one side of a comparison.
type Side struct {
	*ledger.RunDetail
	// Pin is nil unless a baseline's name was given.
	Pin *baselines.Pin
}

// FindSide resolves a name: a baseline's, or else a run's.
func FindSide(ctx context.Context, l SideFinder, s ledger.Scope, name string) (side Side, err error) {
	pinned, err := l.Baselines(ctx, s)
	if err != nil {
		return side, err
	}
	if i := slices.IndexFunc(pinned, func(b ledger.Baseline) bool { return b.Name == name }); i >= 0 {
		side.Pin, name = &pinned[i].Pin, pinned[i].Run
	}
	side.RunDetail, err = l.Run(ctx, s, name)
	return side, err
}

// CheckoutFinder lists runs and looks into them.
type CheckoutFinder interface {
	RunLister
	RunFinder
}

// RunOfCheckout returns the key of the newest run that measured a checkout as it now is: its HEAD, with
// the same uncommitted changes if it has any. A back-filled run is none. Before the first commit it is [events.LastRun].
func RunOfCheckout(ctx context.Context, l CheckoutFinder, s ledger.Scope, at git.State) (string, error) {
	if at.Commit == "" {
		return events.LastRun, nil
	}
	for run, err := range newestRuns(ctx, l, s) {
		if err != nil {
			return "", err
		}
		if run.Retraction != nil || run.Backfill != "" || (run.Revision.Key != at.Commit && run.Pairing == nil) {
			continue
		}
		if detail, err := l.Run(ctx, s, run.Key); err != nil || measured(detail, at) {
			return run.Key, err
		}
	}
	what := fmt.Sprintf("HEAD (%.10s)", at.Commit)
	if at.Dirty {
		what += " with its uncommitted changes"
	}
	return "", kindError{fmt.Errorf("project %s has no run of %s", s.Project, what), ledger.ErrNotFound}
}

// newestRuns yields a project's runs, the one recorded last first, and then any error.
func newestRuns(ctx context.Context, l RunLister, s ledger.Scope) iter.Seq2[*ledger.RunSummary, error] {
	return func(yield func(*ledger.RunSummary, error) bool) {
		for filter := (ledger.RunFilter{Limit: 16}); ; filter.Limit = min(4*filter.Limit, 1024) {
			page, err := l.Runs(ctx, s, filter)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page {
				filter.Before = page[i].Position
				if !yield(&page[i], nil) {
					return
				}
			}
			if len(page) < filter.Limit {
				return
			}
		}
	}
}

// measured leaves out the baseline of two revisions, which is not what such a run judges.
func measured(run *ledger.RunDetail, at git.State) bool {
	return slices.ContainsFunc(run.Contexts, func(c *events.Context) bool {
		tree, dirty := c.Provenance.SubjectTree, c.Provenance.SubjectDirty == events.Dirty
		isBaseline := run.Pairing != nil && run.Pairing.Baseline == tree
		return c.Revision.Key == at.Commit && dirty == at.Dirty && (!dirty || tree == at.Tree) && !isBaseline
	})
}
