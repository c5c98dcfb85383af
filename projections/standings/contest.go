package standings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/internal/stats"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Contest is a contest's standings: on the public seeds while it is open, and on the final ones once it is closed.
type Contest struct {
	Contest  string          `json:"contest"`
	Category events.Category `json:"category"`
	Closed   bool            `json:"closed"`
	// Final says that it is closed, and that the judges have a result for every final entry.
	Final bool `json:"final"`
	// Waiting counts the entries, on each machine, whose latest code awaits a judge or a rejudge.
	Waiting int       `json:"waiting"`
	Overall []Overall `json:"overall"`
	Boards  []Board   `json:"boards"`
}

// Overall is the place of an entry that is ranked on every board.
type Overall struct {
	Rank           int    `json:"rank"`
	Implementation string `json:"implementation"`
	// Score is the geometric mean over the boards: of seconds, or in the Offline category of throughput.
	Score float64 `json:"score"`
	// Partial says that one of those scores is, which ranks it below every entry without such a score.
	Partial bool `json:"partial,omitzero"`
}

// entry is what counts of an entrant on a machine: a run, or else a state and its reason.
type entry struct {
	name    string
	run     *runs.Run
	outcome verdicts.Outcome
	// older says that a later submission has no run.
	older, waiting, unbuilt bool
	state                   State
	reason                  string
}

// OfContest ranks a contest. With a filter, the overall rank is over the boards that it leaves.
func OfContest(v *projections.View, c *contests.Contest, spec catalog.Spec, f Filter) Contest {
	s := Contest{Contest: c.Contest, Category: c.Category, Closed: c.Closed()}
	entrants, entries := c.Entrants(v), map[string][]entry{}
	for _, machine := range contestMachines(c, f) {
		for _, entrant := range entrants {
			e := findEntry(v, c, entrant, machine)
			entries[machine] = append(entries[machine], e)
			if e.waiting {
				s.Waiting++
			}
		}
	}
	for _, h := range contestHeadings(c, spec, f) {
		for i := range entries[h.Machine] {
			h.addEntry(&entries[h.Machine][i], h.point)
		}
		h.order()
		s.Boards = append(s.Boards, h.Board)
	}
	s.Final, s.Overall = s.Closed && s.Waiting == 0, overall(s.Boards, c.Category)
	return s
}

func contestMachines(c *contests.Contest, f Filter) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(c.Machines)), func(m string) bool { return f.Machine != "" && m != f.Machine })
}

func contestHeadings(c *contests.Contest, spec catalog.Spec, f Filter) (all []heading) {
	plan := slices.SortedFunc(slices.Values(c.Plan), func(a, b events.Sample) int { return spec.Signature.ComparePoints(a.Point, b.Point) })
	for _, sample := range plan {
		if f.Point != nil && spec.Signature.ComparePoints(f.Point, sample.Point) != 0 {
			continue
		}
		for _, machine := range contestMachines(c, f) {
			b := Board{Spec: spec.ID, Point: spec.Signature.PointName(sample.Point), Machine: machine, Category: c.Category, Contest: c.Contest}
			all = append(all, heading{b, sample.Point})
		}
	}
	return all
}

// findEntry takes the final entry in a closed contest, and otherwise the last submission that has a run.
func findEntry(v *projections.View, c *contests.Contest, entrant contests.Entrant, machine string) entry {
	e := entry{name: entrant.Name, state: StateNotRun, reason: "it awaits a judge"}
	if out := c.Disqualification(v, e.name); out != nil {
		e.state, e.reason = StateDisqualified, out.Reason
		return e
	}
	latest := c.Report(v, c.Job(e.name, entrant.Submissions, machine))
	if c.Closed() {
		latest = c.Final(v, entrant, machine)
	}
	e.take(v, c, &latest)
	e.waiting = e.run == nil && latest.State != events.JobUnbuilt
	for n := c.Reported(v, e.name, machine); e.run == nil && !c.Closed() && n > 0; n-- {
		if earlier := c.Report(v, c.Job(e.name, n, machine)); earlier.State == events.JobJudged {
			latest = earlier
			e.take(v, c, &latest)
		}
	}
	e.older = latest.Submission != entrant.Submissions
	return e
}

func (e *entry) take(v *projections.View, c *contests.Contest, r *contests.Report) {
	const awaitsRejudge = "; it awaits a rejudge"
	if r.State != events.JobJudged {
		if r.State != events.JobWaiting {
			e.reason, e.unbuilt = fmt.Sprintf("submission %d: %s", r.Submission, r.Note), r.State == events.JobUnbuilt
		}
		if r.State == events.JobAbandoned {
			e.reason += awaitsRejudge
		}
		return
	}
	run, _ := runs.Find(v, c.Project, r.Run)
	if run.Retraction != nil {
		e.reason = fmt.Sprintf("the run of submission %d was retracted", r.Submission) + awaitsRejudge
		return
	}
	e.run = &run
	e.outcome, _ = verdicts.Find(v, &run)
}

func (b *Board) addEntry(e *entry, point events.Point) {
	i := slices.IndexFunc(e.outcome.Points, func(p verdicts.Point) bool { return p.Name == b.Point })
	switch {
	case e.run == nil:
		b.Unranked = append(b.Unranked, Unranked{Implementation: e.name, State: e.state, Reason: e.reason, Unbuilt: e.unbuilt})
	case i < 0: // a judge runs every point that the code claims
		b.add(catalog.Claim{Implementation: e.name, Coverage: &events.Coverage{}}, point, nil, code{})
	default:
		c := &cell{}
		c.absorb(attemptOf(e.run, e.outcome.Points[i]))
		b.add(catalog.Claim{Implementation: e.name}, point, c, code{})
		if last := len(b.Ranked) - 1; last >= 0 && b.Ranked[last].Implementation == e.name {
			b.Ranked[last].OlderCode = e.older
		}
	}
}

func overall(boards []Board, category events.Category) (all []Overall) {
	logs, partial := map[string][]float64{}, map[string]bool{}
	for _, b := range boards {
		for _, r := range b.Ranked {
			logs[r.Implementation] = append(logs[r.Implementation], stats.Log(r.Value()))
			partial[r.Implementation] = partial[r.Implementation] || r.Partial
		}
	}
	for name, each := range logs {
		if len(each) == len(boards) {
			slices.Sort(each) // so that the same scores in another order tie
			all = append(all, Overall{Implementation: name, Score: stats.Exp(stats.Mean(each)), Partial: partial[name]})
		}
	}
	sign := 1.0
	if category == events.Offline {
		sign = -1
	}
	slices.SortFunc(all, func(a, b Overall) int {
		return cmp.Or(wholeFirst(a.Partial, b.Partial), cmp.Compare(sign*a.Score, sign*b.Score), cmp.Compare(a.Implementation, b.Implementation))
	})
	for i := range all {
		all[i].Rank = i + 1
		if i > 0 && all[i].Score == all[i-1].Score && all[i].Partial == all[i-1].Partial {
			all[i].Rank = all[i-1].Rank
		}
	}
	return all
}
