package ledger

import (
	"context"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

var (
	// ErrUnauthorized is wrapped when a token is missing, unknown or revoked.
	ErrUnauthorized = errors.New("unauthorized")
	// ErrForbidden is wrapped when a token does not allow what was asked.
	ErrForbidden = admission.ErrForbidden
)

// Problem is an error as the HTTP API sends it (RFC 9457). A [Client]'s errors
// wrap one, besides what the same error of a [Ledger] would wrap. Its fields are:
//
//	Type, Title, Detail string
//	Status              int
//	Code                // a string that names the kind of problem, such as "invalid"
//	Input               // nil, or the File, Line and Cause of a fault in the input
//	Damage              *Damage
//	Stored              // nil, or the counts of what was stored all the same, as in a Receipt
type Problem = wire.Problem

// identities lists the errors that keep their identity over the wire. Of those with
// one code a client gets the first: a server that stops has closed nothing of the caller's.
var identities = []struct {
	code wire.Code
	err  error
}{
	{wire.Unauthorized, ErrUnauthorized},
	{wire.Forbidden, ErrForbidden},
	{wire.Refused, ErrRefused},
	{wire.NotFound, ErrNotFound},
	{wire.NoLedger, ErrNoLedger},
	{wire.Invalid, ErrInvalid},
	{wire.Unwritable, ErrUnwritable},
	{wire.Unavailable, ErrUnavailable},
	{wire.Unavailable, ErrClosed},
	{wire.Timeout, context.DeadlineExceeded},
	{wire.Unavailable, context.Canceled},
}

// ProblemOf returns the problem that a server answers an error with.
func ProblemOf(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	code := wire.Internal
	input, inInput := errors.AsType[*events.InputError](err)
	if inInput {
		code = wire.BadInput
	}
	for _, known := range identities {
		if errors.Is(err, known.err) {
			code = known.code
			break
		}
	}
	damage, damaged := errors.AsType[*Damage](err)
	if damaged {
		code = wire.Damaged
	}
	p := wire.Problemf(code, "%v", err)
	p.Damage = damage
	if inInput {
		p.Input = new(wire.FaultOf(input))
	}
	return p
}

// received is a problem that a server sent.
type received struct{ *Problem }

func (r received) Unwrap() []error {
	wrapped := []error{r.Problem}
	var kind error
	for _, known := range identities {
		if known.code == r.Code {
			kind, wrapped = known.err, append(wrapped, known.err)
			break
		}
	}
	if r.Input != nil {
		wrapped = append(wrapped, r.Input.InputError(kind))
	}
	if r.Damage != nil {
		wrapped = append(wrapped, r.Damage)
	}
	return wrapped
}
