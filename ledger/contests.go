package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/standings"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// ContestReader asks about contests.
type ContestReader interface {
	Contests(ctx context.Context, s Scope) ([]contests.Contest, error)
	Contest(ctx context.Context, s Scope, name string) (*ContestDetail, error)
	ContestStandings(ctx context.Context, s Scope, name string, f SpecFilter) (standings.Contest, error)
	Submissions(ctx context.Context, s Scope, contest string, f SubmissionFilter) ([]Submission, error)
	Queue(ctx context.Context, s Scope, contest string) ([]events.Job, error)
	ProveContest(ctx context.Context, s Scope, name string) (*proof.Proof, error)
}

// ContestRunner changes contests. Package workflow opens them, and is a judge.
type ContestRunner interface {
	Submit(ctx context.Context, project string, e Entry) (contests.Submission, error)
	CloseContest(ctx context.Context, project, name string) (Receipt, error)
	PutPrivate(ctx context.Context, project string, data []byte) (events.Digest, error)
	TakeJob(ctx context.Context, q JobQueue) (Assignment, error)
	RenewJob(ctx context.Context, q JobQueue, l Lease) error
	ReportJob(ctx context.Context, q JobQueue, b *events.Batch) (Receipt, error)
}

func findContest(v *projections.View, project, name string) (contests.Contest, error) {
	c, ok := contests.Find(v, project, name)
	if ok {
		return c, nil
	}
	var names []string
	for _, other := range contests.All(v, project) {
		names = append(names, other.Contest)
	}
	return c, notFoundf("project %s has no contest %.200q; it has %s", project, name, cmp.Or(strings.Join(names, ", "), "none"))
}

// onContest answers with a function of the contest that the question names.
func onContest[O, A any](read func(*projections.View, *contests.Contest, O) (A, error)) answerer[O, A] {
	return onView(func(v *projections.View, q question[O]) (answer A, _ error) {
		c, err := findContest(v, q.Project, q.name)
		if err != nil {
			return answer, err
		}
		return read(v, &c, q.options)
	})
}

var listContests = declare(&list[none, contests.Contest]{
	Route: wire.Route{ID: "listContests", Path: wire.ProjectPath + "/contests", Summary: "List contests"},
	csv:   ContestsCSV,
	answer: onView(func(v *projections.View, q question[none]) ([]contests.Contest, error) {
		return contests.All(v, q.Project), nil
	}),
})

// Contests lists a project's contests, by name.
func (q queries) Contests(ctx context.Context, s Scope) ([]contests.Contest, error) {
	return listContests.ask(ctx, q, s, "", none{})
}

// ContestsCSV writes a row for each contest.
func ContestsCSV(w *sheet.Writer, all []contests.Contest) {
	w.Header("contest spec category opened_at deadline closed_at round published")
	for _, c := range all {
		w.Row(sheet.Text(c.Contest), sheet.Text(c.Spec), sheet.Text(c.Category), sheet.Of(c.OpenedAt), sheet.Of(c.Deadline),
			sheet.Of(c.ClosedAt), sheet.Int(c.Round), sheet.Bool(c.Published))
	}
}

// ContestDetail is a contest, and what follows from it.
type ContestDetail struct {
	contests.Contest
	Signature string   `json:"signature"`
	Points    []string `json:"points"`
	// FinalSeeds is empty until it closes. A point with fewer seeds takes the first of them.
	FinalSeeds []uint64 `json:"final_seeds,omitempty"`
	Entrants   int      `json:"entrants"`
	// Waiting counts the jobs in the queue.
	Waiting int `json:"waiting"`
}

var getContest = declare(&single[none, *ContestDetail]{
	Route: wire.Route{ID: "getContest", Path: wire.ContestPath, Summary: "Get a contest's rules and state"},
	answer: onContest(func(v *projections.View, c *contests.Contest, _ none) (*ContestDetail, error) {
		spec, _ := catalog.FindSpec(v, c.Project, c.Spec)
		d := &ContestDetail{Contest: *c, Signature: spec.Text, Entrants: len(c.Entrants(v)), Waiting: len(queue(v, c))}
		for _, sample := range c.Plan {
			d.Points = append(d.Points, spec.Signature.PointName(sample.Point))
			if c.Closed() && len(sample.Seeds) > len(d.FinalSeeds) {
				d.FinalSeeds = c.Seeds(sample, true)
			}
		}
		return d, nil
	}),
})

// Contest returns one.
func (q queries) Contest(ctx context.Context, s Scope, name string) (*ContestDetail, error) {
	return getContest.ask(ctx, q, s, name, none{})
}

var getContestStandings = declare(&single[SpecFilter, standings.Contest]{
	Route:  wire.Route{ID: "getContestStandings", Path: wire.ContestPath + "/standings", Summary: "Get a contest's overall rank and boards"},
	params: specParams,
	answer: onContest(contestStandings),
})

func contestStandings(v *projections.View, c *contests.Contest, f SpecFilter) (s standings.Contest, err error) {
	spec, _ := catalog.FindSpec(v, c.Project, c.Spec)
	filter := standings.Filter{Machine: f.Machine}
	if f.Point != "" {
		if filter.Point, err = spec.Signature.ParsePoint(f.Point); err != nil {
			return s, fmt.Errorf("point: %w", err)
		}
	}
	s = standings.OfContest(v, c, spec, filter)
	if s.Boards == nil || !citesSpec(f.Spec, c.Spec) {
		return s, notFoundf("contest %s has no such board; it is of %s, on %s", c.Contest, c.Spec, strings.Join(c.Machines, ", "))
	}
	return s, nil
}

// ContestStandings ranks a contest.
func (q queries) ContestStandings(ctx context.Context, s Scope, name string, f SpecFilter) (standings.Contest, error) {
	return getContestStandings.ask(ctx, q, s, name, f)
}

// ContestStandingsCSV writes the overall ranks, as a board whose point is "overall", and then the boards.
func ContestStandingsCSV(w *sheet.Writer, s standings.Contest) {
	overall := standings.Board{Spec: s.Boards[0].Spec, Point: "overall", Category: s.Category, Contest: s.Contest}
	for _, o := range s.Overall {
		r := standings.Ranked{Rank: o.Rank, Implementation: o.Implementation}
		r.Seconds = o.Score
		if s.Category == events.Offline {
			r.Seconds, r.Throughput = 1/o.Score, o.Score
		}
		overall.Ranked = append(overall.Ranked, r)
	}
	StandingsCSV(w, append([]standings.Board{overall}, s.Boards...))
}

// SubmissionFilter narrows a list of submissions. Empty fields match everything.
type SubmissionFilter struct {
	Entrant string
	Number  uint64
}

// Submission is a submission, with its jobs in the latest round.
type Submission struct {
	contests.Submission
	Disqualified bool `json:"disqualified,omitzero"`
	// Verdict is failed if it failed on any machine's public seeds or is disqualified, and passed if it passed on them all.
	Verdict events.Verdict `json:"verdict"`
	Jobs    []JobStatus    `json:"jobs"`
}

// JobStatus is how a job stands, with the verdict of its run if it has one.
type JobStatus struct {
	contests.Report
	Verdict events.Verdict `json:"verdict"`
}

var listSubmissions = declare(&list[SubmissionFilter, Submission]{
	Route: wire.Route{ID: "listSubmissions", Path: wire.ContestPath + "/submissions", Summary: "List submissions with their jobs, newest first"},
	params: func(f *SubmissionFilter) wire.Params {
		return wire.Params{wire.Text("entrant", &f.Entrant, "Only this entrant's"), wire.Count("submission", &f.Number, "Only those with this number")}
	},
	csv:    SubmissionsCSV,
	answer: onContest(submissions),
})

func submissions(v *projections.View, c *contests.Contest, f SubmissionFilter) (all []Submission, _ error) {
	entrants := []contests.Entrant{c.Entrant(v, f.Entrant)}
	if f.Entrant == "" {
		entrants = c.Entrants(v)
	}
	status := func(r contests.Report) JobStatus {
		run, _ := runs.Find(v, c.Project, r.Run)
		outcome, _ := verdicts.Find(v, &run)
		return JobStatus{r, outcome.Verdict}
	}
	for _, e := range entrants {
		var finals []contests.Report
		for i := 0; c.Closed() && i < len(c.Machines); i++ {
			finals = append(finals, c.Final(v, e, c.Machines[i]))
		}
		out := c.Disqualification(v, e.Name) != nil
		for n := max(f.Number, 1); n <= min(cmp.Or(f.Number, e.Submissions), e.Submissions); n++ {
			s := Submission{Disqualified: out}
			s.Submission, _ = c.Submission(v, e.Name, n)
			for _, machine := range c.Machines {
				s.Jobs = append(s.Jobs, status(c.Report(v, c.Job(e.Name, n, machine))))
			}
			s.Verdict = s.sumUp()
			for _, final := range finals {
				if final.Final && final.Submission == n {
					s.Jobs = append(s.Jobs, status(final))
				}
			}
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b Submission) int { return cmp.Compare(b.Position, a.Position) })
	return all, nil
}

func (s *Submission) sumUp() events.Verdict {
	switch {
	case s.Disqualified || slices.ContainsFunc(s.Jobs, func(j JobStatus) bool { return j.Verdict == events.Failed }):
		return events.Failed
	case slices.ContainsFunc(s.Jobs, func(j JobStatus) bool { return j.Verdict != events.Passed }):
		return events.Undefined
	}
	return events.Passed
}

// Submissions lists a contest's, newest first.
func (q queries) Submissions(ctx context.Context, s Scope, contest string, f SubmissionFilter) ([]Submission, error) {
	return listSubmissions.ask(ctx, q, s, contest, f)
}

// SubmissionsCSV writes a row for each job.
func SubmissionsCSV(w *sheet.Writer, all []Submission) {
	w.Header("entrant submission time archive machine final state verdict run note")
	for _, s := range all {
		for _, j := range s.Jobs {
			w.Row(sheet.Text(s.Entrant), sheet.Int(s.Number), sheet.Of(s.Time), sheet.Of(s.Archive), sheet.Text(j.Machine), sheet.Bool(j.Final),
				sheet.Text(j.State), sheet.Text(j.Verdict), sheet.Text(j.Run), sheet.Text(j.Note))
		}
	}
}

func queue(v *projections.View, c *contests.Contest) (jobs []events.Job) {
	for _, machine := range c.Machines {
		jobs = append(jobs, c.Queue(v, machine, 0)...)
	}
	return jobs
}

var listQueue = declare(&list[none, events.Job]{
	Route:  wire.Route{ID: "listQueue", Path: wire.ContestPath + "/queue", Summary: "List the jobs that have no report yet, machine by machine"},
	answer: onContest(func(v *projections.View, c *contests.Contest, _ none) ([]events.Job, error) { return queue(v, c), nil }),
})

// Queue lists the jobs that wait or are being judged: machine by machine, in the order of their turns.
func (q queries) Queue(ctx context.Context, s Scope, contest string) ([]events.Job, error) {
	return listQueue.ask(ctx, q, s, contest, none{})
}
