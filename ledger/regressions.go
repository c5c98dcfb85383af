package ledger

import (
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// openRegressions tells admission which regressions are open at a run, muted or not:
// its own, and those of earlier runs. The view may be a transaction's, and the run's seal
// may not be stored yet. An earlier regression that this seal accepts is listed, with its line.
func openRegressions(v *projections.View, run *runs.Run) (open []admission.Regression, _ error) {
	report, err := comparator.History(v, run, comparator.Options{Open: true})
	if err != nil {
		return nil, err
	}
	acceptedBy := map[string]int{}
	for i, unit := range report.Document.Units {
		detail := &report.Details[i]
		acceptedBy[unit.Series] = detail.AcceptedBy
		if unit.Verdict == comparator.Regressed && detail.AcceptedBy == 0 && !run.Imported && !report.Document.LocalOnly {
			open = append(open, admission.Regression{Run: run.Key, Author: run.Author, Series: unit.Series, Subject: detail.Subject(unit.Workload, unit.Quantity)})
		}
	}
	for _, r := range report.Open {
		line, measured := acceptedBy[r.Series]
		if r.Fixed || (!measured && (run.Partial || !run.Complete)) { // part of a suite says nothing of the rest
			continue
		}
		opener, _ := runs.Find(v, run.Project, r.Run)
		open = append(open, admission.Regression{Run: r.Run, Author: opener.Author, Series: r.Series, Subject: r.Subject(r.Workload, r.Quantity), AcceptedBy: line})
	}
	return open, nil
}
