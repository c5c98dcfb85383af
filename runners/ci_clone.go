package runners

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/ci"
)

// Clone is the checkout of a CI job, which often has just one commit.
type Clone struct {
	// Lands says that the job is of the default branch, so that its results belong in the history.
	Lands bool
	// Unasked says that it would land, but runs outside CI. On someone's own computer, nothing is published unasked.
	Unasked bool
	// Base is the [Options.Base] for the job: a branch that is no pull request is judged against the default one.
	Base string
	// LacksChange says that the job is for a pull request, and has checked out the branch that it is proposed for.
	LacksChange bool

	placer
	at git.Commit
	// target is the branch that the job's base is on, if it has one.
	target string
}

// OpenClone finds out what the job in the options' folder is for.
func OpenClone(ctx context.Context, opts Options) (*Clone, error) {
	r := &recorder{opts: opts.withDefaults()}
	r.job = ci.Detect(r.opts.Getenv)
	repo, err := git.Open(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	commits, err := repo.Commits(ctx, head)
	c := &Clone{Base: opts.Base, placer: placer{r, repo, r.job.Trigger(r.opts.Getenv)}, at: commits[head]}
	if c.at.ID == "" {
		return nil, cmp.Or(err, errors.New("the checkout has no commit"))
	}
	branch, branchErr := c.branch(ctx, c.at)
	trunk, trunkErr := repo.Trunk(ctx)
	isTrunk, err := c.isTrunk(ctx, branch)
	switch request := c.trigger.Request; {
	case request != nil:
		c.target = request.Target
		// The job of a request that was merged is on the target too, which then has the change.
		c.LacksChange = request.OnTarget && c.at.ID == c.trigger.Commit && r.opts.Getenv("GITHUB_EVENT_NAME") != "pull_request"
	case isTrunk:
		c.Lands = r.job.Provider != "" || r.opts.Getenv("CI") != ""
		c.Unasked = !c.Lands
	case branch != "":
		c.target = cmp.Or(c.trigger.DefaultBranch, trunk)
		c.Base = cmp.Or(c.Base, c.target)
	}
	r.opts.Base = c.Base
	return c, cmp.Or(branchErr, trunkErr, err)
}

// CheckBase returns the error that the options' base will give for results of the checkout, if there is one.
func CheckBase(ctx context.Context, opts Options) error {
	if opts.Base == "" || opts.Revision != "" {
		return nil
	}
	c, err := OpenClone(ctx, opts)
	if err != nil {
		return nil //nolint:nilerr // without a checkout, a base is only a name
	}
	_, err = c.place(ctx, c.at.ID, c.at, true)
	return err
}

// Parent returns the commit before the job's, or "".
func (c *Clone) Parent() string { return append(slices.Clip(c.at.Parents), "")[0] }

// Deepen fetches until the clone has the job's base, and its ancestors back to one that the ledger has measured.
// env has more variables for git. It gives up at 4,096 commits.
func (c *Clone) Deepen(ctx context.Context, remote string, env []string, measured map[string]bool) (err error) {
	for _, depth := range []int{16, 256, 4096} {
		from, length, enough := c.reach(ctx, measured)
		if enough {
			return nil
		} else if length >= depth { // a fetch would cut off what is there
			continue
		}
		if !c.repo.Shallow() {
			depth = 0
		}
		err = c.repo.FetchCommit(ctx, remote, env, cmp.Or(from, c.at.ID), depth)
		if branch := cmp.Or(c.target, c.trigger.Branch); branch != "" && (err != nil || from == "") {
			err = c.repo.FetchBranch(ctx, remote, env, branch, depth)
		}
		if err != nil || depth == 0 {
			break
		}
	}
	return err
}

// reach returns the commit from which history is followed back, and how many of its first parents the clone has. from is empty while the base is unknown.
func (c *Clone) reach(ctx context.Context, measured map[string]bool) (from string, length int, enough bool) {
	const most = 4096
	p, err := c.place(ctx, c.at.ID, c.at, true)
	from = c.at.ID
	if p.Base != nil {
		from = p.Base.Revision
	}
	if err != nil || from == "" { // fetching may cure it, and otherwise the gate says what is wrong
		return "", 0, false
	}
	chain, _ := c.repo.FirstParents(ctx, from, most)
	earlier := slices.DeleteFunc(slices.Clone(chain.Commits), func(id string) bool { return id == c.at.ID })
	if len(chain.Commits) > 0 && (chain.Parent == "" || !c.repo.Shallow()) {
		return from, len(chain.Commits), true
	}
	return from, len(chain.Commits), slices.ContainsFunc(earlier, func(id string) bool { return measured[id] || len(measured) == 0 })
}
