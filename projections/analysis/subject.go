package analysis

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
)

// Workload is a benchmark's name, as a token, with its parameters.
type Workload struct {
	Name       string        `json:"name"`
	Parameters events.Object `json:"parameters,omitzero"`
}

// Place is the suite and the machine of a series.
type Place struct {
	Suite   string `json:"suite"`
	Machine string `json:"machine"`
}

// Subject is a series as people and policies know it.
type Subject struct {
	Workload Workload `json:"workload"`
	Quantity string   `json:"quantity"`
	Place
}

// Compare orders subjects by benchmark and then by quantity.
func (s *Subject) Compare(other *Subject) int {
	return cmp.Or(cmp.Compare(s.Workload.Name, other.Workload.Name),
		cmp.Compare(s.Workload.Parameters.String(), other.Workload.Parameters.String()), cmp.Compare(s.Quantity, other.Quantity))
}

// Regression is one that a run brought, as a later run or the default branch has it.
type Regression struct {
	Subject
	// Series is the fingerprint under the default estimator.
	Series string `json:"series"`
	Unit   string `json:"unit"`
	// Run, at Revision on Branch, measured Value: an Effect beyond Threshold on the Reference of that time.
	Run      string `json:"run"`
	Revision string `json:"revision"`
	Branch   string `json:"branch,omitzero"`
	// Since is the revision that was measured before it.
	Since       string  `json:"since,omitzero"`
	Value       float64 `json:"value"`
	Reference   float64 `json:"reference_estimate"`
	Effect      float64 `json:"effect"`
	Threshold   float64 `json:"threshold"`
	Provisional bool    `json:"provisional,omitzero"`
	// DriftUntil is set for a slow drift, which no one run is to blame for. Run first showed it, and this run last added to it.
	DriftUntil string `json:"drift_until,omitzero"`
	// FormerSeries is the fingerprint in the run to accept, if the series was renamed or linked since.
	FormerSeries string `json:"former_series,omitzero"`
	// Age counts the runs that measured the series since.
	Age int `json:"age"`
	// Fixed says that the later run is back at the reference.
	Fixed bool `json:"fixed"`
	// SameCode says that the later run measures again the very revision that brought it.
	SameCode bool `json:"same_code,omitzero"`
}
