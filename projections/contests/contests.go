// Package contests is the projection of contests: their rules, their submissions, and the jobs that judge those.
//
// Each submission is a job on each of the contest's machines, and an entrant's jobs are done in order. Once the
// contest is closed, the entrant's last submission that builds is one more job, on the final seeds. Which jobs
// wait follows from the log alone (jobs.go), so a queue can always be filled again. Package standings ranks the runs.
package contests

import (
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/corrections"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "contests", Version: 1, New: func() projections.Folder { return folder{} }}

// All of these start with the project and the contest.
const (
	states      projections.Table = "contests/state"      // → versions of Contest
	entrants    projections.Table = "contests/entrant"    // entrant → versions of Entrant
	submissions projections.Table = "contests/submission" // entrant, number → Submission
	keys        projections.Table = "contests/key"        // entrant, key → number
	reports     projections.Table = "contests/report"     // round, machine, entrant, number, final → Report
	progress    projections.Table = "contests/progress"   // round, machine, entrant → versions of how many submissions are reported
	hardware    projections.Table = "contests/hardware"   // round, machine → that of its first run
)

// Contest is a contest as it now stands. Its [events.Judging] is that of the latest round.
type Contest struct {
	events.ContestOpened
	Project  string      `json:"project"`
	Position uint64      `json:"position"`
	OpenedAt events.Time `json:"opened_at"`
	Round    uint64      `json:"round"`
	// ClosedAt and Secret are zero until it closes.
	ClosedAt events.Time   `json:"closed_at,omitzero"`
	Secret   events.Digest `json:"seeds_secret,omitzero"`
	// Published says that every reader may see the code.
	Published bool `json:"published,omitzero"`
}

// Closed reports whether the final seeds are revealed.
func (c *Contest) Closed() bool { return !c.Secret.IsZero() }

// Merged reports whether another ledger opened it. Otherwise the opening has the time of its entry in this log.
func (c *Contest) Merged(v *projections.View) bool {
	entry, ok := v.MarkAfter(c.Position)
	return ok && entry.Time != c.OpenedAt.Std().UnixNano()
}

// Overdue reports whether the deadline has passed at a time.
func (c *Contest) Overdue(now events.Time) bool {
	return !c.Deadline.IsZero() && now.Compare(c.Deadline) > 0
}

// Seeds returns those of a point of the plan: its own, or the final ones of a closed contest.
func (c *Contest) Seeds(sample events.Sample, final bool) []uint64 {
	if final {
		return events.FinalSeeds(c.Secret, len(sample.Seeds))
	}
	return sample.Seeds
}

func (c *Contest) key(table projections.Table) projections.Key {
	return table.Key().Text(c.Project).Text(c.Contest)
}

// Entrant is someone who has submitted.
type Entrant struct {
	Name        string
	Submissions uint64
	// Recent has the times of the submissions in the hour up to the last.
	Recent []events.Time
}

// Since returns the times of the submissions in the hour before now.
func (e *Entrant) Since(now events.Time) []events.Time {
	return slices.DeleteFunc(slices.Clone(e.Recent), func(t events.Time) bool { return now.Std().Sub(t.Std()) >= time.Hour })
}

// Submission is code that an entrant sent.
type Submission struct {
	Entrant  string        `json:"entrant"`
	Number   uint64        `json:"submission"`
	Archive  events.Digest `json:"archive"`
	Time     events.Time   `json:"time"`
	Position uint64        `json:"position"`
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	if e, ok := r.Body.(*events.RunStarted); ok && e.Contest != "" && e.Hardware != nil {
		c, _ := Find(&tx.View, r.Project, e.Contest)
		if _, known := c.Hardware(&tx.View, e.Machine); !known {
			projections.SetFact(tx, c.key(hardware).Uint(c.Round).Text(e.Machine), e.Hardware)
		}
	}
	event, ok := r.Body.(events.ContestEvent)
	if !ok {
		return
	}
	noteFiles(tx, r, event)
	c, _ := Find(&tx.View, r.Project, event.InContest())
	changed := true
	switch e := event.(type) {
	case *events.ContestOpened:
		c = Contest{ContestOpened: *e, Project: r.Project, Position: r.Position, OpenedAt: r.Time, Round: 1}
	case *events.ContestRejudged:
		c.Round, c.Judging = e.Round, e.Judging
	case *events.ContestClosed:
		c.ClosedAt, c.Secret = r.Time, e.Secret
	case *events.ContestPublished:
		c.Published = true
	case *events.SubmissionReceived:
		changed = false
		c.receive(tx, r, e)
	case *events.JobReported:
		changed = false
		c.report(tx, r, e)
	default:
		changed = false
	}
	if changed {
		projections.SetVersion(tx, c.key(states), c)
	}
}

func (c *Contest) receive(tx *projections.Tx, r *events.Record, e *events.SubmissionReceived) {
	was := c.Entrant(&tx.View, e.Entrant)
	n := was.Submissions + 1
	projections.SetVersion(tx, c.key(entrants).Text(e.Entrant), Entrant{e.Entrant, n, append(was.Since(r.Time), r.Time)})
	projections.SetFact(tx, c.key(submissions).Text(e.Entrant).Uint(n), Submission{e.Entrant, n, e.Archive, r.Time, r.Position})
	projections.SetFact(tx, c.key(keys).Text(e.Entrant).Text(e.Key), n)
}

// Find returns a contest.
func Find(v *projections.View, project, name string) (Contest, bool) {
	return projections.Latest[Contest](v, states.Key().Text(project).Text(name))
}

// All lists a project's contests, by name.
func All(v *projections.View, project string) (all []Contest) {
	for row := range v.Versions(states.Key().Text(project)) {
		all = append(all, projections.Decode[Contest](v, row.Value))
	}
	return all
}

// Entrant returns one, who may have no submissions yet.
func (c *Contest) Entrant(v *projections.View, name string) Entrant {
	e, _ := projections.Latest[Entrant](v, c.key(entrants).Text(name))
	e.Name = name
	return e
}

// Entrants lists those who have submitted, by name.
func (c *Contest) Entrants(v *projections.View) (all []Entrant) {
	for row := range v.Versions(c.key(entrants)) {
		all = append(all, projections.Decode[Entrant](v, row.Value))
	}
	return all
}

// Submission returns one of an entrant's.
func (c *Contest) Submission(v *projections.View, entrant string, number uint64) (Submission, bool) {
	return projections.Fact[Submission](v, c.key(submissions).Text(entrant).Uint(number))
}

// SubmissionWithKey returns the one that was sent under a key.
func (c *Contest) SubmissionWithKey(v *projections.View, entrant, key string) (Submission, bool) {
	number, _ := projections.Fact[uint64](v, c.key(keys).Text(entrant).Text(key))
	return c.Submission(v, entrant, number)
}

// Hardware returns what a machine's name stands for in the latest round.
func (c *Contest) Hardware(v *projections.View, machine string) (events.Hardware, bool) {
	return projections.Fact[events.Hardware](v, c.key(hardware).Uint(c.Round).Text(machine))
}

// Disqualification returns the one in force, or nil.
func (c *Contest) Disqualification(v *projections.View, entrant string) *corrections.Correction {
	if standing := corrections.InForce(v, &corrections.Correction{Project: c.Project, Contest: c.Contest, Entrant: entrant}); len(standing) > 0 {
		return &standing[0]
	}
	return nil
}
