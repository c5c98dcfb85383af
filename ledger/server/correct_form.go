package server

import (
	"net/url"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/workflow"
)

// postCorrection takes a page's form, and leads back to the page. It is the only write that a cookie allows.
func postCorrection(c *call) error {
	form, _ := url.ParseQuery(string(c.body)) // what is malformed names no action
	v := c.visit("correct")
	v.Query = url.Values{"next": {form.Get("next")}}
	if err := c.correctByForm(form); err != nil {
		return c.refuse(v, err)
	}
	c.leadTo(form.Get("next"))
	return nil
}

func (c *call) correctByForm(form url.Values) (err error) {
	// A browser names the page that a form is on. A request that names none is no form of ours, and can use the API.
	if err := c.fromOurPage(); err != nil || c.request.Header.Get("Origin") == "" {
		return wire.Problemf(wire.ForeignOrigin, "this form works only from this server's own pages")
	}
	if c.caller.Role == "" || c.caller.visitor {
		c.caller, err = c.cookieOwner(c.request)
	}
	if err != nil {
		return err
	}
	if c.caller.Role == "" {
		return wire.Problemf(wire.Unauthorized, "you are signed out")
	}
	project, err := c.confine(form.Get("project"))
	if err == nil {
		err = c.require(ledger.RoleWrite)
	}
	if err != nil {
		return err
	}
	c.scope.Project, c.ctx = project, admission.WithCaller(c.ctx, c.caller.admission())
	c.values = map[string]string{"run": form.Get("run"), "position": form.Get("position")}
	_, err = await(c, func() (ledger.Receipt, error) {
		p, err := c.proposeByForm(form)
		if err != nil {
			return ledger.Receipt{}, err
		}
		return p.Apply(c.ctx, c.writer(false))
	})
	return err
}

func (c *call) proposeByForm(form url.Values) (*workflow.Proposal, error) {
	s := &selection{selector{Pattern: form.Get("series")}, reason{strings.TrimSpace(form.Get("reason"))}}
	switch action := form.Get("action"); {
	case s.Reason == "":
		return nil, wire.Problemf(wire.Invalid, "a reason is required: say why, for whoever reads the log")
	case action == "accept":
		return acceptChange(c, s)
	case action == "retract":
		return retractRun(c, s)
	case action == "revoke":
		return revokeCorrection(c, &revocation{s.Reason})
	}
	return nil, wire.Problemf(wire.Invalid, "the form's action is not accept, retract or revoke")
}
