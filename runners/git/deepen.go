package git

import (
	"context"
	"os"
	"strconv"
)

// Shallow reports whether the clone lacked old commits when it was opened.
func (r *Repository) Shallow() bool { return r.shallow }

// Trunk returns the name of the default branch, or "".
func (r *Repository) Trunk(ctx context.Context) (string, error) { return r.trunk(ctx) }

// FetchCommit fetches a commit by its id. A depth of 0 is all that precedes it. env has more variables for git.
func (r *Repository) FetchCommit(ctx context.Context, remote string, env []string, id string, depth int) error {
	// A hook may be a file of the code under test, and would inherit env.
	args := []string{"-c", "core.hooksPath=" + os.DevNull, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"}
	if depth > 0 {
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	cmd := command(ctx, r.Root, append(args, "--", remote, id)...)
	cmd.Env = append(append(cmd.Env, "GIT_TERMINAL_PROMPT=0"), env...)
	_, err := output(cmd)
	return err
}

// FetchBranch is [Repository.FetchCommit] for a branch, which is then known as origin's.
func (r *Repository) FetchBranch(ctx context.Context, remote string, env []string, branch string, depth int) error {
	return r.FetchCommit(ctx, remote, env, "+"+localBranches+branch+":"+originBranches+branch, depth)
}
