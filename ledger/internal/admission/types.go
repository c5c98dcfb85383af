package admission

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
)

// What admission must know of each event type: its rule, who owns it, and whether it may be stored twice.

// admit sends an event to its rule.
func (s *Session) admit(d *events.Draft) error {
	if err := s.checkEnvelope(d); err != nil {
		return err
	}
	if s.ahead(d.Time) {
		return refuse(d, "the event's time, %s, is more than five minutes in the future", d.Time)
	}
	s.dropTime(d)
	switch e := d.Body.(type) {
	case *events.Result:
		return s.result(d, e)
	case *events.Context:
		s.context(d, e)
		return nil
	case *events.CaseFinished:
		return s.caseFinished(d, e)
	}
	s.Tx.Settle()
	s.judged = nil
	switch e := d.Body.(type) {
	case *events.PartOpened:
		return s.partOpened(d, e)
	case *events.RunSealed:
		return s.runSealed(d, e)
	case *events.RunFaulted:
		return s.runFaulted(d, e)
	case *events.RunConfigured:
		return s.runConfigured(d, e)
	case *events.RunChecked:
		return s.runChecked(d, e)
	case *events.RunConfirmed:
		return s.runConfirmed(d, e)
	case *events.RunAttached:
		return s.runAttached(d, e)
	case *events.RunStarted:
		return s.runStarted(d, e)
	case *events.RunFinished:
		return s.runFinished(d, e)
	case *events.AncestryDeclared:
		return s.ancestryDeclared(d, e)
	case *events.SpecDeclared:
		return s.specDeclared(d, e)
	case *events.ImplementationDeclared:
		return s.implementationDeclared(d, e)
	case *events.BaselineSaved:
		return s.baselineSaved(d, e)
	case events.Correction:
		return s.correction(d, e)
	case *events.CorrectionRevoked:
		return s.correctionRevoked(d, e)
	case events.ContestEvent:
		return s.contestEvent(d, e)
	}
	return refuse(d, "the ledger has no rule for this event")
}

// checkOwner is for events that are about to be stored: anyone may send again what the ledger has.
func (s *Session) checkOwner(d *events.Draft) error {
	if !s.restricted() {
		return nil
	}
	v := &s.Tx.View
	require := func(exists bool, owner, kind, name string) error {
		if exists && owner != s.caller.Author {
			return forbid(d, "%s %s belongs to %q, and the token writes as %q; only its owner or an admin may change it", kind, name, owner, s.caller.Author)
		}
		return nil
	}
	ownRun := func(key string) error {
		run, exists := runs.Find(v, d.Project, key)
		if run.Contest != "" && !s.caller.Judge { // a writer's token may have a judge's name
			return forbid(d, "run %s is a judge's, and only an admin may change it", key)
		}
		return require(exists, run.Author, "run", key)
	}
	ownImplementation := func(spec, name string) error {
		owner, exists := v.Fact(ownerKey(d.Project, spec, name))
		return require(exists, string(owner), "implementation", name)
	}
	switch e := d.Body.(type) {
	case *events.Result, *events.Context: // their part was stored just before
		return nil
	case *events.SpecDeclared, *events.AncestryDeclared: // the first word stands
		return nil
	case *events.SubmissionReceived, *events.JobReported: // see checkContestRights
		return nil
	case *events.CaseFinished:
		return require(true, s.judged.run.Author, "run", e.Run)
	case *events.RunStarted:
		if e.Contest != "" {
			return nil
		}
		return ownImplementation(e.Spec, e.Implementation)
	case events.RunEvent:
		key, _ := e.InRun()
		return ownRun(key)
	case *events.ImplementationDeclared:
		return ownImplementation(e.Spec, e.Implementation)
	case *events.BaselineSaved:
		pin, exists := baselines.Find(v, d.Project, e.Name)
		return require(exists, pin.Author, "baseline", e.Name)
	case *events.CorrectionRevoked:
		c, exists := corrections.Find(v, e.Correction)
		return require(exists, c.Author, "correction", string(c.ID))
	case events.Correction:
		if s.caller.MayAccept && e.Type().IsBoundary() {
			return nil
		}
		if run := corrections.Of(&d.Record, e).Run; run != "" {
			return ownRun(run)
		}
	}
	return forbid(d, "it changes how the runs of every author count, which takes an admin token")
}

// Sees reports whether the caller of ctx may know of a project.
func Sees(ctx context.Context, project string) bool {
	c := CallerOf(ctx)
	return c == nil || c.Project == "" || c.Project == project
}

// noveltyOf judges a batch whose digest the log already has.
func (s *Session) noveltyOf(b *events.Batch) novelty {
	last, verdict := map[[3]string]*events.Coverage{}, restated
	lastSaved := map[[2]string]events.BaselineSaved{}
	for d, err := range b.Drafts() {
		if err != nil {
			return fresh
		}
		if !d.Time.IsZero() {
			return resent
		}
		switch e := d.Body.(type) {
		case *events.SpecDeclared:
		case *events.ImplementationDeclared:
			last[[3]string{d.Project, e.Spec, e.Implementation}] = e.Coverage
		case *events.BaselineSaved:
			lastSaved[[2]string{d.Project, e.Name}] = *e
		case events.Correction, *events.CorrectionRevoked:
			if s.inForce(d) == 0 {
				verdict = fresh
			}
		default:
			return resent
		}
	}
	for name, coverage := range last {
		if claim, _ := catalog.FindClaim(&s.Tx.View, name[0], name[1], name[2]); !s.sameCoverage(claim.Coverage, coverage) {
			return fresh
		}
	}
	for name, e := range lastSaved {
		if s.pinned(name[0], &e, events.Time{}) == 0 {
			return fresh
		}
	}
	return verdict
}

// repeatable reports whether equal events of this type may be stored more than once.
func repeatable(b events.Body) bool {
	switch b.(type) {
	case *events.ImplementationDeclared, *events.BaselineSaved, events.Correction, *events.CorrectionRevoked:
		return true
	}
	return false
}
