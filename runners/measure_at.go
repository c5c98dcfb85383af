package runners

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchledger/benchledger/runners/internal/machine"
)

// Job is how a project is measured.
type Job struct {
	Argv []string
	// Build is a line of shell that runs first, once in each tree.
	Build string
	// Timeout bounds one run of the command, unless it is zero.
	Timeout time.Duration
	// Declared says that the project vouches for the command: it measures the tree in which it runs.
	Declared bool
}

// OwnTree reports whether the job is known to measure the tree in which it runs, given the user's folder.
func (j *Job) OwnTree(dir string) bool { return j.Declared || j.Driven(dir) }

// Driven reports whether its harness has a driver, and so can be run one benchmark at a time.
func (j *Job) Driven(dir string) bool { return findDriver(j.Argv, dir) != nil }

// BuildHere runs the job's build in a folder.
func (j *Job) BuildHere(ctx context.Context, dir string) error {
	return (&workplace{dir: dir}).build(ctx, j.Build, "the build")
}

// MeasureAt runs a job in a temporary worktree of a revision, and reads what it prints as a back-filled run.
// The error for a revision that cannot be built or measured is a [*Failure].
func MeasureAt(ctx context.Context, job Job, revision string, opts Options) (_ *Recording, err error) {
	opts = opts.withDefaults()
	opts.backfill = job.Backfill(opts)
	_, err = findFormat(opts.Format)
	if err := cmp.Or(err, (&recorder{opts: opts}).checkOptions()); err != nil { // no fault of the revision's
		return nil, err
	}
	c, err := openCheckout(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	commit, tree, err := c.find(ctx, revision)
	if err != nil {
		return nil, err
	}
	var w workplace
	if err := c.enter(ctx, &w, "A", commit, tree); err != nil {
		return nil, err
	}
	if err := w.build(ctx, job.Build, "the build"); err != nil {
		return nil, err
	}
	command, err := w.wholeCommand(ctx, job.Argv, job.Build != "", &opts)
	if err != nil {
		return nil, err
	}
	limited, cancel := withTimeout(ctx, job.Timeout)
	defer cancel()
	name := filepath.Base(job.Argv[0])
	output, err := runToEnd(limited, w.process(command), name)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return nil, &Failure{Message: fmt.Sprintf("%s timed out after %v", name, job.Timeout)}
	} else if err == nil && command.Output != "" {
		output, err = os.ReadFile(command.Output)
	}
	if err != nil {
		return nil, err
	}
	opts.Revision = commit.ID
	r, err := Read(ctx, []Input{readerInput("output of "+name, bytes.NewReader(output))}, opts)
	if err != nil && ctx.Err() == nil {
		return nil, &Failure{Message: err.Error()}
	} else if err == nil && !slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Results > run.Failed+run.Skipped }) {
		return nil, &Failure{Message: "every benchmark failed or was skipped"}
	}
	return r, err
}

// Backfill is the [events.PartOpened.Backfill] of what [MeasureAt] gives for the job on this machine.
func (j *Job) Backfill(opts Options) string {
	var here machine.Facts
	if opts.Machine == "" {
		here = here.Complete("")
	}
	return sha256Hex(fmt.Sprintf("%q %q %q %q %q %v", j.Argv, j.Build, opts.Format, opts.Suite, opts.Machine, here))[:2*keyBytes]
}

// withTimeout takes zero for none.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, timeout)
}
