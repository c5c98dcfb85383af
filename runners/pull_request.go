package runners

import (
	"cmp"
	"context"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
)

// isProposed reports whether a commit may hold the change of the job's pull
// request. A job can check out its merge commit, its head, or its target.
func (pl placer) isProposed(commit git.Commit, checkout bool, branch string) bool {
	switch request := pl.trigger.Request; {
	case request == nil:
		return false
	case commit.ID == pl.trigger.Commit:
		return !request.OnTarget
	case commit.ID == request.Head || pl.isTestMerge(commit):
		return true
	default:
		return checkout && commit.ID != request.TargetTip && commit.ID != request.MergeBase && branch != request.Target
	}
}

// isTheChange reports whether the provider itself says that a commit holds the change.
func (pl placer) isTheChange(commit git.Commit) bool {
	request := pl.trigger.Request
	return commit.ID == request.Head || commit.ID == pl.trigger.Commit && !request.OnTarget
}

// isTestMerge tells the provider's merge commit from a head that is itself a merge.
func (pl placer) isTestMerge(commit git.Commit) bool {
	request := pl.trigger.Request
	if len(commit.Parents) != 2 || commit.ID == request.Head {
		return false
	}
	return commit.Parents[1] == request.Head || request.Merged && cmp.Or(pl.trigger.Commit, commit.ID) == commit.ID
}

// requestBase returns the base of a pull request's commit, or nil if the target has the commit or is unknown.
func (pl placer) requestBase(ctx context.Context, commit git.Commit) (*events.Base, error) {
	request := pl.trigger.Request
	switch {
	case pl.isTestMerge(commit):
		return pl.baseAt(ctx, commit.Parents[0], request.Target)
	case commit.ID == request.MergeBase, request.Target == "":
		return nil, nil
	case commit.ID == request.Head && request.MergeBase != "":
		return pl.baseAt(ctx, request.MergeBase, request.Target)
	case commit.ID == pl.trigger.Commit && request.Merged && request.TargetTip != "": // squashed or rebased onto the target
		return pl.baseAt(ctx, request.TargetTip, request.Target)
	}
	for _, ref := range []string{"refs/remotes/origin/" + request.Target, request.TargetTip, "refs/heads/" + request.Target} {
		base, err := pl.repo.Base(ctx, commit.ID, ref)
		switch {
		case errors.Is(err, git.ErrUnknownRevision) || errors.Is(err, git.ErrNoMergeBase):
		case base == nil:
			return nil, err
		case base.Revision != "":
			base.Branch = request.Target
			return base, err
		}
	}
	return &events.Base{Branch: request.Target}, nil
}
