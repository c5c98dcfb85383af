package git

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
)

var (
	// ErrUnknownRevision says that a name is no commit of the clone.
	ErrUnknownRevision = errors.New("git knows no such revision")
	// ErrNoMergeBase says that the clone has no common ancestor of two commits.
	ErrNoMergeBase = errors.New("git finds no merge base")
)

// DeepenAdvice is the cure for a clone that is too shallow to find a merge base.
const DeepenAdvice = "fetch more history: 'git fetch --unshallow', fetch-depth: 0 on GitHub Actions, or GIT_DEPTH: 0 on GitLab"

// Base returns what a revision is judged against when it is proposed for ref:
// their merge base, or nil if that is the revision itself. A ref that only origin
// has is found too. If a shallow clone cannot tell, the base has only its Branch.
func (r *Repository) Base(ctx context.Context, revision, ref string) (*events.Base, error) {
	commits, err := r.Commits(ctx, revision, ref, originBranches+ref)
	if err != nil {
		return nil, err
	}
	name := ref
	if _, known := commits[name]; !known {
		name = originBranches + ref
	}
	target, known := commits[name]
	if !known {
		return nil, fmt.Errorf("%.80q: %w", ref, ErrUnknownRevision)
	}
	own, known := commits[revision]
	if !known {
		return nil, fmt.Errorf("%.80q: %w", revision, ErrUnknownRevision)
	}
	id, err := r.mergeBase(ctx, own, target)
	if err != nil || id == own.ID {
		return nil, err
	}
	full, err := lookup(command(ctx, r.Root, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name))
	if err != nil {
		return nil, err
	}
	base := &events.Base{Revision: id, Branch: branchName(full)}
	switch {
	case id == "" && !r.shallow:
		return nil, fmt.Errorf("%w with %.80q: the histories are unrelated", ErrNoMergeBase, ref)
	case id == "" && base.Branch == "":
		return nil, fmt.Errorf("%w with %.80q in this shallow clone; %s", ErrNoMergeBase, ref, DeepenAdvice)
	}
	if commits, err = r.Commits(ctx, id); err != nil {
		return nil, err
	}
	base.Time = events.At(commits[id].Time)
	base.Trunk, err = r.IsTrunk(ctx, base.Branch)
	return base, err
}

// mergeBase returns "" if there is none. It first looks at the true parents,
// which git's own walk does not see at the edge of a shallow clone.
func (r *Repository) mergeBase(ctx context.Context, a, b Commit) (string, error) {
	switch {
	case slices.Contains(a.Parents, b.ID):
		return b.ID, nil
	case slices.Contains(b.Parents, a.ID):
		return a.ID, nil
	}
	return lookup(command(ctx, r.Root, "merge-base", a.ID, b.ID))
}
