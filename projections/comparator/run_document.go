package comparator

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/runs"
)

// RunDocument is a BenchX comparison document in run mode.
type RunDocument struct {
	SchemaVersion  string           `json:"schema_version"`
	Mode           string           `json:"mode"`
	Method         analysis.Method  `json:"method"`
	Estimator      events.Estimator `json:"estimator"`
	IdentitySchema string           `json:"identity_schema"`
	LocalOnly      bool             `json:"local_only"`
	RunKey         string           `json:"run_key"`
	Profile        events.Profile   `json:"profile"`
	Varying        string           `json:"varying"`
	// Baseline and Contender are values of the varying coordinate. Contender is
	// absent unless the run has the baseline and exactly one other value.
	Baseline         jsontext.Value     `json:"baseline"`
	Contender        jsontext.Value     `json:"contender,omitzero"`
	Sides            Sides              `json:"sides,omitzero"`
	Pairing          string             `json:"pairing"`
	FailedInvariants []FailedInvariant  `json:"failed_invariants"`
	Units            []RunUnit          `json:"units"`
	Missing          []MissingSide      `json:"missing"`
	Exclusions       []Exclusion        `json:"exclusions"`
	Inputs           []events.ResultRef `json:"inputs"`
}

// Side is one of the two sides of a run.
type Side string

// The sides.
const (
	Baseline  Side = "baseline"
	Contender Side = "contender"
)

// Sides holds what each side declared, if anything.
type Sides struct {
	Baseline  *Declared `json:"baseline,omitzero"`
	Contender *Declared `json:"contender,omitzero"`
}

// Declared is how a side says it was built and entered. It is never judged.
type Declared struct {
	HowBuilt       string         `json:"how_built,omitzero"`
	Activation     string         `json:"activation,omitzero"`
	Shell          string         `json:"shell,omitzero"`
	TargetProvider TargetProvider `json:"target_provider,omitzero"`
	// ObservedEnv maps the names of environment variables to strings.
	ObservedEnv events.Object `json:"observed_env,omitzero"`
}

// TargetProvider is the tool that prepared a side.
type TargetProvider struct {
	Name    string `json:"name"`
	Version string `json:"version,omitzero"`
}

// FailedInvariant is a rule of the profile that the run broke. Without a workload
// it affects every unit.
type FailedInvariant struct {
	Invariant string            `json:"invariant"`
	Detail    string            `json:"detail"`
	Workload  analysis.Workload `json:"workload,omitzero"`
	Quantity  string            `json:"quantity,omitzero"`
}

// RunUnit is one workload variant and quantity, its sides paired by round.
type RunUnit struct {
	Workload analysis.Workload `json:"workload"`
	Quantity string            `json:"quantity"`
	Series   SideSeries        `json:"series"`
	Rounds   int               `json:"rounds"`
	analysis.Outcome
}

// SideSeries holds the fingerprint of each side's series.
type SideSeries struct {
	Baseline  string `json:"baseline"`
	Contender string `json:"contender"`
}

// MissingSide is a unit that only the other side measured.
type MissingSide struct {
	Workload analysis.Workload `json:"workload"`
	Quantity string            `json:"quantity"`
	Side     Side              `json:"side"`
}

// RunReport is a run-mode document, with what people need to read it and it has no place for.
type RunReport struct {
	Run      runs.Run    `json:"run"`
	Document RunDocument `json:"document"`
	// BaselineName and ContenderName are the sides as people know them.
	BaselineName  string `json:"baseline_name"`
	ContenderName string `json:"contender_name,omitzero"`
	// Confirms is the key of the run that these rounds were measured for, if any.
	Confirms string `json:"confirms,omitzero"`
	// Details has an item for each of the document's units.
	Details []RunDetail `json:"details"`
	// Absent has an item for each of the document's missing units.
	Absent []analysis.Place `json:"absent,omitempty"`
}

// RunDetail goes with a unit.
type RunDetail struct {
	// Unit is "1" where estimates are divided by an anchor's.
	Unit string `json:"unit"`
	analysis.Place
	Basis analysis.Basis `json:"basis,omitzero"`
	// Accepted says that a correction accepts the change.
	Accepted bool `json:"accepted,omitzero"`
	// Together says that the sides shared a core, which about doubles a time.
	Together bool `json:"together,omitzero"`
	// Value is the median of the contender's estimates in the rounds. A time that was taken together has none.
	Value *float64 `json:"value"`
	// Rounds are the evidence. Needed is the fewest that give a verdict.
	Rounds  []analysis.Round `json:"rounds"`
	Needed  int              `json:"needed"`
	LeftOut []Unpaired       `json:"left_out,omitempty"`
}

// Unpaired is an attempt that is in no [Round].
type Unpaired struct {
	Side   Side   `json:"side"`
	Round  string `json:"round"`
	Reason string `json:"reason"`
}
