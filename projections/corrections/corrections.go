// Package corrections is the projection of retractions, boundaries, links, disqualifications and
// identity policies: who made each, why, and whether it has been revoked.
//
// Corrections are ordered by their own time and not by position, so that ledgers
// that are merged in any order agree.
package corrections

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "corrections", Version: 2, New: func() projections.Folder { return folder{} }}

const (
	states   projections.Table = "corrections/state"    // position → versions of Correction
	relinked projections.Table = "corrections/relinked" // project → versions of the position of the last link, or of its revocation
	ids      projections.Table = "corrections/id"       // id → position
	order    projections.Table = "corrections/order"    // project, position
	targets  projections.Table = "corrections/subject"  // project, sort of subject, its name, position
)

// Correction is an [events.Correction] with its envelope. Its type says which fields are set.
type Correction struct {
	Type    events.Type `json:"type"`
	Project string      `json:"project"`
	Statement
	Run     string                `json:"run,omitzero"`
	Bundle  string                `json:"bundle,omitzero"`
	Series  []events.SeriesRef    `json:"series,omitempty"`
	Links   []events.Link         `json:"links,omitempty"`
	Policy  string                `json:"policy,omitzero"`
	Rules   []events.IdentityRule `json:"rules,omitempty"`
	Contest string                `json:"contest,omitzero"`
	Entrant string                `json:"entrant,omitzero"`
	// Revoked is the event that undid it.
	Revoked *Statement `json:"revoked,omitzero"`
}

// Statement is who said something, when and why.
type Statement struct {
	ID       events.ID   `json:"id"`
	Position uint64      `json:"position"`
	Author   string      `json:"author"`
	Time     events.Time `json:"time"`
	Reason   string      `json:"reason"`
}

// Of returns a correction event as a Correction.
func Of(r *events.Record, body events.Correction) Correction {
	c := Correction{Type: body.Type(), Project: r.Project, Statement: Statement{r.ID, r.Position, r.Author, r.Time, body.Why()}}
	switch e := body.(type) {
	case *events.RunRetracted:
		c.Run = e.Run
	case *events.ResultsRetracted:
		c.Run, c.Series = e.Run, e.Series
	case *events.ChangeAccepted:
		c.Run, c.Series = e.Run, e.Series
	case *events.DistributionReset:
		c.Run, c.Series = e.Run, e.Series
	case *events.BundleRetracted:
		c.Bundle = e.Bundle
	case *events.EntrantDisqualified:
		c.Contest, c.Entrant = e.Contest, e.Entrant
	case *events.SeriesLinked:
		c.Links = e.Links
	case *events.IdentityDeclared:
		c.Policy, c.Rules = e.Name, e.Rules
	}
	return c
}

// subject is the prefix under which a correction is found with others of its sort.
func (c *Correction) subject() projections.Key {
	k := targets.Key().Text(c.Project)
	switch {
	case c.Run != "":
		return k.Text("run").Text(c.Run)
	case c.Bundle != "":
		return k.Text("bundle").Text(c.Bundle)
	case c.Entrant != "":
		return k.Text("entrant").Text(c.Contest).Text(c.Entrant)
	}
	return k.Text(string(c.Type))
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.Result:
	case events.Correction:
		c := Of(r, e)
		projections.SetVersion(tx, states.Key().Uint(r.Position), c)
		projections.SetFact(tx, ids.Key().Text(string(r.ID)), r.Position)
		tx.SetFact(order.Key().Text(r.Project).Uint(r.Position), nil)
		tx.SetFact(c.subject().Uint(r.Position), nil)
		noteLink(tx, r, &c)
	case *events.CorrectionRevoked:
		if c, ok := Find(&tx.View, e.Correction); ok && c.Revoked == nil {
			c.Revoked = &Statement{r.ID, r.Position, r.Author, r.Time, e.Reason}
			projections.SetVersion(tx, states.Key().Uint(c.Position), c)
			noteLink(tx, r, &c)
		}
	}
}

func noteLink(tx *projections.Tx, r *events.Record, c *Correction) {
	if c.Type == events.TypeSeriesLinked {
		projections.SetVersion(tx, relinked.Key().Text(c.Project), r.Position)
	}
}

// LastRelinked returns the position at which a project's links last changed, or 0.
func LastRelinked(v *projections.View, project string) uint64 {
	position, _ := projections.Latest[uint64](v, relinked.Key().Text(project))
	return position
}

// At returns the correction at a position, if there is one.
func At(v *projections.View, position uint64) (Correction, bool) {
	return projections.Latest[Correction](v, states.Key().Uint(position))
}

// Find returns the correction with an id, if there is one.
func Find(v *projections.View, id events.ID) (Correction, bool) {
	position, ok := projections.Fact[uint64](v, ids.Key().Text(string(id)))
	if !ok {
		return Correction{}, false
	}
	return At(v, position)
}

func load(v *projections.View, prefix projections.Key) (found []Correction) {
	for row := range v.Facts(prefix) {
		c, _ := At(v, row.Position)
		found = append(found, c)
	}
	slices.SortStableFunc(found, func(a, b Correction) int { return a.Time.Compare(b.Time) })
	return found
}

// All returns a project's corrections, revoked ones too, oldest first.
func All(v *projections.View, project string) []Correction { return load(v, order.Key().Text(project)) }

// Like returns the corrections of the same run, bundle or entrant as c, or else of the
// same type, revoked ones too, oldest first.
func Like(v *projections.View, c *Correction) []Correction { return load(v, c.subject()) }

// InForce returns [Like] without what has been revoked.
func InForce(v *projections.View, c *Correction) []Correction {
	return slices.DeleteFunc(Like(v, c), func(other Correction) bool { return other.Revoked != nil })
}

// OfRun returns the corrections that name a run or its bundle, revoked ones too.
func OfRun(v *projections.View, project, run, bundle string) []Correction {
	found := Like(v, &Correction{Project: project, Run: run})
	if bundle != "" {
		found = append(found, Like(v, &Correction{Project: project, Bundle: bundle})...)
	}
	return found
}

// Policy returns the identity policy in force, which is the default one if none is.
func Policy(v *projections.View, project string) Correction {
	var newest Correction
	if declared := InForce(v, &Correction{Project: project, Type: events.TypeIdentityDeclared}); len(declared) > 0 {
		newest = declared[len(declared)-1]
	}
	newest.Policy = cmp.Or(newest.Policy, events.DefaultIdentity)
	return newest
}

// Any reports whether a project has had a correction, in force or not.
func Any(v *projections.View, project string) bool {
	for range v.Facts(order.Key().Text(project)) {
		return true
	}
	return false
}
