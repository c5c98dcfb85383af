package paired

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Dotted paths of what may vary.
const (
	parametersPath = "coordinates.workload.parameters."
	labelsPath     = "provenance.labels."
	treePath       = "provenance.subject_tree"
	identityPath   = "coordinates.environment.identity"
)

// JSON Pointers of what may have to agree.
const (
	workloadFacts      = "/coordinates/workload"
	configurationFacts = "/coordinates/subject/configuration"
	componentFacts     = "/coordinates/subject/components"
	protocolFacts      = "/coordinates/protocol"
	environmentFacts   = "/coordinates/environment"
	hostFacts          = "/coordinates/environment/identity"
	treeFact           = "/provenance/subject_tree"
	revisionFact       = "/revision/key"
)

// profileRules is what a profile asks of a run.
type profileRules struct {
	// varying is the default coordinate, and within is where a bare name is looked up.
	varying, within string
	// agree lists the facts that a unit's results must share, and varies those
	// that its sides are expected not to.
	agree, varies pointers
	// interleaved asks for alternating-slots and equal-attempts.
	interleaved      bool
	oneBenchmarkTree bool
}

var rulesByProfile = map[events.Profile]profileRules{
	events.SingleRun: {within: parametersPath, agree: pointers{protocolFacts}},
	events.Variants: {
		within: parametersPath, interleaved: true, oneBenchmarkTree: true,
		agree: pointers{treeFact, configurationFacts, environmentFacts, protocolFacts, workloadFacts},
	},
	events.Revisions: {
		varying: treePath, within: labelsPath, interleaved: true, oneBenchmarkTree: true,
		agree: pointers{workloadFacts, configurationFacts, environmentFacts, protocolFacts},
	},
	events.Environments: {
		within: labelsPath, interleaved: true, varies: pointers{configurationFacts, componentFacts, environmentFacts},
		agree: pointers{revisionFact, treeFact, workloadFacts, hostFacts, protocolFacts},
	},
	events.CrossMachine: {
		varying: identityPath, within: identityPath + ".", varies: pointers{hostFacts},
		agree: pointers{treeFact, workloadFacts, configurationFacts},
	},
}

// pointers are JSON Pointers, each standing for all that is under it.
type pointers []string

func (p pointers) cover(pointer string) bool {
	return slices.ContainsFunc(p, func(prefix string) bool {
		rest, ok := strings.CutPrefix(pointer, prefix)
		return ok && (rest == "" || rest[0] == '/')
	})
}
