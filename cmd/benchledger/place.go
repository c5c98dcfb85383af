package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/git"
)

const configName = "benchledger.toml"

// place is the store and the project that a command works on.
type place struct {
	store, project string
	// projectChosen says that the user named the project, by flag or in the config file.
	projectChosen bool
}

func (a *app) locate(ctx context.Context) (*place, error) {
	if a.place != nil {
		return a.place, nil
	}
	p := &place{store: cmp.Or(a.storeFlag, os.Getenv("BENCHLEDGER_STORE")), project: a.projectFlag}
	top, repositoryName := ".", ""
	if p.store == "" || p.project == "" {
		repo, err := git.Open(ctx, "")
		if err == nil {
			top, repositoryName = repo.Root, repo.Name
		} else if !errors.Is(err, git.ErrNoRepository) {
			return nil, err
		}
	}
	if p.project == "" {
		c, err := readConfig(".", top)
		if err != nil {
			return nil, err
		}
		p.project = c.Project
	}
	p.store, p.projectChosen = cmp.Or(p.store, filepath.Join(top, ".benchledger")), p.project != ""
	// Untoken first, so that a name copied from JSON means the same project.
	p.project = events.Token(events.Untoken(cmp.Or(p.project, repositoryName, "default")))
	a.place = p
	return p, nil
}

type config struct {
	Project string `toml:"project"`
}

// readConfig reads the config file of the first folder that has one.
func readConfig(folders ...string) (c config, err error) {
	for _, folder := range folders {
		path := filepath.Join(folder, configName)
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return c, err
		}
		text, err := runners.Text(file)
		if err == nil {
			err = toml.NewDecoder(text).DisallowUnknownFields().Decode(&c)
		}
		return c, errors.Join(explainTOML(path, err), file.Close())
	}
	return c, nil
}

func explainTOML(path string, err error) error {
	var unknown *toml.StrictMissingError
	var malformed *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: %q is not a setting", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	case errors.As(err, &malformed):
		line, _ := malformed.Position()
		cause := strings.TrimPrefix(malformed.Error(), "toml: ")
		if strings.HasPrefix(cause, "cannot ") { // the rest names Go types
			cause = "the value has the wrong type"
		}
		return fmt.Errorf(`%s:%d: %s; a setting looks like project = "name"`, path, line, cause)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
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
