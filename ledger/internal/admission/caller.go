package admission

import (
	"context"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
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
	// Judge lets a restricted caller report a contest's jobs, and nothing else. Visitor says that Author is nobody's name.
	Judge, Visitor bool
	// Uploaded is the hash of the code that came with the request.
	Uploaded events.Digest
}

// Name is that under which the caller owns things, or "" for a visitor.
func (c *Caller) Name() string {
	if c.Visitor {
		return ""
	}
	return c.Author
}

type callerKey struct{}

// WithCaller makes the appends under ctx those of a caller.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, &c)
}

// CallerOf returns nil for the store's owner.
func CallerOf(ctx context.Context) *Caller {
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
	default:
		return s.checkContestRights(d)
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
