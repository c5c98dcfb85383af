package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/ci"
)

// placer finds the branch and the base of a revision.
type placer struct {
	*recorder
	repo    *git.Repository
	trigger ci.Trigger
}

// placeParts gives each context its [events.Placement].
func (r *recorder) placeParts(ctx context.Context, parts []*part, v *revisions) error {
	keys := map[string]bool{}
	for _, p := range parts {
		for _, s := range p.sections {
			keys[s.context.Revision.Key] = true
		}
	}
	if r.opts.Base != "" && len(keys) > 1 {
		return fmt.Errorf("--base is for one revision, and the input holds %d; leave it out", len(keys))
	}
	pl, commits := placer{r, v.repo, r.job.Trigger(r.opts.Getenv)}, v.byID()
	if t := &pl.trigger; t.Request != nil && t.Commit == "" && t.Request.Head == "" { // only the checkout says what the job is for
		t.Commit = v.commits[head].ID
	}
	type subject struct {
		key      string
		checkout bool
	}
	found := map[subject]events.Placement{}
	for _, p := range parts {
		for _, s := range p.sections {
			key := s.context.Revision.Key
			id := subject{key, key == v.commits[head].ID && (p.unnamed || r.opts.Revision != "")}
			placement, done := found[id]
			// A history is the same whichever job records it.
			if history := len(keys) > 1 || p.opened.Imported; !done && (id.checkout || !history || r.opts.Base != "") {
				var err error
				if placement, err = pl.place(ctx, key, commits[key], id.checkout); err != nil {
					return err
				}
				found[id] = placement
			}
			placement.Trunk = placement.Trunk || p.opened.Imported
			s.context.Placement = placement
		}
	}
	return nil
}

// place takes the zero commit for a revision that git does not know.
func (pl placer) place(ctx context.Context, key string, commit git.Commit, checkout bool) (p events.Placement, err error) {
	if commit.ID == "" {
		p.Base, err = pl.namedBase(ctx, key)
		return p, err
	}
	if pl.opts.backfill != "" { // what is checked out, and what the job is for, say nothing of it
		p.Branch, p.Trunk, err = pl.repo.BranchOf(ctx, commit.ID, pl.trigger.DefaultBranch)
		return p, err
	}
	if checkout {
		if p.Branch, err = pl.branch(ctx, commit); err != nil {
			return p, err
		}
	}
	proposed := pl.isProposed(commit, checkout, p.Branch)
	if proposed {
		if p.Base, err = pl.requestBase(ctx, commit); err != nil {
			return p, err
		}
		proposed = p.Base != nil || pl.isTheChange(commit)
	}
	if request := pl.trigger.Request; !proposed && request != nil && request.Relayed && pl.opts.Revision == "" {
		pl.warnf("this job follows a pull request's, but %.12s is not its head; for that request's results, check out %s or give it as --revision", commit.ID, request.Head)
		proposed = true
	}
	switch request := pl.trigger.Request; {
	case !checkout || request == nil:
	case proposed:
		p.Branch = request.Branch
	case p.Branch == "": // the job went back to measure the target
		p.Branch = request.Target
	}
	if pl.opts.Base != "" {
		if p.Base, err = pl.askedBase(ctx, commit, p.Base); err != nil {
			return p, fmt.Errorf("--base: %w", err)
		}
	}
	if !proposed { // a fork's branch may have the trunk's name
		p.Trunk, err = pl.isTrunk(ctx, p.Branch)
	}
	if p.Base == nil || err != nil {
		return p, err
	}
	if p.Base.Revision == "" {
		pl.warnf("this clone cannot tell where the revision left %s, so the comparison goes by time; %s", p.Base.Branch, git.DeepenAdvice)
	}
	p.Base.Trunk, err = pl.isTrunk(ctx, p.Base.Branch)
	return p, err
}

// branch takes the job's word, unless the job has checked out something else.
func (pl placer) branch(ctx context.Context, commit git.Commit) (string, error) {
	if t := pl.trigger; t.Branch != "" && cmp.Or(t.Commit, commit.ID) == commit.ID {
		return t.Branch, nil
	}
	return pl.repo.Branch(ctx)
}

func (pl placer) isTrunk(ctx context.Context, branch string) (bool, error) {
	if trunk := pl.trigger.DefaultBranch; trunk != "" {
		return branch == trunk, nil
	}
	return pl.repo.IsTrunk(ctx, branch)
}

// askedBase follows --base. A pull request's own base may say what a shallow clone cannot.
func (pl placer) askedBase(ctx context.Context, commit git.Commit, ofRequest *events.Base) (*events.Base, error) {
	base, err := pl.repo.Base(ctx, commit.ID, pl.opts.Base)
	if errors.Is(err, git.ErrUnknownRevision) {
		name := strings.TrimPrefix(pl.opts.Base, "origin/")
		if ofRequest != nil && (name == ofRequest.Revision || name == ofRequest.Branch) {
			return ofRequest, nil
		}
		return nil, fmt.Errorf("%w; check the name, or fetch it", err)
	}
	if base != nil && base.Revision == "" && ofRequest != nil && ofRequest.Branch == base.Branch {
		return ofRequest, nil
	}
	return base, err
}

// namedBase follows --base for a revision that git does not know, and so has no merge base.
func (pl placer) namedBase(ctx context.Context, key string) (*events.Base, error) {
	name := pl.opts.Base
	if name == "" || events.Token(name) == key {
		return nil, nil
	}
	return pl.baseAt(ctx, name, "")
}

// baseAt returns the base with a given name, which need not be a commit of the clone.
func (pl placer) baseAt(ctx context.Context, name, branch string) (*events.Base, error) {
	base := &events.Base{Revision: events.Token(name), Branch: branch}
	if pl.repo == nil {
		return base, nil
	}
	commits, err := pl.repo.Commits(ctx, name)
	if commit, known := commits[name]; known {
		base.Revision, base.Time = commit.ID, events.At(commit.Time)
	}
	return base, err
}
