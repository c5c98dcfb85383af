package report

import (
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/ledger/workflow"
)

// Backfill says what became of the commits of a range.
func Backfill(b *workflow.Backfilled, h Hints) Answer {
	return Answer{JSON: b, Warnings: b.Warnings, page: func(p *render.Page) { backfillPage(p, b, h) }, CSV: func(w *sheet.Writer) {
		w.Header("commit runs failure")
		for _, m := range b.Measured {
			w.Row(sheet.Text(m.Commit), sheet.Text(strings.Join(m.Runs, " ")), sheet.Field{})
		}
		for _, f := range b.Failed {
			w.Row(sheet.Text(f.Commit), sheet.Field{}, sheet.Text(f.Reason))
		}
	}}
}

func backfillPage(p *render.Page, b *workflow.Backfilled, h Hints) {
	p.Line(render.Bold, "Measured %d of %s.", len(b.Measured), figure.Count(b.Commits, "commit"))
	if b.Known > 0 {
		p.Fact("had a run", figure.Count(b.Known, "commit"))
	}
	if b.Remaining > 0 {
		p.Fact("not tried", figure.Count(b.Remaining, "commit")+"; the same command goes on with them")
	}
	if len(b.Failed) > 0 {
		p.Line(render.Bad, "%s could not be measured.", figure.Count(len(b.Failed), "commit"))
		table := p.Table("Commit", "Why", "Its last line")
		for _, f := range b.Failed {
			last := strings.Join(f.Output[max(0, len(f.Output)-1):], "")
			table.Row(render.Text(Revision(f.Commit)), render.Text(f.Reason), render.Textf("%.200s", strings.TrimSpace(last)))
		}
	}
	if len(b.Measured) > 0 {
		p.Line(render.Faint, "'%s' shows where the levels moved.", h.Line("changes"))
	}
}
