package main

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/projections/comparator"
)

// newDashboard gives the pages the very words and tables that the commands print.
func newDashboard(l dashboard.Ledger) *dashboard.Dashboard {
	table := func(out io.Writer, columns string, rows func(*render.CSV)) error {
		c := render.NewCSV(out, false, strings.Fields(columns)...)
		rows(c)
		return c.Flush()
	}
	return dashboard.New(l, dashboard.Wording{
		Revision: revisionText, Members: membersText, Run: runState, Verdict: verdictCell, State: stateCell, Correction: correctionText,
		HistoryNotes: func(u *comparator.Unit, d *comparator.Detail) []string {
			return unitNotes(&u.Outcome, reasonText(u, d), append(remarks(&u.Outcome, "reference"), boundaryNotes(u.Boundaries)...))
		},
		SideNotes: func(u *comparator.RunUnit, d *comparator.RunDetail) []string {
			return unitNotes(&u.Outcome, runReasonText(u, d), remarks(&u.Outcome, "baseline"))
		},
		CSV:        csvWriters(),
		HistoryCSV: func(out io.Writer, r *comparator.Report) error { return table(out, unitColumns, historyReport{r}.rows) },
		SidesCSV: func(out io.Writer, r *comparator.RunReport) error {
			return table(out, strings.Replace(unitColumns, "points", "rounds", 1), runReport{r}.rows)
		},
	})
}

func unitNotes(o *comparator.Outcome, reason string, remarks []string) []string {
	if o.Provisional && len(remarks) == 0 {
		reason = cmp.Or(reason, "provisional: there is little history")
	}
	if reason == "" {
		return remarks
	}
	return slices.Insert(remarks, 0, reason)
}
