package dashboard

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/standings"
)

// mostQueued is how many waiting jobs a contest's page lists.
const mostQueued = 50

type contestPage struct {
	*ledger.ContestDetail
	// Others lead to the project's contests, if it has several.
	Others       []link
	State, Stage render.Cell
	Rules        facts
	Submit       string
	// Boards are the columns of Entrants.
	Boards   []link
	Entrants []entrantRow
	Queue    []queueRow
}

type entrantRow struct {
	Link link
	// Rank is 0 for an entrant who is not ranked on every board.
	Rank        int
	Score, Note string
	Bar         template.HTML
	Cells       []gridCell
}

type queueRow struct {
	Link link
	events.Job
	Seeds string
}

// findContest returns the contest that the visit names, or else the newest.
func (v *visit) findContest() (c *ledger.ContestDetail, others []link, _ error) {
	all, err := v.ledger.Contests(v.ctx, v.scope)
	if err != nil {
		return nil, nil, err
	}
	wanted, newest := v.param("contest"), uint64(0)
	for _, one := range all {
		if v.param("contest") == "" && one.Position > newest {
			wanted, newest = one.Contest, one.Position
		}
	}
	if wanted == "" {
		return nil, nil, notFoundf("the project has no contest")
	}
	for i := 0; i < len(all) && len(all) > 1; i++ {
		others = append(others, link{render.Safe(all[i].Contest), v.link(to("contest", "contest", all[i].Contest)), all[i].Contest == wanted})
	}
	c, err = v.ledger.Contest(v.ctx, v.scope, wanted)
	return c, others, err
}

func (v *visit) entrantLink(contest, entrant string) link {
	return link{Text: render.Safe(entrant), URL: v.link(to("entrant", "contest", contest, "name", entrant))}
}

func contestView(v *visit) (*model, error) {
	c, others, err := v.findContest()
	if err != nil {
		return nil, err
	}
	contest := c.Contest.Contest
	s, err := v.ledger.ContestStandings(v.ctx, v.scope, contest, ledger.SpecFilter{})
	if err != nil {
		return nil, err
	}
	queue, err := v.ledger.Queue(v.ctx, v.scope, contest)
	if err != nil {
		return nil, err
	}
	p := &contestPage{ContestDetail: c, Others: others, State: report.ContestState(&c.Contest), Stage: report.Stage(&s)}
	report.ContestFacts(c, func(name, value string) { p.Rules.add(strings.ToUpper(name[:1])+name[1:], value, "") })
	if !c.Closed() && v.site == nil {
		p.Submit = report.Hints{}.Submit(contest)
	}
	p.rank(v, &s)
	for _, job := range queue[:min(len(queue), mostQueued)] {
		p.Queue = append(p.Queue, queueRow{v.entrantLink(contest, job.Entrant), job, report.Seeds(job)})
	}
	m := &model{Title: "Contest " + render.Safe(contest), template: "contest", section: "contest", Body: p}
	return m.offerData(func() (report.Answer, error) { return report.ContestStandings(s), nil }), nil
}

func (p *contestPage) rank(v *visit, s *standings.Contest) {
	for i := range s.Boards {
		b := &s.Boards[i]
		title := b.Point
		if len(p.Machines) > 1 {
			title += " on " + b.Machine
		}
		p.Boards = append(p.Boards, link{Text: render.Safe(title), URL: v.link(addressOf(b))})
	}
	var order []string
	var limit float64
	for _, o := range s.Overall {
		order, limit = append(order, o.Implementation), max(limit, o.Score)
	}
	for i, row := range v.grid(order, s.Boards) {
		e := entrantRow{Link: v.entrantLink(s.Contest, row.Implementation), Cells: row.Cells}
		if i < len(s.Overall) {
			o := s.Overall[i]
			e.Rank, e.Score, e.Note = o.Rank, report.OverallScore(s, o.Score), report.OverallNote(o)
			e.Bar = chart.Score(o.Score, chart.Span{}, limit)
		}
		p.Entrants = append(p.Entrants, e)
	}
}

const submissionsPerPage = 20

type entrantPage struct {
	Contest      link
	Disqualified bool
	Submissions  []submissionCard
	Pages        []link
}

type submissionCard struct {
	*ledger.Submission
	Jobs []jobRow
	// Code is the line that fetches it.
	Code string
}

type jobRow struct {
	Machine, Seeds, Note string
	Tag                  render.Cell
	Run                  link
	// Output has the messages of a failed build, if the reader may see them.
	Output string
	// Failed has the first few cases that did not pass, of Failures.
	Failed   []report.FailedCase
	Failures int
}

func entrantView(v *visit) (*model, error) {
	c, _, err := v.findContest()
	if err != nil {
		return nil, err
	}
	contest, entrant := c.Contest.Contest, v.param("name")
	all, err := v.ledger.Submissions(v.ctx, v.scope, contest, ledger.SubmissionFilter{Entrant: entrant})
	if err != nil {
		return nil, err
	}
	if len(all) == 0 || entrant == "" {
		return nil, notFoundf("%.100q has submitted nothing to contest %s", entrant, contest)
	}
	p := &entrantPage{Contest: link{Text: render.Safe(contest), URL: v.link(to("contest", "contest", contest))}, Disqualified: all[0].Disqualified}
	m := &model{Title: "Submissions of " + render.Safe(entrant), template: "entrant", section: "contest", Body: p}
	m.offerData(func() (report.Answer, error) { return report.Submissions(all), nil })
	page, err := v.number("page", 1)
	if err != nil {
		return nil, err
	}
	for i, chunk := range slices.Collect(slices.Chunk(all, submissionsPerPage)) {
		if len(all) > submissionsPerPage {
			text := fmt.Sprintf("%d to %d", chunk[0].Number, chunk[len(chunk)-1].Number)
			p.Pages = append(p.Pages, link{text, v.link(v.at.with("page", fmt.Sprint(i+1))), i+1 == page})
		}
		for j := 0; i+1 == page && j < len(chunk) && err == nil; j++ {
			err = p.add(v, contest, &chunk[j])
		}
	}
	return m, err
}

func (p *entrantPage) add(v *visit, contest string, s *ledger.Submission) error {
	const mostFailed = 3
	judged, err := v.examine(s)
	if err != nil {
		return err
	}
	card := submissionCard{Submission: s, Code: report.Hints{}.Line("contest", "code", contest, s.Entrant, "SOLUTION", "--submission", fmt.Sprint(s.Number))}
	for _, j := range s.Jobs {
		row := jobRow{Machine: j.Machine, Seeds: report.Seeds(j.Job), Note: j.Note, Tag: report.JobState(s, &j), Run: v.runLink("run", j.Run)}
		if run := judged.Runs[j.Run]; run != nil {
			row.Failed = report.FailedCases(run)
			row.Failures, row.Failed = len(row.Failed), row.Failed[:min(len(row.Failed), mostFailed)]
		} else if !j.Output.IsZero() {
			row.Output = judged.Outputs[j.Machine]
		}
		card.Jobs = append(card.Jobs, row)
	}
	p.Submissions = append(p.Submissions, card)
	return nil
}

// examine keeps private files out of a site, which is made with its owner's rights and read by anyone.
func (v *visit) examine(s *ledger.Submission) (*workflow.Judged, error) {
	shown := *s
	if v.site != nil {
		shown.Jobs = slices.DeleteFunc(slices.Clone(s.Jobs), func(j ledger.JobStatus) bool { return j.Run == "" })
	}
	return workflow.Examine(v.ctx, v.ledger, v.scope, shown)
}
