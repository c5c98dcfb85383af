package report

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
)

type runList struct {
	Runs []ledger.RunSummary `json:"runs"`
	More bool                `json:"more,omitzero"`
}

// Runs lists at most limit runs, or all for 0, and says whether there are more.
func Runs(found []ledger.RunSummary, limit int) Answer {
	var l runList
	l.Runs, l.More = cut(found, limit)
	return Answer{JSON: l, page: l.page, CSV: func(w *sheet.Writer) { ledger.RunsCSV(w, l.Runs) }}
}

func (l *runList) page(p *render.Page) {
	if len(l.Runs) == 0 {
		p.Line(render.Plain, "No runs.")
		return
	}
	var machine column
	for _, r := range l.Runs {
		machine.add(r.Machine)
	}
	p.Fact("machine", machine.shared)
	table := p.Table("Run", "Started (UTC)", "Suite", "Spec", "Implementation", "Revision", "Branch", "Machine", "State")
	for _, r := range l.Runs {
		table.Row(render.Text(r.Key), render.Text(Minute(r.StartedAt)), nameCell(r.Suite), render.Text(r.Spec),
			render.Text(r.Implementation), render.Text(RunCheckout(&r.Run)), render.Text(r.Branch),
			machine.cell(r.Machine), RunState(&r))
	}
	if l.More {
		p.Line(render.Faint, "There are earlier runs; --limit 0 lists all.")
	}
}
