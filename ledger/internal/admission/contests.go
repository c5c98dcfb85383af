package admission

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/runs"
)

func (s *Session) findContest(d *events.Draft, name string) (contests.Contest, error) {
	c, ok := contests.Find(&s.Tx.View, d.Project, name)
	if !ok {
		return c, refuse(d, "unknown contest %q in project %s", name, d.Project)
	}
	return c, nil
}

// contestEvent sends any event of a contest but a correction to its rule.
func (s *Session) contestEvent(d *events.Draft, event events.ContestEvent) error {
	if !s.batch.Merged() { // deadlines go by the ledger's clock, also an admin's
		d.Time = events.Time{}
	}
	if err := s.checkFiles(d, event); err != nil {
		return err
	}
	if e, ok := event.(*events.ContestOpened); ok {
		return s.contestOpened(d, e)
	}
	c, err := s.findContest(d, event.InContest())
	if err != nil {
		return err
	}
	switch e := event.(type) {
	case *events.ContestRejudged:
		return s.contestRejudged(d, &c, e)
	case *events.SubmissionReceived:
		return s.submissionReceived(d, &c, e)
	case *events.JobReported:
		return s.jobReported(d, &c, e)
	case *events.ContestClosed:
		if sha256.Sum256(e.Secret[:]) != c.Commitment {
			return refuse(d, "the secret is not the one that contest %s committed to", c.Contest)
		}
		if c.Closed() {
			return s.duplicate(0)
		}
	case *events.ContestPublished:
		if c.Published {
			return s.duplicate(0)
		}
		if !c.Closed() {
			return refuse(d, "contest %s is still open, so entrants could copy each other; close it first", c.Contest)
		}
	}
	return s.store(d)
}

// checkFiles keeps a caller who may not read every private file from opening one by its hash, which is public.
func (s *Session) checkFiles(d *events.Draft, event events.ContestEvent) error {
	c := s.caller
	if c == nil || (!c.Restricted && c.Project == "") {
		return nil
	}
	for _, f := range contests.Named(d.Project, event) {
		if f.Hash != c.Uploaded && f.Borrowed(&s.Tx.View) {
			return forbid(d, "the file %s is kept for another purpose or project; to use it here takes an admin token for all projects", f.Hash)
		}
	}
	return nil
}

// now is when an event counts as sent. A merged one met its deadline in its own ledger.
func (s *Session) now(d *events.Draft) events.Time {
	if d.Time.IsZero() {
		return s.Now
	}
	return d.Time
}

func (s *Session) contestOpened(d *events.Draft, e *events.ContestOpened) error {
	if c, ok := contests.Find(&s.Tx.View, d.Project, e.Contest); ok && c.Commitment == e.Commitment {
		return s.duplicate(c.Position)
	} else if ok {
		return refuse(d, "contest %s was opened at position %d; give this one another name", e.Contest, c.Position)
	}
	if !e.Deadline.IsZero() && e.Deadline.Compare(s.now(d)) <= 0 {
		return refuse(d, "the deadline, %s, has passed: by the ledger's clock it is %s", e.Deadline, s.now(d))
	}
	if err := s.checkUnit(d, e.Category.Quantity()); err != nil { // or every run would be refused
		return err
	}
	return s.storeJudging(d, e.Spec, &e.Judging)
}

func (s *Session) contestRejudged(d *events.Draft, c *contests.Contest, e *events.ContestRejudged) error {
	switch {
	case e.Round == c.Round+1:
		return s.storeJudging(d, c.Spec, &e.Judging)
	case e.Round < c.Round && s.batch.Merged(), e.Round == c.Round && e.Archive == c.Archive:
		return s.duplicate(0)
	}
	return refuse(d, "contest %s is in round %d, so the next is not %d", c.Contest, c.Round, e.Round)
}

func (s *Session) storeJudging(d *events.Draft, id string, j *events.Judging) error {
	spec, err := s.findSpec(d, id)
	if err != nil {
		return err
	}
	for i, sample := range j.Plan {
		if err := spec.Signature.CheckPoint(sample.Point); err != nil {
			return refuse(d, "plan[%d]: %v", i, err)
		}
	}
	return s.store(d)
}

func (s *Session) submissionReceived(d *events.Draft, c *contests.Contest, e *events.SubmissionReceived) error {
	v, now := &s.Tx.View, s.now(d)
	if earlier, ok := c.SubmissionWithKey(v, e.Entrant, e.Key); ok && earlier.Archive == e.Archive {
		return s.duplicate(earlier.Position)
	} else if ok {
		return refuse(d, "the key %q was used at position %d for other code", e.Key, earlier.Position)
	}
	entrant := c.Entrant(v, e.Entrant)
	switch recent, out := entrant.Since(now), c.Disqualification(v, e.Entrant); {
	case c.Closed():
		return refuse(d, "contest %s closed at %s", c.Contest, c.ClosedAt)
	case c.Overdue(now):
		return refuse(d, "the deadline of contest %s was %s, and by the ledger's clock it is %s", c.Contest, c.Deadline, now)
	case out != nil:
		return refuse(d, "%s is disqualified from contest %s: %s", e.Entrant, c.Contest, out.Reason)
	case uint64(len(recent)) >= c.PerHour:
		wait := recent[0].Std().Add(time.Hour).Sub(now.Std()).Truncate(time.Second) + time.Second
		return refuse(d, "the limit is %d submissions an hour, and %s has made those; submit again in %v", c.PerHour, e.Entrant, wait)
	}
	return s.store(d)
}

func (s *Session) jobReported(d *events.Draft, c *contests.Contest, e *events.JobReported) error {
	v := &s.Tx.View
	switch earlier := c.Report(v, e.Job); {
	case earlier.JobResult == e.JobResult:
		return s.duplicate(earlier.Position)
	case earlier.State != events.JobWaiting:
		return refuse(d, "%s reported this job at position %d, and it counts once", earlier.Judge, earlier.Position)
	case !slices.Contains(c.Machines, e.Machine):
		return refuse(d, "%q is not a machine of contest %s", e.Machine, c.Contest)
	case !slices.Equal(c.Line(v, c.Entrant(v, e.Entrant), e.Machine, 1), []events.Job{e.Job}):
		return refuse(d, "this is not the job that %s waits for on %s, in round %d", e.Entrant, e.Machine, c.Round)
	case e.State != events.JobJudged:
		return s.store(d)
	}
	run, err := s.findRun(d, e.Run, runs.Judged)
	if err != nil {
		return err
	}
	if problem := misfit(v, c, e.Job, &run); problem != "" {
		return refuse(d, "run %s cannot count for this job: %s", run.Key, problem)
	}
	return s.store(d)
}

// misfit says how a run departs from what the contest pinned, if it does. It may leave out the points that the entrant does not claim.
func misfit(v *projections.View, c *contests.Contest, job events.Job, run *runs.Run) string {
	switch {
	case run.Contest != c.Contest || run.Implementation != job.Entrant || run.Machine != job.Machine:
		return "it is of another contest, entrant or machine"
	case !run.Complete || run.Replay:
		return "it is unfinished, or a replay"
	case run.Spec != c.Spec || run.Category != c.Category:
		return "it has another spec or category"
	case string(projections.Encode(v, run.Bundle)) != string(projections.Encode(v, c.Bundle)):
		return "it has another bundle or bar"
	}
	pinned := map[string]events.Sample{}
	for _, sample := range c.Plan {
		pinned[runs.PointKey(sample.Point)] = sample
	}
	for _, sample := range runs.Plan(v, run.Position) {
		if !slices.Equal(sample.Seeds, c.Seeds(pinned[runs.PointKey(sample.Point)], job.Final)) {
			return "it has other points or seeds"
		}
	}
	return ""
}

// contestRunStarted takes the place of the rules on claims and hardware: a contest has its own.
func (s *Session) contestRunStarted(d *events.Draft, e *events.RunStarted) error {
	c, err := s.findContest(d, e.Contest)
	if err != nil {
		return err
	}
	if known, ok := c.Hardware(&s.Tx.View, e.Machine); ok && (e.Hardware == nil || known != *e.Hardware) {
		return refuse(d, "in contest %s, machine %q is known as %q, not %q; judge on that hardware, or start again on this with 'benchledger contest rejudge'", c.Contest, e.Machine, known, e.Hardware)
	}
	if err := s.checkUnit(d, e.Category.Quantity()); err != nil {
		return err
	}
	return s.storeJudging(d, e.Spec, &events.Judging{Plan: e.Plan})
}

func (s *Session) checkEntrant(d *events.Draft, contest, entrant string) error {
	c, err := s.findContest(d, contest)
	if err == nil && c.Entrant(&s.Tx.View, entrant).Submissions == 0 {
		return refuse(d, "%q has submitted nothing to contest %s", entrant, contest)
	}
	return err
}

// checkContestRights says what a restricted caller may do about contests. It comes before the
// rules, whose answers would tell of the secret.
func (s *Session) checkContestRights(d *events.Draft) error {
	c := s.caller
	switch e := d.Body.(type) {
	case *events.SubmissionReceived:
		if e.Entrant != c.Author {
			return forbid(d, "the token submits as %q, not as %q", c.Author, e.Entrant)
		} else if e.Archive != c.Uploaded { // or a hash from the log would open another's code
			return forbid(d, "a submission comes with its code; use 'benchledger submit'")
		}
		return nil
	case *events.JobReported:
		if !c.Judge {
			return forbid(d, "only a judge reports jobs")
		}
		return nil
	case events.ContestEvent:
		return forbid(d, "running a contest takes an admin token")
	case *events.RunStarted:
		if c.Judge != (e.Contest != "") {
			return forbid(d, "judges, and only they, report a contest's runs")
		}
		for _, contest := range contests.All(&s.Tx.View, d.Project) {
			if !c.Judge && slices.Contains(contest.Machines, e.Machine) {
				return forbid(d, "machine %q belongs to contest %s, and only its judges report runs on it", e.Machine, contest.Contest)
			}
		}
		return nil
	case *events.CaseFinished, *events.RunFinished:
		return nil
	}
	if c.Judge {
		return forbid(d, "a judge reports only jobs and their runs")
	}
	return nil
}
