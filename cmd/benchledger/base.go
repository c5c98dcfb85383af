package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners/git"
)

// mostBaseAncestors bounds the ancestors of a base that are read from git for one comparison.
const mostBaseAncestors = 10_000

// applyBase applies --base, if it is given, to a recorded run, and returns how to refer to the run.
// Git is asked between two openings of the ledger, so that nobody waits for it.
func (a *app) applyBase(ctx context.Context, ref, base string, o *comparator.Options) (string, error) {
	if base == "" {
		return ref, nil
	}
	run, err := ask(ctx, a, func(ctx context.Context, s *session) (*ledger.RunDetail, error) { return s.findRun(ctx, ref) })
	if err != nil {
		return "", err
	}
	return run.Key, resolveBase(ctx, o, cmp.Or(run.Revision.Key, run.Submission), base, a.asOfFlag != "")
}

// resolveBase sets the base to the merge base of a revision and REF. Where git
// does not know both, the ledger looks for REF among its revisions and branches.
// So it does for a branch in a question about the past, since branches move.
func resolveBase(ctx context.Context, o *comparator.Options, revision, ref string, past bool) error {
	repo, err := git.Open(ctx, "")
	if err == nil {
		o.Base, err = repo.Base(ctx, revision, ref)
	}
	moved := past && err == nil && (o.Base == nil || o.Base.Branch != "")
	switch {
	case moved, errors.Is(err, git.ErrNoRepository), errors.Is(err, git.ErrUnknownRevision), errors.Is(err, git.ErrNoMergeBase):
		o.Base = &events.Base{Revision: events.Token(ref)}
		return nil
	case err != nil:
		return fmt.Errorf("--base: %w", err)
	case o.Base == nil: // the revision is on REF already, so it has no other base
		o.Base = &events.Base{Revision: revision}
	case o.Base.Revision == "":
		return nil
	}
	chain, err := repo.FirstParents(ctx, o.Base.Revision, mostBaseAncestors)
	o.BaseChain = chain.Commits
	return err
}
