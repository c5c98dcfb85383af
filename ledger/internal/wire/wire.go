// Package wire is what the HTTP server and its client agree on: names, query
// parameters, bodies and problems. It opens no connection itself.
package wire

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Root is the start of the API's paths.
const Root = "/api/v1"

// Media types.
const (
	JSON        = "application/json"
	JSONLines   = "application/x-ndjson"
	ProblemJSON = "application/problem+json"
	CSV         = "text/csv"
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
