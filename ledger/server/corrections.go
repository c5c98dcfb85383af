package server

import (
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/series"
)

// correcting appends the event that propose makes of the body.
func correcting[Body any](propose func(*call, *Body) (*workflow.Proposal, error)) handler {
	return taking(func(c *call, body *Body) (wire.Params, func() (wire.Receipt, error)) {
		var dryRun bool
		return wire.Params{dryRunParam(&dryRun)}, func() (wire.Receipt, error) {
			p, err := propose(c, body)
			if err != nil {
				return wire.Receipt{}, err
			}
			w := c.writer(dryRun)
			return w.answer(p.Apply(c.ctx, w))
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

func (s *selection) target(c *call) workflow.Target {
	return workflow.Target{Project: c.scope.Project, Run: c.values["run"], Pick: series.Selector(s.selector)}
}

func acceptChange(c *call, s *selection) (*workflow.Proposal, error) {
	return workflow.Accept(c.ctx, c.ledger, s.target(c), s.Reason)
}

func resetDistribution(c *call, s *selection) (*workflow.Proposal, error) {
	return workflow.Reset(c.ctx, c.ledger, s.target(c), s.Reason)
}

func retractRun(c *call, s *selection) (*workflow.Proposal, error) {
	return workflow.Retract(c.ctx, c.ledger, s.target(c), s.Reason)
}

func retractBundle(c *call, r *reason) (*workflow.Proposal, error) {
	return workflow.RetractBundle(c.ctx, c.ledger, c.scope.Project, c.values["bundle"], r.Reason)
}

type link struct {
	From selector `json:"from"`
	To   selector `json:"to"`
	reason
}

func linkSeries(c *call, l *link) (*workflow.Proposal, error) {
	return workflow.Link(c.ctx, c.ledger, c.scope.Project, series.Selector(l.From), series.Selector(l.To), l.Reason)
}

func setIdentity(c *call, e *events.IdentityDeclared) (*workflow.Proposal, error) {
	return &workflow.Proposal{Project: c.scope.Project, Event: e}, nil
}

type pin struct {
	Run    string `json:"run,omitzero"`
	Reason string `json:"reason,omitzero"`
}

func saveBaseline(c *call, p *pin) (*workflow.Proposal, error) {
	return workflow.SaveBaseline(c.ctx, c.ledger, c.scope.Project, c.values["name"], p.Run, p.Reason)
}

type revocation struct {
	Reason string `json:"reason,omitzero"`
}

func revokeCorrection(c *call, r *revocation) (*workflow.Proposal, error) {
	position, err := strconv.ParseUint(c.values["position"], 10, 64)
	if err != nil {
		return nil, wire.Problemf(wire.Invalid, "%.40q is not a position", c.values["position"])
	}
	return workflow.Revoke(c.ctx, c.ledger, c.scope.Project, position, r.Reason)
}
