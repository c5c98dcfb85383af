package git

import (
	"context"
	"errors"
	"os"
	"strings"
)

// State is what a checkout holds. Commit is empty before the first one.
type State struct {
	Commit, Tree string
	Dirty        bool
}

// State returns HEAD, and the tracked files as they are on disk.
func (r *Repository) State(ctx context.Context) (s State, err error) {
	commits, err := r.Commits(ctx, "HEAD")
	head, born := commits["HEAD"]
	if !born {
		return s, err
	}
	s.Commit = head.ID
	s.Tree, s.Dirty, err = r.WorkingTree(ctx, head)
	return s, err
}

// WorkingTree returns the tree id of the tracked files as they are on disk, and
// whether they differ from head, the commit at HEAD. Untracked files do not count.
func (r *Repository) WorkingTree(ctx context.Context, head Commit) (tree string, dirty bool, err error) {
	status, err := r.status(ctx)
	if err != nil || status == "" {
		return head.Tree, false, err
	}
	if tree, err = r.writeTree(ctx); err != nil {
		return "", false, err
	}
	return tree, tree != head.Tree || hasEditedSubmodule(status), nil
}

func (r *Repository) status(ctx context.Context) (string, error) {
	return output(command(ctx, r.Root, "status", "--porcelain=v2", "--untracked-files=no", "--no-renames"))
}

// hasEditedSubmodule finds the one change that a tree id does not show.
func hasEditedSubmodule(status string) bool {
	for line := range strings.Lines(status) {
		if f := strings.Fields(line); len(f) > 2 && (strings.HasPrefix(f[2], "S.M") || strings.HasPrefix(f[2], "SCM")) {
			return true
		}
	}
	return false
}

// writeTree stages the tracked files in a scratch index and object store.
func (r *Repository) writeTree(ctx context.Context) (tree string, err error) {
	scratch, err := os.MkdirTemp("", "benchledger-tree-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	staged, err := r.newStage(scratch)
	if err != nil {
		return "", err
	}
	return staged.writeTree(ctx, "--update")
}
