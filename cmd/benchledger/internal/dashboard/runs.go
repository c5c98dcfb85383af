package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/runs"
)

const runsPerPage = 50

// runRow is a run in a table, or at the head of its page.
type runRow struct {
	*ledger.RunSummary
	Link, Revision link
	Subject        string
	State          render.Cell
	// Changes counts its verdicts, as far as they are known. Comparison leads to them all.
	Changes    []render.Cell
	Comparison string
}

func revision(key string, tree events.TreeState) string {
	return render.Safe(report.Checkout(key, tree))
}

func (v *visit) runRow(r *ledger.RunSummary) runRow {
	row := runRow{
		RunSummary: r, Link: v.runLink("run", r.Key), Subject: name(r.Suite), State: report.RunState(r),
		Revision: link{Text: render.Safe(report.RunCheckout(&r.Run))},
	}
	row.State.Style = cmp.Or(row.State.Style, render.Faint)
	if r.Kind == runs.Judged {
		row.Subject = render.Safe(r.Implementation + " · " + r.Spec)
	} else {
		row.Comparison = v.link(to("compare", "run", r.Key))
	}
	return row
}

type runsPage struct {
	Runs  []runRow
	Pages []link
}

func runList(v *visit) (*model, error) {
	before, err := v.number("before", 0)
	if err != nil {
		return nil, err
	}
	found, err := v.ledger.Runs(v.ctx, v.scope, ledger.RunFilter{Before: uint64(before), Limit: runsPerPage + 1})
	if err := cmp.Or(err, v.catchUp()); err != nil {
		return nil, err
	}
	p := &runsPage{}
	if before > 0 {
		p.Pages = append(p.Pages, link{Text: "Newest", URL: v.link(to("runs"))})
	}
	if len(found) > runsPerPage {
		found = slices.Clip(found[:runsPerPage])
		p.Pages = append(p.Pages, link{Text: "Older", URL: v.link(to("runs", "before", strconv.FormatUint(found[runsPerPage-1].Position, 10)))})
	}
	for i := range found {
		row := v.runRow(&found[i])
		if changes := v.announced(row.Key); row.Retraction == nil {
			row.Changes = tally(changes)
		}
		p.Runs = append(p.Runs, row)
	}
	m := &model{Title: "Runs", template: "runs", section: "runs", Body: p}
	return m.offerData(func() (report.Answer, error) { return report.Runs(found, 0), nil }), nil
}
