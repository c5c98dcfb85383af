// Package comparator builds BenchX comparison documents. As a projection it keeps each
// project's contexts in every order that they have; a comparison walks back through
// that order from its target. It touches only its own rows, and reads those of other
// projections.
package comparator

import "github.com/benchledger/benchledger/events"

// DocumentVersion is the schema_version of a [Document].
const DocumentVersion = "benchx/comparison-document/0.1.0"

// Document is a BenchX comparison document.
type Document struct {
	SchemaVersion  string           `json:"schema_version"`
	Mode           string           `json:"mode"`
	Method         Method           `json:"method"`
	Estimator      events.Estimator `json:"estimator"`
	IdentitySchema string           `json:"identity_schema"`
	// LocalOnly says that some input is not known to come from committed code.
	LocalOnly  bool               `json:"local_only"`
	Units      []Unit             `json:"units"`
	Missing    []Missing          `json:"missing"`
	Exclusions []Exclusion        `json:"exclusions"`
	Inputs     []events.ResultRef `json:"inputs"`
}

// Method states the rule that gave the verdicts, with its whole configuration.
type Method struct {
	Name          string        `json:"name"`
	Version       string        `json:"version"`
	EffectMeasure string        `json:"effect_measure"`
	Configuration events.Object `json:"configuration"`
}

// Workload is a workload variant.
type Workload struct {
	Name       string        `json:"name"`
	Parameters events.Object `json:"parameters,omitzero"`
}

// Verdict is what a comparison found.
type Verdict string

// The verdicts. A change in a quantity that has no direction is only Changed.
const (
	Regressed        Verdict = "regressed"
	Changed          Verdict = "changed"
	Indeterminate    Verdict = "indeterminate"
	Improved         Verdict = "improved"
	NoChangeDetected Verdict = "no-change-detected"
)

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
	Workload Workload         `json:"workload"`
	Quantity string           `json:"quantity"`
	Series   string           `json:"series"`
	Target   events.ResultRef `json:"target"`
	// Reference is oldest first.
	Reference []events.ResultRef `json:"reference"`
	Ordering  Ordering           `json:"ordering,omitzero"`
	// Boundaries are oldest first.
	Boundaries []Boundary `json:"boundaries,omitempty"`
	Outcome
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

// Outcome is a verdict and the figures behind it.
type Outcome struct {
	ReferenceEstimate *float64 `json:"reference_estimate,omitzero"`
	Effect            *float64 `json:"effect,omitzero"`
	Noise             *float64 `json:"noise,omitzero"`
	NoiseSource       string   `json:"noise_source,omitzero"`
	// Provisional says that the noise came from a rule and not from evidence.
	Provisional bool     `json:"provisional,omitzero"`
	Threshold   *float64 `json:"threshold,omitzero"`
	Verdict     Verdict  `json:"verdict"`
	// Reason says why the verdict is indeterminate.
	Reason               string   `json:"reason,omitzero"`
	UnmatchedDifferences []string `json:"unmatched_differences,omitempty"`
	Caveats              []string `json:"caveats,omitempty"`
}

// Missing is a series that the run was expected to have, and lacks.
type Missing struct {
	Workload Workload `json:"workload"`
	Quantity string   `json:"quantity"`
	Series   string   `json:"series,omitzero"`
}

// Exclusion is a result that was left out of the evidence.
type Exclusion struct {
	Result events.ResultRef `json:"result"`
	Reason string           `json:"reason"`
}
