package git

import (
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
	usual := []string{"main", "master", "trunk", "develop"}
	rank := slices.Index(usual, branch)
	args := []string{"for-each-ref", "--format=%(refname) %(symref)", originBranches + "HEAD"}
	for _, better := range usual[:max(rank, 0)] {
		args = append(args, originBranches+better, localBranches+better)
	}
	out, err := output(command(ctx, r.Root, args...))
	outranked := false
	for line := range strings.Lines(out) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ref == originBranches+"HEAD" && target != "" {
			return branch == branchName(target), err
		}
		outranked = outranked || slices.Contains(usual, branchName(ref))
	}
	return rank >= 0 && !outranked, err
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
