package dashboard

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
)

// correction is a form that the server's route "correct" takes. The ledger decides who may;
// a page only leaves out the forms that would surely be refused.
type correction struct {
	// ID is the same on a newer page, so that what is typed survives a live update.
	ID, Button, Prompt string
	Hidden             url.Values
}

// offer returns nil in a site, in the past, and for a reader who cannot use it. owner is the author of what would be corrected, or "" if that is not known.
func (v *visit) offerCorrection(owner string, anyones bool, button, prompt string, fields ...string) *correction {
	g := v.request.Grant
	mine := g.Role == ledger.RoleAdmin || anyones || owner == "" || owner == g.Name
	if v.site != nil || v.past != "" || !g.Role.Allows(ledger.RoleWrite) || !mine {
		return nil
	}
	hidden := to("", fields...).with("project", v.scope.Project)
	id := fmt.Sprintf("form-%.6x", sha256.Sum256([]byte(hidden.url())))
	return &correction{id, button, prompt, hidden.with("next", v.at.with("project", v.scope.Project).url()).query}
}

// acceptForm is for one series of a run or, without one, all of it.
func (v *visit) acceptForm(run, owner, series string) *correction {
	return v.offerCorrection(owner, v.request.Grant.Accept, "Accept", "Why is this change expected?", "action", "accept", "run", run, "series", series)
}

func (v *visit) retractForm(run *ledger.RunSummary) *correction {
	if run.Retraction != nil {
		return nil
	}
	return v.offerCorrection(run.Author, false, "Retract", "Why should this run not count?", "action", "retract", "run", run.Key)
}

func (v *visit) revokeForm(c *corrections.Correction) *correction {
	if c.Revoked != nil {
		return nil
	}
	return v.offerCorrection(c.Author, false, "Revoke", "Why is it undone?", "action", "revoke", "position", strconv.FormatUint(c.Position, 10))
}
