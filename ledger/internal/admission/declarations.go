package admission

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/catalog"
)

// Declarations and corrections may be made, undone and made again, so an equal
// one is a duplicate only while it would change nothing. One that brings its id
// from another ledger is stored even then: merging again must find that id, and
// not apply it a second time.

// novelty says how a batch stands to the requests that came before it.
type novelty int

const (
	// fresh: it was never sent, or it makes again what has since been undone.
	fresh novelty = iota
	// restated: it was sent before, and all that it says still holds.
	restated
	// resent: it was sent before, and has a run's event or a time that pins it to then.
	resent
)

// storeRepeatable stores a declaration or correction. inForce is the position
// of an earlier event because of which this one would change nothing, or 0.
func (s *Session) storeRepeatable(d *events.Draft, inForce uint64) error {
	if earlier, ok := findStatement(&s.Tx.View, d.ID); ok && earlier.Digest == statementDigest(&d.Record) {
		return s.duplicate(earlier.Position)
	}
	switch {
	case d.Named:
	case s.batch.novelty == resent:
		return s.duplicate(0)
	case s.batch.novelty == restated || inForce != 0:
		return s.duplicate(inForce)
	}
	return s.store(d)
}

func (s *Session) sameCoverage(a, b *events.Coverage) bool {
	return string(projections.Encode(&s.Tx.View, a)) == string(projections.Encode(&s.Tx.View, b))
}

func (s *Session) specDeclared(d *events.Draft, e *events.SpecDeclared) error {
	spec, ok := catalog.FindSpec(&s.Tx.View, d.Project, e.Spec)
	if !ok {
		return s.store(d)
	}
	if signature, err := events.ParseSignature(e.Signature); err != nil || !signature.Equal(spec.Signature) {
		return refuse(d, "spec %s was declared at position %d with another signature; give this one a new version", e.Spec, spec.Position)
	}
	return s.duplicate(spec.Position)
}

func (s *Session) findSpec(d *events.Draft, id string) (catalog.Spec, error) {
	spec, ok := catalog.FindSpec(&s.Tx.View, d.Project, id)
	if !ok {
		return spec, refuse(d, "unknown spec %q in project %s; send its %s event first", id, d.Project, events.TypeSpecDeclared)
	}
	return spec, nil
}

func (s *Session) implementationDeclared(d *events.Draft, e *events.ImplementationDeclared) error {
	spec, err := s.findSpec(d, e.Spec)
	if err != nil {
		return err
	}
	if err := spec.Signature.CheckCoverage(e.Coverage); err != nil {
		return refuse(d, "%v", err)
	}
	var inForce uint64
	if claim, ok := catalog.FindClaim(&s.Tx.View, d.Project, e.Spec, e.Implementation); ok {
		// An equal claim with a later time of its own does change something: it
		// outranks whatever arrives dated in between.
		if d.Time.Compare(claim.DeclaredAt) <= 0 && s.sameCoverage(claim.Coverage, e.Coverage) && (e.Provisional || !claim.Provisional) {
			inForce = claim.Position
		}
		s.notBefore(d, claim.DeclaredAt)
	}
	return s.storeRepeatable(d, inForce)
}

// ancestryDeclared stores the commits that are new. The first word on a commit's
// parent stands: its id is a hash of it.
func (s *Session) ancestryDeclared(d *events.Draft, e *events.AncestryDeclared) error {
	e.Chains, d.Content = ancestry.Unknown(&s.Tx.View, d.Project, e.Chains), nil
	if e.Chains == nil {
		return s.duplicate(0)
	}
	return s.store(d)
}
