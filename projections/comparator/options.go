package comparator

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/series"
)

// Options choose how to compare. What is empty comes from the run's settings, or
// else from the defaults.
type Options struct {
	Method    string
	Estimator string
	// Set overrides entries of the method's configuration. A value that is not JSON is a string.
	Set map[string]string
	// Policy takes the place of all that the run logged, but for the method of a paired run.
	// Method, Estimator and Set override it.
	Policy *policy.Policy

	// Base, in history mode, replaces the run's own: the run is judged against that
	// revision and what precedes it. BaseChain, if given, is the revision and its
	// first-parent ancestors, for those that the log lacks. A base with only a
	// Branch, or a Revision that is really a branch's name, is looked for in the log.
	Base      *events.Base
	BaseChain []string
	// Explain fills in the sources of each [Detail], and Only leaves out other series.
	Explain bool
	Only    series.Selector
	// Open fills in [Report.Open].
	Open bool
	// AsRecorded leaves out of the history what was back-filled after the run arrived.
	AsRecorded bool
	// Brief gives verdicts without their sources: the document lists no references, inputs,
	// exclusions or missing series, and so is not valid. With AsRecorded, a target that failed has no points.
	Brief bool
}

// RunOptions choose how to compare the sides of a run. Of [Options], only Method,
// Estimator, Set and Policy apply. An empty Profile, Varying or Baseline comes from the
// run's [events.Pairing].
type RunOptions struct {
	Options
	Profile events.Profile
	// Varying is a dotted path in a measurement result, or just the name of the
	// parameter or label. The revisions and cross-machine profiles have a default.
	Varying string
	// Baseline is a string as it is and anything else as JSON. A tree may also be
	// named by the start of its id or its revision's, and a machine by its name.
	Baseline string
}
