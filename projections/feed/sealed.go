package feed

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/gate"
	"github.com/benchledger/benchledger/projections/internal/effect"
	"github.com/benchledger/benchledger/projections/policy"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

var changeTypes = map[comparator.Verdict]Type{comparator.Regressed: Regressed, comparator.Improved: Improved}

// openRegression is one that has been announced as opened, and not yet as resolved.
type openRegression struct {
	Run                          uint64
	Series                       string
	Reference, Effect, Threshold float64
}

func (d *derivation) openKey(run *runs.Run) projections.Key {
	return opened.Key().Text(run.Project).Text(run.Suite)
}

// sealing is what a run's comparison starts from.
type sealing struct {
	where  events.Placement
	landed bool
	// open has the regressions of the run's suite, by series.
	open map[string][]openRegression
}

func (s *sealing) followsOpen() bool { return s.landed && len(s.open) > 0 }

// sealingOf returns nil for a run that has no changes to report, such as imported history.
func (d *derivation) sealingOf(run *runs.Run) *sealing {
	origins := series.NewReader(d.view, run.Project).OriginsOf(run.Position)
	if run.Imported || run.Retraction != nil || len(origins) == 0 || run.LastPosition != d.cause.Position {
		return nil // in the last case, the batch goes on to seal the run again
	}
	where := origins[0].Placement
	s := &sealing{where, (where.Base == nil || where.Base.Branch == "") && (where.Trunk || where.Branch == ""), map[string][]openRegression{}}
	for row := range d.Facts(d.openKey(run)) {
		r := projections.Decode[openRegression](&d.View, row.Value)
		s.open[r.Series] = append(s.open[r.Series], r)
	}
	return s
}

// sealed reports a measured run's changes.
func (d *derivation) sealed(run *runs.Run) error {
	s := d.sealingOf(run)
	if s == nil {
		return nil
	}
	where, landed, open := s.where, s.landed, s.open
	if run.Paired {
		return d.sides(run, where.Branch)
	}
	report, err := d.history(run, s.followsOpen())
	if err != nil || report.Document.LocalOnly {
		return err
	}
	earlier := slices.Clone(report.Open)
	result, actions := gate.Decide(report, policy.Logged(run.Seal)), map[string]policy.Action{}
	for _, r := range slices.Concat(result.Reasons, result.Notes) {
		if r.Finding == policy.Regressed || r.Finding == policy.Provisional {
			actions[r.Series] = r.Action
		}
	}
	for i := range report.Document.Units {
		u, detail := &report.Document.Units[i], &report.Details[i]
		event := func() Event {
			c := newComparison("history", run, where.Branch, u.Workload, u.Quantity, &u.Outcome)
			c.Suite, c.Series, c.Unit, c.Value, c.Action = detail.Suite, u.Series, detail.Unit, detail.Value, actions[u.Series]
			return Event{Run: run.Key, Machine: detail.Machine, Verdict: string(u.Verdict), Comparison: c}
		}
		if t := changeTypes[u.Verdict]; t != "" {
			d.emit(t, event(), u.Series)
		}
		if !landed || detail.Value == nil {
			continue
		}
		opens := u.Verdict == comparator.Regressed && actions[u.Series] != gate.Muted && actions[u.Series] != gate.Accepted
		for _, r := range open[u.Series] {
			if r.Run == run.Position && opens { // as it did before a shard was sent again
				opens = false
			} else {
				d.resolve(run, r, resolution(u, detail, runs.At(d.view, r.Run), run, earlier), event())
			}
		}
		if opens {
			d.emit(Opened, event(), u.Series)
			d.Set(d.openKey(run).Text(u.Series).Uint(run.Position),
				projections.Encode(&d.View, openRegression{run.Position, u.Series, *u.ReferenceEstimate, *u.Effect, *u.Threshold}))
		}
	}
	return nil
}

func newComparison(mode string, run *runs.Run, branch string, w comparator.Workload, quantity string, o *comparator.Outcome) *Comparison {
	c := &Comparison{Mode: mode, Suite: run.Suite, Revision: run.Revision.Key, Branch: branch, Workload: w, Quantity: quantity, Provisional: o.Provisional}
	if o.Threshold != nil {
		c.Reference, c.Effect, c.Threshold = *o.ReferenceEstimate, *o.Effect, *o.Threshold
	}
	return c
}

// resolution says how a run finds that the regression of another has ended, or is empty.
func resolution(u *comparator.Unit, detail *comparator.Detail, opener runs.Run, run *runs.Run, earlier []comparator.Regression) string {
	listed := slices.IndexFunc(earlier, func(r comparator.Regression) bool { return r.Series == u.Series && r.Run == opener.Key })
	switch {
	case listed >= 0 && earlier[listed].Fixed:
		return "fixed"
	case listed < 0 && comesBefore(run, &opener): // it was recorded late, and knows nothing of it
		return ""
	case detail.AcceptedBy > 0:
		return "accepted"
	case listed >= 0:
		return ""
	case opener.Retraction == nil && slices.ContainsFunc(u.Boundaries, func(b comparator.Boundary) bool { return b.Kind != comparator.Continuity }):
		return "accepted"
	}
	return "withdrawn"
}

func comesBefore(a, b *runs.Run) bool {
	x, y := a.Revision, b.Revision
	if x.NativeOrder != nil && y.NativeOrder != nil && *x.NativeOrder != *y.NativeOrder {
		return *x.NativeOrder < *y.NativeOrder
	}
	return cmp.Or(x.NativeTime.Compare(y.NativeTime), a.StartedAt.Compare(b.StartedAt)) < 0
}

func (d *derivation) resolve(run *runs.Run, r openRegression, how string, e Event) {
	if how == "" {
		return
	}
	c := e.Comparison
	c.Reference, c.Effect, c.Threshold, c.OpenedEffect = r.Reference, effect.Between(r.Reference, *c.Value), r.Threshold, r.Effect
	e.Verdict, c.Provisional, c.Action = "", false, ""
	c.OpenedBy, c.Resolution = runs.At(d.view, r.Run).Key, how
	d.emit(Resolved, e, r.Series, c.OpenedBy)
	d.Delete(d.openKey(run).Text(r.Series).Uint(r.Run))
}

// sides reports the changes of a paired run that says how to compare it.
func (d *derivation) sides(run *runs.Run, branch string) error {
	if run.Pairing == nil {
		return nil
	}
	var unread error
	report, err := comparator.Run(d.view, run, func(emit func(*events.Document) error) error {
		unread = d.documents(d.view, run, emit)
		return unread
	}, comparator.RunOptions{})
	if err != nil || report.Document.LocalOnly { // a pairing that fits no result gives no verdict, now or ever
		return unread
	}
	for i, u := range report.Document.Units {
		if t := changeTypes[u.Verdict]; t != "" {
			c := newComparison("run", run, branch, u.Workload, u.Quantity, &u.Outcome)
			c.Series, c.Unit, c.Value = u.Series.Contender, report.Details[i].Unit, report.Details[i].Value
			d.emit(t, Event{Run: run.Key, Machine: run.Machine, Verdict: string(u.Verdict), Comparison: c}, u.Series.Baseline, u.Series.Contender)
		}
	}
	return nil
}
