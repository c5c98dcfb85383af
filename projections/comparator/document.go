// Package comparator has the questions and the answers of comparisons in a ledger.
//
// A run's series can be compared in two modes, each a package below this one. Package
// history sets each against the points that precede it, and package paired sets the two
// sides of one run against each other. Both go the same way:
//
//  1. [Options] and the run's seal are resolved into a [Plan]: a method, an estimator and a policy.
//  2. The mode finds each series' evidence in the projections, with corrections applied.
//  3. The method, which knows nothing of storage, gives each series an outcome.
//  4. The outcomes become a BenchX document, inside a report that has what people need to read it.
//
// A comparison is never stored, and decides nothing. Package checks takes it to the gate.
package comparator

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// DocumentVersion is the schema_version of a [Document].
const DocumentVersion = "benchx/comparison-document/0.1.0"

// Document is a BenchX comparison document.
type Document struct {
	SchemaVersion  string           `json:"schema_version"`
	Mode           string           `json:"mode"`
	Method         analysis.Method  `json:"method"`
	Estimator      events.Estimator `json:"estimator"`
	IdentitySchema string           `json:"identity_schema"`
	// LocalOnly says that some input is not known to come from committed code.
	LocalOnly  bool               `json:"local_only"`
	Units      []Unit             `json:"units"`
	Missing    []Missing          `json:"missing"`
	Exclusions []Exclusion        `json:"exclusions"`
	Inputs     []events.ResultRef `json:"inputs"`
}

// Ordering is how reference points were placed before their target.
type Ordering string

// The orderings.
const (
	Ancestry    Ordering = "ancestry"
	NativeOrder Ordering = "native-order"
	NativeTime  Ordering = "native-time"
)

// Unit is one target point against the points before it.
type Unit struct {
	Workload analysis.Workload `json:"workload"`
	Quantity string            `json:"quantity"`
	Series   string            `json:"series"`
	Target   events.ResultRef  `json:"target"`
	// Reference is oldest first.
	Reference []events.ResultRef `json:"reference"`
	Ordering  Ordering           `json:"ordering,omitzero"`
	// Boundaries are oldest first.
	Boundaries []Boundary `json:"boundaries,omitempty"`
	analysis.Outcome
}

// Boundary is a correction that cut a reference short or joined it to another series.
type Boundary struct {
	Kind BoundaryKind `json:"kind"`
	// At is the first result after it.
	At     events.ResultRef `json:"at"`
	Detail string           `json:"detail,omitzero"`
}

// BoundaryKind tells boundaries apart.
type BoundaryKind string

// The kinds of boundary, which reset, accept and link make.
const (
	DistributionReset BoundaryKind = "distribution-reset"
	ChangePoint       BoundaryKind = "change-point"
	Continuity        BoundaryKind = "continuity"
)

// Missing is a series that the run was expected to have, and lacks.
type Missing struct {
	Workload analysis.Workload `json:"workload"`
	Quantity string            `json:"quantity"`
	Series   string            `json:"series,omitzero"`
}

// Exclusion is a result that was left out of the evidence.
type Exclusion struct {
	Result events.ResultRef `json:"result"`
	Reason string           `json:"reason"`
}
