package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Range returns the ids of the first-parent commits of A..B, oldest first. As in git, A is not
// among them, a side that is left out is HEAD, and a single revision stands for all its ancestors too.
func (r *Repository) Range(ctx context.Context, text string) ([]string, error) {
	names := []string{text}
	if from, to, two := strings.Cut(text, ".."); two && strings.HasPrefix(to, ".") {
		return nil, fmt.Errorf("%.80q has three dots; write the range as A..B", text)
	} else if two {
		names = []string{cmp.Or(to, "HEAD"), cmp.Or(from, "HEAD")}
	}
	commits, err := r.Commits(ctx, names...)
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--first-parent", "--reverse"}
	for i, name := range names {
		commit, known := commits[name]
		if !known {
			return nil, fmt.Errorf("%.80q: %w; check the name, or fetch it", name, ErrUnknownRevision)
		}
		args = append(args, strings.Repeat("^", i)+commit.ID)
	}
	out, err := output(command(ctx, r.Root, args...))
	if err == nil && out == "" {
		err = fmt.Errorf("%.80q holds no commit: A..B is those after A, up to B", text)
	}
	return strings.Fields(out), err
}

// BranchOf returns the branch that a commit belongs to: the default one if the commit is among its first parents,
// else another that has it, by choice the one that is checked out. trunk names the default one, unless it is empty.
func (r *Repository) BranchOf(ctx context.Context, id, trunk string) (branch string, isTrunk bool, _ error) {
	if trunk == "" {
		found, err := r.trunk(ctx)
		if err != nil {
			return "", false, err
		}
		trunk = found
	}
	out, err := output(command(ctx, r.Root, "for-each-ref", "--contains", id, "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)", localBranches, remoteBranches))
	if err != nil {
		return "", false, err
	}
	var others []string
	for ref := range strings.FieldsSeq(out) {
		if branchName(ref) != trunk {
			others = append(others, branchName(ref))
			continue
		}
		// The second id is the first parent of the oldest commit that came after it.
		after, err := output(command(ctx, r.Root, "rev-list", "--first-parent", "--reverse", "--parents", ref, "^"+id, "--"))
		if ids := strings.Fields(after); err != nil || len(ids) == 0 || ids[1] == id {
			return trunk, true, err
		}
	}
	current, err := r.Branch(ctx)
	if slices.Contains(others, current) {
		return current, false, err
	}
	return cmp.Or(others...), false, err
}
