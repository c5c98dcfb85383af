// Package wire is what the HTTP server and its client agree on: names, query
// parameters, bodies and problems. It opens no connection itself.
package wire

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Root is the start of the API's paths.
const Root = "/api/v1"

// Media types.
const (
	JSON        = "application/json"
	JSONLines   = "application/x-ndjson"
	ProblemJSON = "application/problem+json"
	CSV         = "text/csv"
	Bytes       = "application/octet-stream"
	// Batches is what [events.Batch.AppendBinary] writes, and Records what [AppendRecord] does.
	Batches = "application/vnd.benchledger.batches"
	Records = "application/vnd.benchledger.records"
	// Entries is the log's entries as they are stored, one after another.
	Entries = "application/vnd.benchledger.entries"
)

// Headers. Their values are percent-encoded.
const (
	// AuthorHeader names the author of a request that no token names.
	AuthorHeader = "Benchledger-Author"
	// DamageHeader has, as JSON, the damage that the server has found in its log.
	DamageHeader = "Benchledger-Damage"
)

// Path joins segments below [Root].
func Path(segments ...string) string {
	path := []string{Root}
	for _, s := range segments {
		path = append(path, Segment(s))
	}
	return strings.Join(path, "/")
}

// Segment escapes a text so that it stays one segment of a path, whatever it holds.
func Segment(s string) string {
	if s == "." || s == ".." {
		return strings.Repeat("%2E", len(s))
	}
	return url.PathEscape(s)
}

// Hello is the answer at [Root]: the server, and whom it takes the caller for.
type Hello struct {
	Product string `json:"product"`
	Version string `json:"version"`
	Author  string `json:"author"`
	Role    string `json:"role"`
	Project string `json:"project,omitzero"`
}

// Product is [Hello.Product].
const Product = "benchledger"

// Page is part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Position is the last event that the list reflects, on all of its pages.
	Position uint64 `json:"position"`
	// Next is the cursor of the next page, if there is one.
	Next string `json:"next,omitzero"`
}

// Ancestry asks which commits would lack parents after some chains, and Commits answers.
type (
	Ancestry struct {
		Chains []events.Chain `json:"chains"`
	}
	// Commits are ids.
	Commits struct {
		Commits []string `json:"commits"`
	}
)

// Rebuilt is the answer to a rebuild.
type Rebuilt struct {
	Events uint64 `json:"events"`
}

// PublicKey checks a ledger's checkpoints.
type PublicKey struct {
	PublicKey string `json:"public_key"`
}

// IsLoopback reports whether a host's name or address can only mean this computer.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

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
