package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
)

// Entry is code for a contest.
type Entry struct {
	Contest string
	// Entrant is by default the caller's name. Only an admin may give another.
	Entrant string
	// Key makes the entry safe to send again. Give each a new one.
	Key string
	// Archive is what bundle.Solution.Pack returns.
	Archive []byte
}

func batchOf(project string, body events.Body) (*events.Batch, error) {
	b := events.NewBatch()
	return b, b.Add(events.Event{Project: project, Body: body})
}

// Submit stores an entry's code, and then the event that names it. When it returns, both are durable.
func (l *Ledger) Submit(ctx context.Context, project string, e Entry) (s contests.Submission, err error) {
	event := &events.SubmissionReceived{OfContest: events.OfContest{Contest: e.Contest}, Entrant: e.Entrant, Key: e.Key, Archive: sha256.Sum256(e.Archive)}
	sender := l.options.Author
	if c := admission.CallerOf(ctx); c != nil {
		uploader := *c
		sender, uploader.Uploaded = c.Author, event.Archive
		ctx = admission.WithCaller(ctx, uploader)
	}
	if event.Entrant == "" {
		event.Entrant = sender
	}
	b, err := batchOf(project, event)
	if err == nil {
		_, err = l.DryRun(ctx, b) // so that code which is refused takes no room
	}
	if err == nil {
		_, err = l.ownContest(ctx, project, e.Contest)
	}
	if err == nil {
		_, err = l.PutPrivate(ctx, project, e.Archive)
	}
	if err == nil {
		_, err = l.Append(ctx, b)
	}
	if err != nil {
		return s, err
	}
	return query(ctx, l, AsOf{}, func(v *projections.View) (contests.Submission, error) {
		c, err := findContest(v, project, e.Contest)
		s, _ := c.SubmissionWithKey(v, event.Entrant, e.Key)
		return s, err
	})
}

// CloseContest ends submissions, and reveals the final seeds. Closing it again changes nothing.
func (l *Ledger) CloseContest(ctx context.Context, project, name string) (Receipt, error) {
	c, err := l.ownContest(ctx, project, name)
	if err != nil {
		return Receipt{}, err
	}
	secret, err := l.readPrivate(ctx, c.Commitment)
	event := &events.ContestClosed{OfContest: c.OfContest}
	if err == nil {
		err = event.Secret.UnmarshalBinary(secret)
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("the secret of the final seeds: %w", err)
	}
	b, err := batchOf(project, event)
	if err != nil {
		return Receipt{}, err
	}
	return l.Append(ctx, b)
}

// ownContest returns a contest that this ledger can run.
func (l *Ledger) ownContest(ctx context.Context, project, name string) (contests.Contest, error) {
	var merged bool
	c, err := query(ctx, l, AsOf{}, func(v *projections.View) (contests.Contest, error) {
		c, err := findContest(v, project, name)
		merged = c.Merged(v)
		return c, err
	})
	if err == nil && merged && l.lacks(ctx, c.Commitment) {
		err = invalid{fmt.Errorf("contest %s was merged from another ledger, without its private files; use that ledger, or one restored from its backup", name)}
	}
	return c, err
}

// JobQueue names the jobs of a contest on one of its machines.
type JobQueue struct{ Project, Contest, Machine string }

// JobHold is how long a job stays with a judge who does not renew it.
const JobHold = 15 * time.Second

func shortHash(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:24]
}

func (q JobQueue) inJournal() journal.Queue {
	return journal.Queue{Name: shortHash(q.Project, q.Contest, q.Machine), Hold: JobHold}
}

// Assignment is the answer to a judge who asks for work.
type Assignment struct {
	// Job is nil if every job that is due is with another judge. Due counts those, and this one.
	Job *events.Job `json:"job,omitzero"`
	Due int         `json:"due"`
	// Lease is for [Ledger.RenewJob], and Archive the hash of the code.
	Lease   string           `json:"lease,omitzero"`
	Archive events.Digest    `json:"archive,omitzero"`
	Contest contests.Contest `json:"contest"`
}

// Lease is a judge's word on a job: that it is still at work or, with Release, no longer.
type Lease struct {
	Lease   string `json:"lease"`
	Release bool   `json:"release,omitzero"`
}

// TakeJob hands a job to a judge, for [JobHold]. A contest whose deadline has passed is closed first.
func (l *Ledger) TakeJob(ctx context.Context, q JobQueue) (Assignment, error) {
	c, err := l.ownContest(ctx, q.Project, q.Contest)
	switch {
	case err != nil:
	case !slices.Contains(c.Machines, q.Machine):
		err = invalid{fmt.Errorf("%.200q is not a machine of contest %s, which has %s", q.Machine, c.Contest, strings.Join(c.Machines, ", "))}
	case !c.Closed() && c.Overdue(events.At(l.options.Now())):
		_, err = l.CloseContest(admission.WithCaller(ctx, admission.Caller{Author: "the deadline"}), q.Project, q.Contest)
	}
	if err != nil {
		return Assignment{}, err
	}
	due, err := l.dueJobs(ctx, q)
	for err == nil && due.Due > 0 {
		var name, lease string
		name, lease, err = l.journal.Lease(ctx, q.inJournal(), due.names)
		if err != nil || name == "" {
			break
		}
		// Another judge may have reported it, and given it back, since the log was asked.
		due, err = l.dueJobs(ctx, q)
		if i := slices.Index(due.names, name); i >= 0 {
			due.Job, due.Archive, due.Lease = &due.jobs[i], due.archives[i], lease
			break
		}
		err = errors.Join(err, l.journal.Renew(ctx, q.inJournal(), lease, true))
	}
	return due.Assignment, l.closedOr(err)
}

// dueJobs is an assignment without its job yet, and the jobs that it may get, with their names in the queue.
type dueJobs struct {
	Assignment
	jobs     []events.Job
	names    []string
	archives []events.Digest
}

func (l *Ledger) dueJobs(ctx context.Context, q JobQueue) (dueJobs, error) {
	return query(ctx, l, AsOf{}, func(v *projections.View) (dueJobs, error) {
		c, err := findContest(v, q.Project, q.Contest)
		due := dueJobs{jobs: c.Queue(v, q.Machine, 1)}
		due.Due, due.Contest = len(due.jobs), c
		for _, job := range due.jobs {
			s, _ := c.Submission(v, job.Entrant, job.Submission)
			due.names = append(due.names, shortHash(job.Entrant, fmt.Sprint(job.Submission, job.Round, job.Final)))
			due.archives = append(due.archives, s.Archive)
		}
		return due, err
	})
}

// RenewJob keeps a job with its judge for another [JobHold], or gives it back.
func (l *Ledger) RenewJob(ctx context.Context, q JobQueue, lease Lease) error {
	err := l.journal.Renew(ctx, q.inJournal(), lease.Lease, lease.Release)
	if errors.Is(err, journal.ErrNoLease) {
		return invalid{err}
	}
	return l.closedOr(err)
}

// ReportJob appends a job's run, if it has one, and its [events.JobReported]. It is the only append that a judge may make.
func (l *Ledger) ReportJob(ctx context.Context, q JobQueue, b *events.Batch) (Receipt, error) {
	var last *events.JobReported
	var reports int
	runs := map[string]bool{}
	for d, err := range b.Drafts() {
		if err != nil {
			return Receipt{}, err
		}
		last, _ = d.Body.(*events.JobReported)
		e, inRun := d.Body.(events.RunEvent)
		switch {
		case d.Project != q.Project:
			return Receipt{}, invalid{fmt.Errorf("a report in project %s has an event of project %s", q.Project, d.Project)}
		case inRun:
			key, _ := e.InRun()
			runs[key] = true
		default:
			reports++
		}
	}
	if last == nil || last.Contest != q.Contest || last.Machine != q.Machine {
		return Receipt{}, invalid{fmt.Errorf("a report ends with the %s event of contest %s on %.200q", events.TypeJobReported, q.Contest, q.Machine)}
	}
	delete(runs, last.Run)
	if reports > 1 || len(runs) > 0 { // another run would count for nothing, yet be shown, and could take a machine's name
		return Receipt{}, invalid{fmt.Errorf("a report has only its %s event, and the run that this names", events.TypeJobReported)}
	}
	return l.Append(ctx, b)
}
