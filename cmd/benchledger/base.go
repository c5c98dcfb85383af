package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners/git"
)

// mostUnlogged bounds the ancestors of a base that are read from git for one comparison.
const mostUnlogged = 10_000

// resolveBase sets the base to the merge base of a revision and REF. Where git
// does not know both, REF is taken as a revision that the ledger has.
func resolveBase(ctx context.Context, o *comparator.Options, revision, ref string) error {
	repo, err := git.Open(ctx, "")
	if err == nil {
		o.Base, err = repo.Base(ctx, revision, ref)
	}
	switch {
	case errors.Is(err, git.ErrNoRepository), errors.Is(err, git.ErrUnknownRevision):
		o.Base = &events.Base{Revision: events.Token(ref)}
		return nil
	case err != nil:
		return fmt.Errorf("--base: %w", err)
	case o.Base == nil: // the revision is on REF already, so it has no other base
		o.Base = &events.Base{Revision: revision}
	case o.Base.Revision == "":
		return nil
	}
	chain, err := repo.FirstParents(ctx, o.Base.Revision, mostUnlogged)
	o.BaseChain = chain.Commits
	return err
}
