package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// measured is harness output that has been read, and how it came about.
type measured struct {
	*runners.Recording
	reading runners.Options
	// job printed it, unless it is from files, and took so long. failure is set if the job failed after printing results.
	job     runners.Job
	took    time.Duration
	failure error
}

// readCommand builds and runs a harness, showing its output, and reads what it printed.
func (a *app) readCommand(ctx context.Context, m *measured, argv []string, count bool) (err error) {
	m.job, err = a.job(ctx, argv, "")
	if err == nil {
		err = a.requireNewRun(ctx, m.reading.Project, "") // a shard may join a run that exists
	}
	if err == nil {
		err = a.interruptible(ctx, func(ctx context.Context) error { return m.job.BuildHere(ctx, m.reading.Dir) })
	}
	if err != nil {
		return a.explainFailure(err)
	}
	if err := runners.CheckBase(ctx, m.reading); err != nil { // it is no error yet, as the output may name revisions of its own
		a.say("warning", "%v", err)
	}
	var captured spool
	defer func() { err = errors.Join(err, captured.Close()) }()
	started, name := time.Now(), m.job.Argv[0]
	cmd := exec.CommandContext(ctx, name, m.job.Argv[1:]...)
	cmd.Env = runners.HarnessEnv()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, io.MultiWriter(&captured, a.stderr), a.stderr
	cmd.WaitDelay = 2 * time.Second // for a server that the harness left holding the pipe
	var exit *exec.ExitError
	if err := cmd.Run(); errors.As(err, &exit) && exit.Exited() {
		m.failure = fmt.Errorf("%s failed with %w", name, err)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("run %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	m.took = time.Since(started)
	if m.failure != nil { // its results are kept, even if it did not get to write its files
		m.reading.Attach = slices.DeleteFunc(slices.Clone(m.reading.Attach), func(path string) bool { return !namesFiles([]string{path}) })
	} else if count {
		if err := a.count(ctx, m); err != nil {
			return err
		}
	}
	output, err := captured.reader()
	if err != nil {
		return err
	}
	m.Recording, err = a.read(ctx, []runners.Input{{
		Name: "output of " + filepath.Base(name), ModTime: started,
		Open: func() (io.ReadCloser, error) { return io.NopCloser(output), nil },
	}}, m.reading)
	if err != nil && m.failure != nil {
		err = fmt.Errorf("%w; %w", m.failure, err)
	} else if m.failure != nil {
		m.Faults = append(m.Faults, m.failure)
	}
	return err
}

func (a *app) count(ctx context.Context, m *measured) error {
	err := a.interruptible(ctx, func(ctx context.Context) (err error) {
		m.reading.Counted, err = runners.Count(ctx, m.job, m.took, m.reading, a.progress.measuring)
		return err
	})
	if err != nil {
		return a.explainFailure(err)
	}
	for _, failure := range m.reading.Counted.Failures {
		a.showFailure(failure)
	}
	return nil
}

// explainFailure shows a command's failure with its last lines. Any other error is returned as it is.
func (a *app) explainFailure(err error) error {
	if failure, ok := errors.AsType[*runners.Failure](err); ok {
		a.showFailure(failure)
		return shownFailure{failure}
	}
	return err
}

// shownFailure ends the program without another word, and still has its words for a comment.
type shownFailure struct{ error }

func (shownFailure) Unwrap() error { return exitStatus(exitError) }

func (a *app) showFailure(f *runners.Failure) {
	a.say("error", "%v", f)
	a.quote(f.Output)
}

// quote shows the last lines that a command printed.
func (a *app) quote(output []string) {
	for _, line := range output {
		fmt.Fprintln(a.stderr, "  | "+render.Safe(strings.ReplaceAll(events.SafeText(line), "\t", "  ")))
	}
}
