package server

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/schemas"
)

// publishedAs has the schema of each type whose Go name is another. Generated clients take their names from schemas.
var publishedAs = map[string]string{
	"analysis.Basis":      "comparator.Basis",
	"analysis.Place":      "comparator.Place",
	"analysis.Regression": "comparator.Regression",
	"analysis.Round":      "comparator.Round",
	"analysis.Workload":   "comparator.Workload",
	"bootstrap.Series":    "baselines.Series",
	"checks.Result":       "gate.Result",
}

// released lists the schemas and the operations that a release has named.
var released = strings.Fields(`
	baselines.Pin baselines.Series changes.Change changes.LeftOut changes.Report comparator.Basis comparator.Detail
	comparator.Place comparator.Regression comparator.Report comparator.Round comparator.RunDetail comparator.RunReport
	comparator.Source comparator.Unpaired comparator.Workload corrections.Correction corrections.Statement events.Bar
	events.Base events.Benchmark events.Bundle events.Chain events.Component events.Context events.Dataset
	events.Environment events.Hardware events.IdentityDeclared events.IdentityRule events.Link events.Pairing
	events.Placement events.Producer events.Provenance events.Range events.Revision events.RunSealed events.Runner
	events.SeriesRef events.Shard events.Source events.Subject events.Tally events.Workload gate.Reason gate.Result
	journal.Damage journal.Span ledger.Baseline ledger.Extension ledger.Grant ledger.IssuedToken ledger.RunDetail
	ledger.RunSummary ledger.Samples ledger.Token ledger.Verification policy.Limit policy.Line policy.Policy policy.Rule
	proof.Checkpoint proof.Proof runs.Case runs.Counts runs.Part runs.Retraction runs.Run series.Pair series.Point
	series.Series series.Stored server.health server.link server.pin server.reason server.revocation server.selection
	server.selector standings.Board standings.Coverage standings.CoveredPoint standings.Current standings.Ranked
	standings.Unranked tree.Leaf verdicts.Point verdicts.Score wire.Ancestry wire.Checked wire.Commits wire.Fault
	wire.Hello wire.Problem wire.PublicKey wire.Rebuilt wire.Receipt acceptChange appendEvents checkEvents checkOutput
	checkRun checkRunByForm compareHistory compareHistoryByForm compareRun compareRunByForm createToken findChanges
	findMissingAncestry getBaseline getCaller getCheckpoint getCorrection getEntries getEvents getHealth getHome
	getIdentity getMetrics getOpenAPI getPublicKey getResults getRun getSamples getSchema linkSeries listBaselines
	listCorrections listCoverage listPairs listProjects listRuns listSeries listSeriesOfRun listStandings listTokens
	listVerdicts proveRun rebuild recordRun resetDistribution retractBundle retractRun revokeCorrection revokeToken
	saveBaseline setIdentity verify watch
`)

func TestReleasedNamesStay(t *testing.T) {
	var api struct {
		Paths map[string]map[string]struct {
			ID string `json:"operationId"`
		} `json:"paths"`
		Components struct {
			Schemas map[string]jsontext.Value `json:"schemas"`
		} `json:"components"`
	}
	require.NoError(t, json.Unmarshal(schemas.OpenAPI(), &api))
	names := slices.Collect(maps.Keys(api.Components.Schemas))
	for _, operations := range api.Paths {
		for _, operation := range operations {
			names = append(names, operation.ID)
		}
	}
	for _, name := range released {
		assert.True(t, slices.Contains(names, name), "%s is gone; if its type has moved, add it to publishedAs", name)
	}
}
