package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const (
	localBranches  = "refs/heads/"
	remoteBranches = "refs/remotes/"
	originBranches = remoteBranches + "origin/"
)

// Branch returns the branch that is checked out, or "" for a detached head.
func (r *Repository) Branch(ctx context.Context) (string, error) {
	ref, err := lookup(command(ctx, r.Root, "symbolic-ref", "--quiet", "HEAD"))
	return branchName(ref), err
}

// IsTrunk reports whether a branch is the default one: that of origin/HEAD, else
// the first of main, master, trunk and develop that the repository has.
func (r *Repository) IsTrunk(ctx context.Context, branch string) (bool, error) {
	if branch == "" {
		return false, nil
	}
	trunk, err := r.trunk(ctx, branch)
	return branch == trunk, err
}

// trunk returns the default branch, or "". It also takes some branches to exist, as a CI job's may not in its clone.
func (r *Repository) trunk(ctx context.Context, existing ...string) (string, error) {
	usual := []string{"main", "master", "trunk", "develop"}
	args := []string{"for-each-ref", "--format=%(refname) %(symref)", originBranches + "HEAD"}
	for _, name := range usual {
		args = append(args, originBranches+name, localBranches+name)
	}
	out, err := output(command(ctx, r.Root, args...))
	for line := range strings.Lines(out) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ref == originBranches+"HEAD" && target != "" {
			return branchName(target), err
		}
		existing = append(existing, branchName(ref))
	}
	return cmp.Or(slices.DeleteFunc(usual, func(name string) bool { return !slices.Contains(existing, name) })...), err
}

// branchName returns the branch that a full ref names, without its remote, or "".
func branchName(ref string) string {
	name, ok := strings.CutPrefix(ref, localBranches)
	if remote, isRemote := strings.CutPrefix(ref, remoteBranches); isRemote {
		_, name, ok = strings.Cut(remote, "/")
	}
	if !ok {
		return ""
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}
