package wire

import (
	"fmt"
	"net/http"

	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Code names a kind of problem. Programs depend on these, so none may change.
type Code string

// The codes.
const (
	Invalid       Code = "invalid"
	BadInput      Code = "bad-input"
	Unauthorized  Code = "unauthorized"
	Forbidden     Code = "forbidden"
	ForeignOrigin Code = "foreign-origin"
	NotFound      Code = "not-found"
	NoRoute       Code = "no-route"
	NoLedger      Code = "no-ledger"
	WrongMethod   Code = "wrong-method"
	Refused       Code = "refused"
	TooLarge      Code = "too-large"
	Unsupported   Code = "unsupported-encoding"
	Busy          Code = "busy"
	Internal      Code = "internal"
	Damaged       Code = "damaged"
	Unavailable   Code = "unavailable"
	Timeout       Code = "timeout"
	Unwritable    Code = "unwritable"
)

// Statuses has the HTTP status of each code.
var Statuses = map[Code]int{
	Invalid: http.StatusBadRequest, BadInput: http.StatusBadRequest,
	Unauthorized: http.StatusUnauthorized, Forbidden: http.StatusForbidden, ForeignOrigin: http.StatusForbidden,
	NotFound: http.StatusNotFound, NoRoute: http.StatusNotFound, NoLedger: http.StatusNotFound,
	WrongMethod: http.StatusMethodNotAllowed, Refused: http.StatusConflict,
	TooLarge: http.StatusRequestEntityTooLarge, Unsupported: http.StatusUnsupportedMediaType, Busy: http.StatusTooManyRequests,
	Internal: http.StatusInternalServerError, Damaged: http.StatusInternalServerError,
	Unavailable: http.StatusServiceUnavailable, Timeout: http.StatusServiceUnavailable, Unwritable: http.StatusInsufficientStorage,
}

// Problem is an error as RFC 9457 has it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Code   Code   `json:"code"`
	// Input says where the input is at fault.
	Input  *Fault          `json:"input,omitzero"`
	Damage *journal.Damage `json:"damage,omitzero"`
	// Stored is what a request stored although it failed.
	Stored *Receipt `json:"stored,omitzero"`
}

// Problemf makes a problem.
func Problemf(code Code, format string, args ...any) *Problem {
	status := Statuses[code]
	return &Problem{
		Type: "urn:benchledger:problem:" + string(code), Title: http.StatusText(status),
		Status: status, Detail: fmt.Sprintf(format, args...), Code: code,
	}
}

func (p *Problem) Error() string { return p.Detail }
