package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

var (
	// ErrNoLedger is wrapped when [Open] finds no store and may not create one.
	ErrNoLedger = folder.ErrNoStore
	// ErrRefused is wrapped when an event contradicts what the ledger holds.
	ErrRefused = admission.ErrRefused
	// ErrNotFound is wrapped when a query names something that the ledger lacks.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable is wrapped when a cluster does not answer. The request is safe to make again.
	ErrUnavailable = journal.ErrUnavailable
	// ErrClosed is returned by a ledger that has been closed.
	ErrClosed = journal.ErrClosed
	// ErrUnwritable is wrapped when the store's disk is full, read-only or failing.
	// Queries still answer, and writes succeed again once the cause is gone.
	ErrUnwritable = folder.ErrUnwritable
	// ErrUnauthorized is wrapped when a token is missing, unknown or revoked.
	ErrUnauthorized = errors.New("unauthorized")
	// ErrForbidden is wrapped when a token does not allow what was asked.
	ErrForbidden = admission.ErrForbidden
	// ErrInvalid is wrapped when a question cannot be answered as it was put, such as
	// one with an unknown method or an ambiguous run.
	ErrInvalid = errors.New("invalid")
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

// errorCodes lists the errors that errors.Is still finds behind a server. Where several share a code,
// a client gets the first: a server that stops has closed nothing of the caller's.
var errorCodes = []struct {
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
	for _, known := range errorCodes {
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
	for _, known := range errorCodes {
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

type invalid struct{ error }

func (e invalid) Unwrap() []error { return []error{e.error, ErrInvalid} }

// asInvalid takes an error of no known kind for a fault in the question. It is for queries whose view was readable.
func asInvalid(err error) error {
	if err == nil || ProblemOf(err).Code != wire.Internal {
		return err
	}
	return invalid{err}
}

// notFound is an error that wraps [ErrNotFound] without saying so twice.
type notFound string

func notFoundf(format string, args ...any) error { return notFound(fmt.Sprintf(format, args...)) }

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return ErrNotFound }
