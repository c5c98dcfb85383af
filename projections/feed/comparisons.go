package feed

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/paired"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
)

var verdictTypes = map[analysis.Verdict]Type{analysis.Regressed: Regressed, analysis.Improved: Improved}

// announcement is an event that lacks its cause. subject tells it from the cause's others of its type.
type announcement struct {
	Event
	subject []string
}

// sortBySeries keeps the order of those of one series.
func sortBySeries(all []announcement) {
	subject := func(c *Comparison) *analysis.Subject {
		return &analysis.Subject{Workload: c.Workload, Quantity: c.Quantity}
	}
	slices.SortStableFunc(all, func(a, b announcement) int {
		return cmp.Or(subject(a.Comparison).Compare(subject(b.Comparison)), cmp.Compare(a.Comparison.Series, b.Comparison.Series))
	})
}

// announces reports whether a cause is the last seal in its batch of a run whose changes are news.
func announces(c *cause, run *runs.Run) bool {
	return c.Type == events.TypeRunSealed && run.Complete && run.SealedAt == c.Position && !run.Past() && run.Retraction == nil
}

func moved(mode string, run *runs.Run, w analysis.Workload, quantity string, o *analysis.Outcome) announcement {
	return announcement{Event: Event{Type: verdictTypes[o.Verdict], Run: run.Key, Machine: run.Machine, Verdict: string(o.Verdict), Comparison: &Comparison{
		Mode: mode, Suite: run.Suite, Revision: run.Revision.Key, Branch: run.Branch, Workload: w, Quantity: quantity,
		Reference: new(*o.ReferenceEstimate), Effect: *o.Effect, Threshold: *o.Threshold, Provisional: o.Provisional,
	}}}
}

// movedInHistory returns the series of a report that regressed or improved.
func movedInHistory(report *comparator.Report) (all []announcement) {
	if report.Document.LocalOnly {
		return nil
	}
	for i, u := range report.Document.Units {
		if outcome, _ := report.Standing(i); verdictTypes[outcome.Verdict] != "" {
			d := &report.Details[i]
			a := moved("history", &report.Run, u.Workload, u.Quantity, outcome)
			c := a.Comparison
			a.subject, a.Machine, c.Suite, c.Series, c.Unit, c.Value = []string{u.Series}, d.Machine, d.Suite, u.Series, d.Unit, d.Value
			all = append(all, a)
		}
	}
	if all == nil {
		return nil
	}
	ruling, actions := gate.Decide(checks.Evidence(report), policy.Logged(report.Run.Settings())), map[string]policy.Action{}
	for _, r := range slices.Concat(ruling.Reasons, ruling.Notes) {
		if r.Finding == policy.Regressed || r.Finding == policy.Provisional {
			actions[r.Series] = r.Action
		}
	}
	for _, a := range all {
		a.Comparison.Action = actions[a.Comparison.Series]
	}
	return all
}

// movedBetweenSides does the same for a paired run that says how to compare it.
func (b *batch) movedBetweenSides(run *runs.Run) (all []announcement, unread error) {
	if _, confirms := runs.Confirms(b.view, run.Position); run.Pairing == nil || confirms { // the confirmed run has the news
		return nil, nil
	}
	report, err := paired.Compare(b.reader(run.Project), run, func(emit func(*events.Document) error) error {
		unread = b.documents(b.view, run, emit)
		return unread
	}, comparator.RunOptions{})
	if err != nil || report.Document.LocalOnly { // a pairing that fits no result gives no verdict, now or ever
		return nil, unread
	}
	for i, u := range report.Document.Units {
		if verdictTypes[u.Verdict] != "" {
			a := moved("run", run, u.Workload, u.Quantity, &u.Outcome)
			c := a.Comparison
			a.subject, c.Series, c.Unit, c.Value = []string{u.Series.Baseline, u.Series.Contender}, u.Series.Contender, report.Details[i].Unit, report.Details[i].Value
			if report.Details[i].Together {
				c.Reference = nil
			}
			all = append(all, a)
		}
	}
	return all, nil
}

// announceChange returns the event for a change in what is open, and the run that it speaks of.
func (b *batch) announceChange(project string, change *regressions.Change) (announcement, runs.Run) {
	r := &change.Regression
	run, _ := runs.Find(b.view, project, cmp.Or(change.By, r.Run))
	c := &Comparison{
		Mode: "history", Suite: r.Suite, Revision: run.Revision.Key, Branch: run.Branch, Workload: r.Workload, Quantity: r.Quantity,
		Series: r.Series, Unit: r.Unit, Reference: new(r.Reference), Effect: r.Effect, Threshold: r.Threshold,
	}
	a := announcement{Event{Type: Resolved, Run: run.Key, Machine: r.Machine, Comparison: c}, []string{r.Series, r.Run}}
	if change.Resolution == "" {
		finding := policy.Regressed
		if r.Provisional {
			finding = policy.Provisional
		}
		a.Type, a.Verdict = Opened, string(analysis.Regressed)
		c.Value, c.Provisional, c.Action = &r.Value, r.Provisional, policy.Logged(run.Settings()).Action(finding)
		return a, run
	}
	c.Value, c.OpenedBy, c.OpenedEffect, c.Resolution = change.Value, r.Run, r.Effect, string(change.Resolution)
	if c.Value != nil {
		c.Effect = analysis.Effect(r.Reference, *c.Value)
	}
	return a, run
}
