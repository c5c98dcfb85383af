package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/runners/git"
)

// place is the store and the project that a command works on.
type place struct {
	store, project string
	// server, if set, is the URL that takes the place of the store.
	server string
	// projectChosen says that the user named the project, by flag or in the config file.
	projectChosen bool
}

func (a *app) locate(ctx context.Context) (*place, error) {
	if a.place != nil {
		return a.place, nil
	}
	if a.serverFlag != "" && a.storeFlag != "" {
		return nil, errors.New("--store and --server name two ledgers; give one")
	}
	p := &place{store: cmp.Or(a.storeFlag, os.Getenv("BENCHLEDGER_STORE")), project: a.projectFlag}
	if a.storeFlag == "" {
		p.server = cmp.Or(a.serverFlag, os.Getenv("BENCHLEDGER_SERVER"))
	}
	if p.project == "" {
		c, err := a.config(ctx)
		if err != nil {
			return nil, err
		}
		p.project = c.Project
	}
	p.projectChosen = p.project != ""
	if !p.projectChosen {
		found, err := a.findCheckout(ctx)
		if err != nil {
			return nil, err
		}
		p.project = cmp.Or(found.Name, "default")
	}
	// Untoken first, so that a name copied from JSON means the same project.
	p.project = events.Token(events.Untoken(p.project))
	if p.store == "" && p.server == "" {
		store, err := a.defaultStore(ctx)
		if err != nil {
			return nil, err
		}
		p.store = store
	}
	if !p.projectChosen && p.server == "" {
		p.project = cmp.Or(workflow.AdoptedProject(p.store), p.project)
	}
	a.place = p
	return p, nil
}

const plainStore = ".benchledger"

// defaultStore is in git's own folder, which "git clean" spares and worktrees share.
// It first gathers there any store that lies in one of them.
func (a *app) defaultStore(ctx context.Context) (string, error) {
	repo, err := a.findCheckout(ctx)
	if err != nil || repo.Root == "" {
		return plainStore, err
	}
	store := filepath.Join(repo.Shared(), "benchledger")
	tops, err := repo.Worktrees(ctx)
	if err != nil {
		return "", err
	}
	for _, top := range tops {
		old := filepath.Join(top, plainStore)
		err := ledger.Move(ctx, old, store, a.storeOptions(false))
		switch {
		case errors.Is(err, ledger.ErrServed) && !ledger.Exists(store):
			return old, nil // until the server stops
		case err != nil && ledger.Exists(old) && !ledger.Exists(store): // as in a read-only checkout
			a.say("warning", "the ledger stays at %s, where 'git clean' would delete it: %v", old, err)
			return old, nil
		case errors.Is(err, ledger.ErrServed):
			a.say("warning", "%v. Until then, answers lack its events", err)
		case err != nil && ledger.Exists(old):
			return "", fmt.Errorf("cannot merge the ledger at %s into %s: %w; to use it where it is, give --store", old, store, err)
		case err != nil:
			return "", err
		}
	}
	return store, nil
}

// findCheckout returns the zero repository outside a checkout.
func (a *app) findCheckout(ctx context.Context) (*git.Repository, error) {
	if a.checkout == nil {
		repo, err := git.Open(ctx, "")
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			return nil, err
		}
		a.checkout = cmp.Or(repo, &git.Repository{})
	}
	return a.checkout, nil
}

// currentBranch is empty outside a checkout, and on a detached head.
func (a *app) currentBranch(ctx context.Context) (string, error) {
	repo, err := a.findCheckout(ctx)
	if err != nil || repo.Root == "" {
		return "", err
	}
	return repo.Branch(ctx)
}

// author names who is at the keyboard, or whom the CI job runs for.
func author() string {
	name := cmp.Or(os.Getenv("BENCHLEDGER_AUTHOR"), os.Getenv("GITHUB_ACTOR"), os.Getenv("GITLAB_USER_LOGIN"))
	if name == "" {
		if account, err := user.Current(); err == nil {
			name = account.Username
		}
	}
	return cmp.Or(strings.ToValidUTF8(name, "?"), "unknown")
}
