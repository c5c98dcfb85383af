package report

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/ledger/workflow"
)

// Bisected says where a series changed, and by which steps that was found.
func Bisected(b *workflow.Bisected) Answer {
	answer := struct {
		*workflow.Bisected `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
		Causes             []cause         `json:"causes,omitempty"`
	}{b, causesOf(b.Causes)}
	rows := oneRow("commit from to effect name parameters quantity", sheet.Text(b.Commit), sheet.Text(b.From), sheet.Text(b.To), sheet.Float(b.Effect),
		sheet.Name(b.Workload.Name), sheet.Of(b.Workload.Parameters), sheet.Name(b.Quantity))
	return Answer{JSON: answer, CSV: rows, page: func(p *render.Page) { bisectedPage(p, b) }}
}

func bisectedPage(p *render.Page, b *workflow.Bisected) {
	var names Names
	names.Add(b.Workload.Parameters, "", "")
	series, span := events.Untoken(b.Workload.Name)+"'s "+events.Untoken(b.Quantity), Revision(b.From)+".."+Revision(b.To)
	switch {
	case b.Effect == nil:
		p.Heading("No change in %s is sure from %s", series, span)
		p.Line(render.Plain, "A larger --budget, or --instrument instructions, measures finer.")
	case b.Commit != "":
		p.Heading("Commit %s changed %s by %s", Revision(b.Commit), series, figure.Change(*b.Effect))
	default:
		p.Heading("The %s of %s changed %s by %s", figure.Count(b.Commits, "commit"), span, series, figure.Change(*b.Effect))
		p.Line(render.Plain, "No one commit is sure: the change came in several steps, or among commits that could not be measured or told apart.")
	}
	table := p.Table("Commit", "Beside", ">Change", ">Surely within", ">Rounds", "Run", "Passed over, since")
	for _, s := range b.Steps {
		table.Row(render.Text(Revision(s.To)), render.Text(Revision(s.From)), changeCell(s.Effect, Label(s.Verdict).Style),
			render.Text(intervalText(s.Interval)), intCell(s.Rounds), render.Text(s.Run), render.Text(s.Failure))
	}
	causeTables(p, b.Causes, &names)
}

// Step is a line about one step of a bisection.
func Step(s *workflow.Step) string {
	outcome := s.Failure
	if s.Effect != nil {
		outcome = figure.Change(*s.Effect)
	}
	return fmt.Sprintf("%s beside %s: %s", Revision(s.To), Revision(s.From), cmp.Or(outcome, "not measured"))
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// bisectAdvice goes before a line of [Hints.bisect].
const bisectAdvice = `To find the commit, run this, followed by "--" and your command unless [measure] names it:`

// bisect is empty unless both revisions are commits, and differ.
func (h Hints) bisect(from, to, benchmark string) string {
	if from == to || !commitID.MatchString(from) || !commitID.MatchString(to) {
		return ""
	}
	return h.Line("bisect", from[:12], to[:12], "--benchmark", events.Untoken(benchmark))
}
