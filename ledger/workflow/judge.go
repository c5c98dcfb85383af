package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/runners/bundle"
)

// Judge works through the jobs of a contest on one machine.
type Judge struct {
	ledger.JobQueue
	Caller
	// Run has the sandbox or the wrapper, the variables to pass, and whom to tell of progress.
	Run bundle.Options
	// UntilIdle ends the work when no job is left, also with other judges.
	UntilIdle bool
	// Reported is told of each job that this judge ended. For one that the bundle failed on, it gets the cause.
	Reported func(report *events.JobReported, cause error)

	// bundle is the archive of the latest job's.
	bundle []byte
}

// Work takes and judges jobs until ctx ends. While the ledger cannot be reached, it waits. A fault that would
// spoil every job, such as a bundle that does not build here, is an error, and leaves the job to other judges.
func (j *Judge) Work(ctx context.Context) error {
	for {
		due, took, err := j.turn(ctx)
		if err != nil || (due == 0 && j.UntilIdle) {
			return cmp.Or(ctx.Err(), err)
		}
		if !took {
			pause(ctx)
		}
	}
}

// turn does a job if there is one. The judges of one computer take turns, since they would spoil each other's times.
func (j *Judge) turn(ctx context.Context) (due int, took bool, err error) {
	lock := flock.New(filepath.Join(os.TempDir(), "benchledger-judge.lock"), flock.SetPermissions(0o644))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return 0, false, fmt.Errorf("wait for this computer's other judges: %w", err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	var a ledger.Assignment
	var served bool
	err = j.ask(ctx, func(l ledger.API) (err error) {
		_, opened := l.(*ledger.Ledger)
		served = !opened
		a, err = l.TakeJob(ctx, j.JobQueue)
		return err
	})
	if err != nil || a.Job == nil {
		return a.Due, false, err
	}
	if served { // otherwise the queue ends when the store is closed, and opening it again would only disturb the clock
		defer j.hold(ctx, a.Lease)()
	}
	return a.Due, true, j.do(ctx, &a)
}

// hold renews a lease until release is called. A renewal that fails costs at most a job done twice, which counts once.
func (j *Judge) hold(ctx context.Context, lease string) (release func()) {
	renew := func(release bool) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ledger.JobHold/5)
		defer cancel()
		_ = j.once(ctx, func(l ledger.API) error {
			return l.RenewJob(ctx, j.JobQueue, ledger.Lease{Lease: lease, Release: release})
		})
	}
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				renew(true)
				return
			case <-time.After(ledger.JobHold / 3):
				renew(false)
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
	}
}

func (j *Judge) do(ctx context.Context, a *ledger.Assignment) error {
	job := bundle.Job{Contest: a.Contest.Contest, Job: *a.Job, Bundle: j.bundle}
	if a.Job.Final {
		job.Seeds = a.Contest.Seeds(a.Contest.Plan[0], true)
	}
	err := j.ask(ctx, func(l ledger.API) (err error) {
		if hashOf(job.Bundle) != a.Contest.Archive {
			job.Bundle, err = l.Private(ctx, j.Project, a.Contest.Archive)
		}
		if err == nil {
			job.Code, err = l.Private(ctx, j.Project, a.Archive)
		}
		return err
	})
	if err != nil {
		return err
	}
	j.bundle = job.Bundle
	options := j.Run
	options.Project, options.Category, options.Warn = j.Project, a.Contest.Category, j.Warn
	done, err := job.Do(ctx, options)
	if err != nil {
		return err
	}
	return j.report(ctx, done)
}

func (j *Judge) report(ctx context.Context, done *bundle.JobDone) error {
	if done.Output != nil {
		// The first line makes the file this project's own, though another's build may say the same.
		done.Output = fmt.Appendf(nil, "The build's messages, in project %s:\n%s", j.Project, done.Output)
		done.Report.Output = hashOf(done.Output)
	}
	b, err := batchOf(j.Project, append(done.Run, &done.Report)...)
	if err != nil {
		return err
	}
	err = j.ask(ctx, func(l ledger.API) (err error) {
		if done.Output != nil {
			_, err = l.PutPrivate(ctx, j.Project, done.Output)
		}
		if err == nil {
			_, err = l.ReportJob(ctx, j.JobQueue, b)
		}
		return err
	})
	if errors.Is(err, ledger.ErrRefused) && !j.stillDue(ctx, done.Report.Job) { // another judge came first, or a new round began
		j.Warn(fmt.Sprintf("submission %d of %s no longer needs this run: %v", done.Report.Submission, done.Report.Entrant, err))
		return nil
	}
	if err == nil && j.Reported != nil {
		j.Reported(&done.Report, done.Cause)
	}
	return err
}

func (j *Judge) stillDue(ctx context.Context, job events.Job) (due bool) {
	err := j.ask(ctx, func(l ledger.API) error {
		queue, err := l.Queue(ctx, ledger.Scope{Project: j.Project}, j.Contest)
		due = slices.Contains(queue, job)
		return err
	})
	return due || err != nil
}
