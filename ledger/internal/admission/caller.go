package admission

import (
	"context"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
)

// Caller is whom a server appends for. A request without one is the store's owner's.
type Caller struct {
	// Author goes on events that name none.
	Author string
	// Project, unless it is empty, is the only one that events may be in.
	Project string
	// Restricted callers write as Author alone, and touch nothing of another author's.
	Restricted bool
	// MayAccept lets a restricted caller accept or reset any run.
	MayAccept bool
}

type callerKey struct{}

// WithCaller makes the appends under ctx those of a caller.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, &c)
}

func callerOf(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

func (s *Session) restricted() bool { return s.caller != nil && s.caller.Restricted }

// ErrForbidden is wrapped by the error for an event that its caller may not append.
var ErrForbidden = errors.New("forbidden")

func forbid(d *events.Draft, format string, args ...any) error {
	return d.Origin.Errorf("%s %w: "+format, append([]any{d.Body.Type(), ErrForbidden}, args...)...)
}

// checkEnvelope comes before all other rules, whose answers would tell what another project holds.
func (s *Session) checkEnvelope(d *events.Draft) error {
	switch c := s.caller; {
	case c == nil:
	case c.Project != "" && d.Project != c.Project:
		return forbid(d, "the event is in project %s, and the token is for project %s", d.Project, c.Project)
	case !c.Restricted:
	case s.batch.Merged(): // which would also pass rules that the other ledger is trusted to have applied
		return forbid(d, "merging another ledger's log takes an admin token")
	case d.Author != "" && d.Author != c.Author:
		return forbid(d, "the event's author is %q, and the token writes as %q; leave the author out", d.Author, c.Author)
	}
	return nil
}

// dropTime leaves a restricted caller's event to be dated by the ledger. Its time
// decides which of two claims, baselines or attempts at a shard counts.
func (s *Session) dropTime(d *events.Draft) {
	if !s.restricted() || d.Time.IsZero() {
		return
	}
	if !s.batch.redated {
		s.warn("the events are dated by the server, since only an admin may set their time")
	}
	d.Time, s.batch.redated = events.Time{}, true
}

func ownerKey(project, spec, implementation string) projections.Key {
	return owners.Key().Text(project).Text(spec).Text(implementation)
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
	case *events.PartOpened:
		return ownRun(e.Run)
	case *events.RunSealed:
		return ownRun(e.Run)
	case *events.CaseFinished:
		return require(true, s.judged.run.Author, "run", e.Run)
	case *events.RunFinished:
		return ownRun(e.Run)
	case *events.RunStarted:
		return ownImplementation(e.Spec, e.Implementation)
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
	c := callerOf(ctx)
	return c == nil || c.Project == "" || c.Project == project
}
