package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/standings"
)

var jobStates = map[events.JobState]render.Cell{
	events.JobWaiting:   render.Text("waiting").In(render.Faint),
	events.JobJudged:    render.Text("judged"),
	events.JobUnbuilt:   buildFailed,
	events.JobAbandoned: render.Text("awaits a rejudge").In(render.Warn),
}

// JobState labels a job of a submission.
func JobState(s *ledger.Submission, j *ledger.JobStatus) render.Cell {
	switch {
	case j.State == events.JobJudged:
		return Verdict(j.Verdict)
	case j.State == events.JobWaiting && s.Disqualified:
		return stateLabels[standings.StateDisqualified]
	}
	return jobStates[j.State]
}

// Seeds names those of a job.
func Seeds(j events.Job) string {
	if j.Final {
		return "final"
	}
	return "public"
}

// Submissions lists submissions, with a row for each job.
func Submissions(all []ledger.Submission) Answer {
	return list("submissions", all, func(p *render.Page, all []ledger.Submission) {
		if len(all) == 0 {
			p.Line(render.Plain, "No submissions.")
		}
		table := p.Table("Entrant", ">Number", "Sent (UTC)", "Machine", "Seeds", "Outcome", "Run", "Note")
		for _, s := range all {
			for _, j := range s.Jobs {
				table.Row(render.Text(s.Entrant), intCell(s.Number), render.Text(Minute(s.Time)), render.Text(j.Machine), render.Text(Seeds(j.Job)),
					JobState(&s, &j), render.Text(j.Run), render.Text(j.Note))
			}
		}
	}, ledger.SubmissionsCSV)
}

func submissionRow(s *contests.Submission) func(*sheet.Writer) {
	return oneRow("entrant submission time archive", sheet.Text(s.Entrant), sheet.Int(s.Number), sheet.Of(s.Time), sheet.Of(s.Archive))
}

// Submitted says that a submission is stored.
func Submitted(s contests.Submission, contest string, h Hints) Answer {
	return Answer{JSON: s, CSV: submissionRow(&s), page: func(p *render.Page) {
		p.Line(render.Plain, "Stored submission %d of %s to contest %s.", s.Number, s.Entrant, contest)
		p.Line(render.Faint, "'%s' shows how its judging stands.", h.Line("contest", "submissions", contest, s.Entrant))
	}}
}

// CodeWritten says where a submission's code is.
func CodeWritten(s *ledger.Submission, dir string) Answer {
	return Answer{JSON: s, CSV: submissionRow(&s.Submission), page: oneLine("Wrote submission %d of %s into %s.", s.Number, s.Entrant, dir)}
}

// JudgedSubmission is all that the judges found.
func JudgedSubmission(s *workflow.Judged) Answer {
	return Answer{JSON: s, CSV: func(w *sheet.Writer) { ledger.SubmissionsCSV(w, []ledger.Submission{s.Submission}) }, page: func(p *render.Page) {
		for _, j := range s.Jobs {
			p.Heading("Submission %d of %s, on %s with the %s seeds: %s", s.Number, s.Entrant, j.Machine, Seeds(j.Job), JobState(&s.Submission, &j).Text)
			p.Fact("run", j.Run)
			p.Fact("note", j.Note)
			if run := s.Runs[j.Run]; run != nil {
				pointTables(p, run.Points)
				replayLines(p, run)
			} else if output := s.Outputs[j.Machine]; output != "" && !j.Output.IsZero() {
				p.Paste("", strings.ReplaceAll(output, "\t", "  "))
			}
		}
	}}
}

// JobDone is a line for a judge's own log.
func JobDone(r *events.JobReported) string {
	return fmt.Sprintf("submission %d of %s, on the %s seeds: %s", r.Submission, r.Entrant, Seeds(r.Job), join(jobStates[r.State], render.Text(r.Run), render.Text(r.Note)))
}

// JobsDone is all that a judge did.
func JobsDone(all []events.JobReported) Answer {
	return list("jobs", all, func(p *render.Page, all []events.JobReported) {
		p.Line(render.Plain, "Did %s.", figure.Count(len(all), "job"))
	}, func(w *sheet.Writer, all []events.JobReported) {
		w.Header("entrant submission machine final state run note")
		for _, r := range all {
			w.Row(sheet.Text(r.Entrant), sheet.Int(r.Submission), sheet.Text(r.Machine), sheet.Bool(r.Final), sheet.Text(r.State), sheet.Text(r.Run), sheet.Text(r.Note))
		}
	})
}

// FailedCase is a case that failed or was lost, and the line that tries it again.
type FailedCase struct {
	Point  string
	Seed   uint64
	Tag    render.Cell
	Note   string
	Replay string
}

// FailedCases lists a judged run's. Their lines name the point and the seed, since those may not be in the bundle's plan.
func FailedCases(run *ledger.RunDetail) (all []FailedCase) {
	for _, point := range run.Points {
		for _, c := range point.Cases {
			if c.Verdict != events.Failed && c.Verdict != events.Lost {
				continue
			}
			m, seed := metricsOf(c), c.Seed
			if m.FailedSeed != nil { // it went wrong on a fresh input, which is the first of that seed's case
				seed, m.CaseID = *m.FailedSeed, fmt.Sprintf("%s::%s::%d", run.Spec, point.Name, *m.FailedSeed)
			}
			words := []string{"run", "BUNDLE", "SOLUTION", "--point", point.Name, "--seeds", strconv.FormatUint(seed, 10)}
			if m.CaseID != "" {
				words = append(words, "--case-id", m.CaseID)
			}
			if run.Category != "" {
				words = append(words, "--category", string(run.Category))
			}
			all = append(all, FailedCase{point.Name, c.Seed, Verdict(c.Verdict), c.Note, shellLine(words)})
		}
	}
	return all
}

func replayLines(p *render.Page, run *ledger.RunDetail) {
	if failed := FailedCases(run); failed != nil {
		p.Line(render.Faint, "With the bundle's folder and the solution's, this replays the first case that did not pass:")
		p.Paste("sh", failed[0].Replay)
	}
}

func lostFile(f contests.File) string {
	return fmt.Sprintf("A private file of contest %s is missing or damaged: %s (%s).", f.Contest, f.Hash, join(render.Text(string(f.Kind)), render.Text(f.Entrant)))
}
