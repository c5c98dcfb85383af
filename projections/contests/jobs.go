package contests

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Report is a job, and how it stands.
type Report struct {
	events.Job
	events.JobResult
	// Judge and Position are those of its report, if it has one.
	Judge    string `json:"judge,omitzero"`
	Position uint64 `json:"position,omitzero"`
}

func (c *Contest) lineKey(table projections.Table, j events.Job) projections.Key {
	return c.key(table).Uint(j.Round).Text(j.Machine).Text(j.Entrant)
}

func (c *Contest) reportKey(j events.Job) projections.Key {
	var final uint64
	if j.Final {
		final = 1
	}
	return c.lineKey(reports, j).Uint(j.Submission).Uint(final)
}

func (c *Contest) report(tx *projections.Tx, r *events.Record, e *events.JobReported) {
	projections.SetFact(tx, c.reportKey(e.Job), Report{e.Job, e.JobResult, r.Author, r.Position})
	if !e.Final {
		projections.SetVersion(tx, c.lineKey(progress, e.Job), e.Submission)
	}
}

// Report returns how a job stands.
func (c *Contest) Report(v *projections.View, j events.Job) Report {
	if r, ok := projections.Fact[Report](v, c.reportKey(j)); ok {
		return r
	}
	return Report{Job: j, JobResult: events.JobResult{State: events.JobWaiting}}
}

// Job returns that of a submission on the public seeds, in the latest round.
func (c *Contest) Job(entrant string, submission uint64, machine string) events.Job {
	return events.Job{Entrant: entrant, Submission: submission, Machine: machine, Round: c.Round}
}

// Reported counts an entrant's submissions that have had their turn on the public seeds.
func (c *Contest) Reported(v *projections.View, entrant, machine string) uint64 {
	n, _ := projections.Latest[uint64](v, c.lineKey(progress, c.Job(entrant, 0, machine)))
	return n
}

// Final returns the job of an entrant's final entry in a closed contest: the last submission that
// is not known to fail its build. If all do, it returns the last one's report.
func (c *Contest) Final(v *projections.View, e Entrant, machine string) (last Report) {
	for n := e.Submissions; n > 0; n-- {
		job := c.Job(e.Name, n, machine)
		r := c.Report(v, job)
		if r.State != events.JobUnbuilt {
			job.Final = true
			r = c.Report(v, job)
		}
		if r.State != events.JobUnbuilt {
			return r
		}
		if n == e.Submissions {
			last = r
		}
	}
	return last
}

// Line lists the jobs that an entrant waits for on a machine, in order, up to a limit unless that is 0.
func (c *Contest) Line(v *projections.View, e Entrant, machine string, limit int) (jobs []events.Job) {
	for n := c.Reported(v, e.Name, machine) + 1; n <= e.Submissions; n++ {
		jobs = append(jobs, c.Job(e.Name, n, machine))
		if len(jobs) == limit {
			return jobs
		}
	}
	if !c.Closed() {
		return jobs
	}
	if final := c.Final(v, e, machine); final.State == events.JobWaiting {
		jobs = append(jobs, final.Job)
	}
	return jobs
}

// Queue lists the jobs that wait for a machine, up to a limit for each entrant unless that is 0. Entrants take
// turns, so that nobody can hold the machine. Those who are disqualified wait for nothing.
func (c *Contest) Queue(v *projections.View, machine string, limit int) (jobs []events.Job) {
	type place struct {
		events.Job
		turn  int
		since uint64
	}
	var places []place
	for _, e := range c.Entrants(v) {
		line := c.Line(v, e, machine, limit)
		if line == nil || c.Disqualification(v, e.Name) != nil {
			continue
		}
		first, _ := c.Submission(v, e.Name, line[0].Submission)
		lastTurn := c.Report(v, c.Job(e.Name, c.Reported(v, e.Name, machine), machine))
		for turn, job := range line {
			places = append(places, place{job, turn, max(first.Position, lastTurn.Position)})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.since, b.since)) })
	for _, p := range places {
		jobs = append(jobs, p.Job)
	}
	return jobs
}
