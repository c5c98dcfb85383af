package server

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/series"
)

// The handlers that resolve a few words into a correction's event.

// correcting appends the event that propose makes of the body.
func correcting[Body any](propose func(*call, *Body) (events.Body, error)) handler {
	return taking(func(c *call, body *Body) (wire.Params, func() (wire.Receipt, error)) {
		var dryRun bool
		return wire.Params{dryRunParam(&dryRun)}, func() (wire.Receipt, error) {
			event, err := propose(c, body)
			if err != nil {
				return wire.Receipt{}, err
			}
			b := events.NewBatch()
			if err := b.Add(events.Event{Project: c.scope.Project, Body: event}); err != nil {
				return wire.Receipt{}, err
			}
			return c.append(dryRun, b)
		}
	})
}

// selector is a [series.Selector] as JSON.
type selector struct {
	Pattern  string `json:"pattern,omitzero"`
	Quantity string `json:"quantity,omitzero"`
	Suite    string `json:"suite,omitzero"`
	Machine  string `json:"machine,omitzero"`
}

type reason struct {
	Reason string `json:"reason"`
}

// selection is some series of the path's run, or with no selector all of it.
type selection struct {
	selector
	reason
}

func (c *call) resolve(s *selection) (events.Selection, error) {
	run, err := c.ledger.Run(c.ctx, c.scope, c.values["run"])
	if err != nil {
		return events.Selection{}, err
	}
	chosen := events.Selection{Run: run.Key, Reason: s.Reason}
	if s.selector == (selector{}) {
		return chosen, nil
	}
	found, err := c.ledger.SeriesInRun(c.ctx, c.scope, run.Key, series.Selector(s.selector))
	for _, one := range found {
		chosen.Series = append(chosen.Series, one.SeriesRef)
	}
	if err == nil && len(found) == 0 {
		err = wire.Problemf(wire.NotFound, "no series of run %s matches", run.Key)
	}
	return chosen, err
}

func acceptChange(c *call, s *selection) (events.Body, error) {
	chosen, err := c.resolve(s)
	return &events.ChangeAccepted{Selection: chosen}, err
}

func resetDistribution(c *call, s *selection) (events.Body, error) {
	chosen, err := c.resolve(s)
	return &events.DistributionReset{Selection: chosen}, err
}

func retractRun(c *call, s *selection) (events.Body, error) {
	chosen, err := c.resolve(s)
	if chosen.Series == nil {
		return &events.RunRetracted{Run: chosen.Run, Reason: chosen.Reason}, err
	}
	return &events.ResultsRetracted{Selection: chosen}, err
}

func retractBundle(c *call, r *reason) (events.Body, error) {
	return &events.BundleRetracted{Bundle: c.values["bundle"], Reason: r.Reason}, nil
}

type link struct {
	From selector `json:"from"`
	To   selector `json:"to"`
	reason
}

func linkSeries(c *call, l *link) (events.Body, error) {
	pairs, err := c.ledger.PairSeries(c.ctx, c.scope, series.Selector(l.From), series.Selector(l.To))
	event := &events.SeriesLinked{Reason: l.Reason}
	for _, pair := range pairs {
		event.Links = append(event.Links, events.Link{From: pair.From.SeriesRef, To: pair.To.SeriesRef})
	}
	return event, err
}

func setIdentity(_ *call, e *events.IdentityDeclared) (events.Body, error) { return e, nil }

type pin struct {
	Run    string `json:"run,omitzero"`
	Reason string `json:"reason,omitzero"`
}

func saveBaseline(c *call, p *pin) (events.Body, error) {
	run, err := c.ledger.Run(c.ctx, c.scope, cmp.Or(p.Run, events.LastRun))
	if err != nil {
		return nil, err
	}
	return &events.BaselineSaved{Name: c.values["name"], Run: run.Key, Reason: p.Reason}, nil
}

type revocation struct {
	Reason string `json:"reason,omitzero"`
}

func revokeCorrection(c *call, r *revocation) (events.Body, error) {
	found, err := c.correction()
	if err == nil && found.Project != c.scope.Project {
		err = wire.Problemf(wire.NotFound, "the correction at position %d is in project %s", found.Position, found.Project)
	}
	return &events.CorrectionRevoked{Correction: found.ID, Reason: r.Reason}, err
}
