package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/benchledger/benchledger/events"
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
	p := &place{store: cmp.Or(a.storeFlag, os.Getenv("BENCHLEDGER_STORE")), project: a.projectFlag}
	if p.server = a.serverFlag; p.server != "" && a.storeFlag != "" {
		return nil, errors.New("--store and --server name two ledgers; give one")
	} else if p.server == "" && a.storeFlag == "" {
		p.server = os.Getenv("BENCHLEDGER_SERVER")
	}
	var found checkout
	if p.store == "" || p.project == "" {
		var err error
		if found, err = a.findCheckout(ctx); err != nil {
			return nil, err
		}
	}
	if p.project == "" {
		c, err := a.config(ctx)
		if err != nil {
			return nil, err
		}
		p.project = c.Project
	}
	p.store, p.projectChosen = cmp.Or(p.store, filepath.Join(found.top, ".benchledger")), p.project != ""
	// Untoken first, so that a name copied from JSON means the same project.
	p.project = events.Token(events.Untoken(cmp.Or(p.project, found.name, "default")))
	a.place = p
	return p, nil
}

// checkout is the top and the name of the git checkout, or "." and "" outside one.
type checkout struct{ top, name string }

func (a *app) findCheckout(ctx context.Context) (checkout, error) {
	if a.checkout.top == "" {
		switch repo, err := git.Open(ctx, ""); {
		case err == nil:
			a.checkout = checkout{repo.Root, repo.Name}
		case errors.Is(err, git.ErrNoRepository):
			a.checkout.top = "."
		default:
			return checkout{}, err
		}
	}
	return a.checkout, nil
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
