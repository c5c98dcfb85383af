package comparator

import (
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/runs"
)

// Report is a document, with what people need to read it and it has no place for.
type Report struct {
	Run      runs.Run `json:"run"`
	Document Document `json:"document"`
	// Details has an item for each of the document's units.
	Details []Detail `json:"details"`
	// Absent has an item for each of the document's missing series.
	Absent []analysis.Place `json:"absent,omitempty"`
	// Open lists what earlier runs brought and is still there, or is fixed by this one. It needs [Options.Open].
	Open []analysis.Regression `json:"open_regressions,omitempty"`
	// Confirmations are the times that the run's code was measured again beside this base, oldest first.
	Confirmations []runs.Confirmation `json:"confirmations,omitempty"`
}

// Detail goes with a unit.
type Detail struct {
	Unit string `json:"unit"`
	analysis.Place
	// Value is the target's estimate, if it has one.
	Value *float64 `json:"value"`
	// Points are the reference points' values, oldest first. Needed is the fewest that give a verdict.
	Points []float64      `json:"points"`
	Needed int            `json:"needed"`
	Basis  analysis.Basis `json:"basis,omitzero"`
	// AcceptedBy counts from 1 to the policy's line that accepts a change in this very run, or is 0.
	AcceptedBy int `json:"accepted_by,omitzero"`
	// Accepted says that a correction accepts the target itself, and that the target counts.
	Accepted bool `json:"accepted,omitzero"`
	// Nearest is the revision of the nearest point, and Stale says that it is not that of the run's base.
	Nearest string `json:"nearest,omitzero"`
	Stale   bool   `json:"stale,omitzero"`
	// Remeasured is set if a confirmation has a finding in the series; see [Report.Standing].
	Remeasured *Remeasured `json:"remeasured,omitzero"`
	// Used are the results behind Points, and LeftOut those passed over on the way.
	// Both need [Options.Explain].
	Used    []Source `json:"used,omitempty"`
	LeftOut []Source `json:"left_out,omitempty"`
}

// Source says where a result came from.
type Source struct {
	Run      string   `json:"run"`
	Revision string   `json:"revision"`
	Workload string   `json:"workload"`
	Value    *float64 `json:"value"`
	// Reason says why it was left out.
	Reason string `json:"reason,omitzero"`
}
