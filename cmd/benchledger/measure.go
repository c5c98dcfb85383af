package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners"
)

// measureSection is the project's word that its command measures the checkout in which it runs.
type measureSection struct {
	// Command is a line of shell, or a list of arguments.
	Command any    `toml:"command"`
	Build   string `toml:"build"`
}

func (m *measureSection) argv() (argv []string, err error) {
	switch command := m.Command.(type) {
	case nil:
		return nil, nil
	case string:
		return runners.SplitLine(command), nil
	case []any:
		for _, item := range command {
			if word, ok := item.(string); ok {
				argv = append(argv, word)
			}
		}
		if len(argv) == len(command) {
			return argv, nil
		}
	}
	return nil, errors.New("measure.command must be a line of shell or a list of strings")
}

var errNoCommand = errors.New(`give "--" and a command, or a command under [measure] in ` + configName)

// hasOwnCommand reports whether the project names one. A file that cannot be read is reported later.
func (a *app) hasOwnCommand(ctx context.Context) bool {
	c, _ := a.config(ctx)
	return c.Measure != nil && c.Measure.Command != nil
}

// job returns how to measure. Without argv it is the project's own command; a build takes the place of the project's.
func (a *app) job(ctx context.Context, argv []string, build string) (runners.Job, error) {
	c, err := a.config(ctx)
	if err != nil {
		return runners.Job{}, err
	}
	section := cmp.Or(c.Measure, &measureSection{})
	own, err := section.argv()
	if err != nil {
		return runners.Job{}, fmt.Errorf("%s: %w", c.path, err)
	}
	job := runners.Job{Argv: argv, Build: build}
	if len(argv) == 0 {
		job.Argv = own
	}
	if len(job.Argv) == 0 {
		return job, errNoCommand
	}
	if c.Measure != nil && (own == nil || slices.Equal(own, job.Argv) || section.Command == strings.Join(job.Argv, " ")) {
		job.Declared, job.Build = true, cmp.Or(build, section.Build)
	}
	return job, nil
}
