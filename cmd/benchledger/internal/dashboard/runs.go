package dashboard

import (
	"cmp"
	"fmt"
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
	// OnBranch leads to the runs of its branch.
	OnBranch link
	// Changes counts its verdicts, as far as they are known. Comparison leads to them all.
	Changes    []render.Cell
	Comparison string
}

func revision(key string, tree events.TreeState) string {
	return render.Safe(report.Checkout(key, tree))
}

func (v *visit) runRow(r *ledger.RunSummary) runRow {
	undecided := *r
	undecided.Decision = "" // which has a place of its own
	row := runRow{
		RunSummary: r, Link: v.runLink("run", r.Key), Subject: name(r.Suite), State: report.RunState(&undecided),
		Revision: link{Text: render.Safe(report.RunCheckout(&r.Run))},
	}
	if r.Branch != "" {
		row.OnBranch = link{Text: render.Safe(r.Branch), URL: v.link(to("runs", "branch", r.Branch))}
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
	Runs                       []runRow
	Pages, Branches, Decisions []link
}

func runList(v *visit) (*model, error) {
	before, err := v.number("before", 0)
	if err != nil {
		return nil, err
	}
	f := ledger.RunFilter{Branch: v.param("branch"), Decision: events.Decision(v.param("decision")), Before: uint64(before)}
	p, first := &runsPage{}, to("runs", "branch", f.Branch, "decision", string(f.Decision))
	m := &model{Title: "Runs", template: "runs", section: "runs", Body: p, subject: fmt.Sprint("runs ", f.Branch, " ", f.Decision)}
	m.offerData(func() (report.Answer, error) {
		all, err := v.ledger.Runs(v.ctx, v.scope, f)
		return report.Runs(all, 0), err
	})
	if v.at.format != asHTML {
		return m, nil
	}
	f.Limit = runsPerPage + 1
	found, err := v.ledger.Runs(v.ctx, v.scope, f)
	if err := cmp.Or(err, v.catchUp()); err != nil {
		return nil, err
	}
	for _, d := range []events.Decision{"", events.Pass, events.Reject, events.Undecided} {
		p.Decisions = append(p.Decisions, link{cmp.Or(report.Decisions[d].Text, "All"), v.link(first.with("decision", string(d))), d == f.Decision})
	}
	if before > 0 {
		p.Pages = append(p.Pages, link{Text: "Newest", URL: v.link(first)})
	}
	if len(found) > runsPerPage {
		found = slices.Clip(found[:runsPerPage])
		p.Pages = append(p.Pages, link{Text: "Older", URL: v.link(first.with("before", strconv.FormatUint(found[runsPerPage-1].Position, 10)))})
	}
	for i := range found {
		row := v.runRow(&found[i])
		if changes := v.announced(row.Key); row.Retraction == nil {
			row.Changes = tally(changes)
		}
		p.Runs = append(p.Runs, row)
	}
	p.Branches, err = v.branchChoices("All", f.Branch, first, func(*runs.Run) bool { return true })
	return m, err
}
