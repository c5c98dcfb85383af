package wire

import (
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/projections/checks"
)

// Receipt is an [admission.Receipt] as JSON.
type Receipt struct {
	Runs             []string `json:"runs"`
	Events           int      `json:"events"`
	Results          int      `json:"results"`
	DuplicateEvents  int      `json:"duplicate_events"`
	DuplicateResults int      `json:"duplicate_results"`
	Position         uint64   `json:"position"`
	Warnings         []string `json:"warnings"`
	Refused          []Fault  `json:"refused,omitempty"`
}

// Fault is an [events.InputError] as JSON.
type Fault struct {
	File  string `json:"file,omitzero"`
	Line  int    `json:"line,omitzero"`
	Cause string `json:"cause"`
}

// FaultOf converts an error about input.
func FaultOf(e *events.InputError) Fault { return Fault{e.Origin.File, e.Origin.Line, e.Err.Error()} }

// InputError undoes [FaultOf]. The error wraps kind, which may be nil.
func (f Fault) InputError(kind error) *events.InputError {
	return &events.InputError{Origin: events.Origin{File: f.File, Line: f.Line}, Err: cause{errors.New(f.Cause), kind}}
}

type cause struct {
	error
	kind error
}

func (c cause) Unwrap() error { return c.kind }

// ReceiptOf converts a receipt.
func ReceiptOf(r admission.Receipt) Receipt {
	out := Receipt{r.Runs, r.Events, r.Results, r.DuplicateEvents, r.DuplicateResults, r.Position, r.Warnings, nil}
	for _, refusal := range r.Refused {
		out.Refused = append(out.Refused, FaultOf(refusal))
	}
	return out
}

// Admitted undoes [ReceiptOf].
func (r Receipt) Admitted() admission.Receipt {
	out := admission.Receipt{
		Runs: r.Runs, Events: r.Events, Results: r.Results, DuplicateEvents: r.DuplicateEvents, DuplicateResults: r.DuplicateResults,
		Position: r.Position, Warnings: r.Warnings,
	}
	for _, fault := range r.Refused {
		out.Refused = append(out.Refused, fault.InputError(admission.ErrRefused))
	}
	return out
}

// Checked is the decision on results that came with the request.
type Checked struct {
	checks.Result
	// Receipt says what was stored if Recorded is set, and otherwise what would have been.
	Recorded bool    `json:"recorded"`
	Receipt  Receipt `json:"receipt"`
}

// Stored says under which hash a private file is kept.
type Stored struct {
	Hash events.Digest `json:"sha256"`
}
