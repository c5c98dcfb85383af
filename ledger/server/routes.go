package server

import (
	"net/http"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// routes is the API. After a change, remake the OpenAPI file:
//
//	go test ./ledger/server -run TestOpenAPI -update
func routes() []route {
	const (
		get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
		read, write, admin  = ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin

		api     = wire.Root
		project = api + "/projects/{project}"
		run     = project + "/runs/{run}"
	)
	return []route{
		{id: "getHome", method: get, path: "/", light: true, handler: fixed("text/plain", pointer),
			summary: "Say where the API is"},
		{id: "getHealth", method: get, path: "/healthz", light: true, handler: answering(checkHealth),
			summary: "Say whether the ledger can take writes"},
		{id: "getMetrics", method: get, path: "/metrics", role: read, light: true, handler: getMetrics,
			summary: "Get Prometheus metrics"},
		{id: "getCaller", method: get, path: api, role: read, confined: true, light: true, handler: answering(hello),
			summary: "Name the server, and whom it takes the caller for"},
		{id: "getOpenAPI", method: get, path: api + "/openapi.json", light: true, handler: fixed(wire.JSON, openAPI),
			summary: "Get this description"},
		{id: "getSchema", method: get, path: api + "/schemas/{file}", light: true, handler: fixed(wire.JSON, schemaFile),
			summary: "Get the JSON Schema of events, results or comparison documents"},

		{id: "recordRun", method: post, path: project + "/runs", role: write, handler: answering(recordUpload, harnessOutput),
			summary: "Record a harness's output"},
		{id: "checkOutput", method: post, path: project + "/check", role: read, handler: answering(checkUpload, harnessOutput),
			summary: "Decide on a harness's output by its history and a policy"},
		{id: "appendEvents", method: post, path: api + "/events", role: write, confined: true, handler: answering(appendEvents, eventForms...),
			summary: "Append events"},
		{id: "checkEvents", method: post, path: project + "/check-events", role: read, handler: answering(checkEvents, eventForms...),
			summary: "Decide on the last run of a batch of events, and store nothing"},
		{id: "findMissingAncestry", method: post, path: project + "/missing-ancestry", role: read, handler: taking(missingAncestry),
			summary: "List the commits whose parents would be unknown after these chains"},

		{id: "listProjects", method: get, path: api + "/projects", role: read, confined: true, handler: listProjects.handler(),
			summary: "List projects"},
		{id: "listRuns", method: get, path: project + "/runs", role: read, handler: listRuns.handler(),
			summary: "List runs, the one recorded last first"},
		{id: "getRun", method: get, path: run, role: read, handler: named("run", (*ledger.Ledger).Run),
			summary: "Get all about a run"},
		{id: "getResults", method: get, path: run + "/results", role: read, readsLog: true, handler: getResults,
			summary: "Get a run's results as BenchX measurement results"},
		{id: "getSamples", method: get, path: run + "/samples", role: read, readsLog: true, handler: named("run", (*ledger.Ledger).RunSamples),
			summary: "Get a run's samples, series by series"},
		{id: "listSeriesOfRun", method: get, path: run + "/series", role: read, handler: listSeriesInRun.handler(),
			summary: "List the series that a run has results in"},
		{id: "listSeries", method: get, path: project + "/series", role: read, handler: listSeries.handler(),
			summary: "List series with their points"},
		{id: "listStandings", method: get, path: project + "/standings", role: read, handler: listStandings.handler(),
			summary: "List the ranked boards"},
		{id: "listVerdicts", method: get, path: project + "/verdicts", role: read, handler: listVerdicts.handler(),
			summary: "List the current verdicts"},
		{id: "listCoverage", method: get, path: project + "/coverage", role: read, handler: listCoverage.handler(),
			summary: "List what implementations claim, beside what runs confirm"},

		{id: "compareHistory", method: get, path: run + "/compare/history", role: read, form: true,
			handler: comparing(wire.Comparison, (*ledger.Ledger).CompareHistory), summary: "Compare a run with its history"},
		{id: "compareRun", method: get, path: run + "/compare/run", role: read, readsLog: true, form: true,
			handler: comparing(wire.Sides, (*ledger.Ledger).CompareRun), summary: "Compare the two sides of a run"},
		{id: "checkRun", method: get, path: run + "/check", role: read, form: true,
			handler: comparing(wire.Comparison, (*ledger.Ledger).Check), summary: "Decide on a recorded run by its history and a policy"},
		{id: "listRegressions", method: get, path: project + "/regressions", role: read, handler: listRegressions.handler(),
			summary: "List the regressions that are open on the default branch, worst first"},
		{id: "findChanges", method: get, path: project + "/changes", role: read, handler: answering(findChanges),
			summary: "Find where series moved to a new level"},
		{id: "listBaselines", method: get, path: project + "/baselines", role: read, handler: listBaselines.handler(),
			summary: "List the pinned runs"},
		{id: "getBaseline", method: get, path: project + "/baselines/{name}", role: read, readsLog: true, handler: named("name", (*ledger.Ledger).BaselineSamples),
			summary: "Get a baseline with its samples"},
		{id: "saveBaseline", method: put, path: project + "/baselines/{name}", role: write, handler: correcting(saveBaseline),
			summary: "Pin a run, by default the last, under a name"},

		{id: "acceptChange", method: post, path: run + "/accept", role: write, handler: correcting(acceptChange),
			summary: "Accept a change as expected"},
		{id: "resetDistribution", method: post, path: run + "/reset", role: write, handler: correcting(resetDistribution),
			summary: "Say that the noise before a run no longer applies"},
		{id: "retractRun", method: post, path: run + "/retract", role: write, handler: correcting(retractRun),
			summary: "Stop a run, or some of its results, from counting"},
		{id: "retractBundle", method: post, path: project + "/bundles/{bundle}/retract", role: admin, handler: correcting(retractBundle),
			summary: "Stop every run that a bundle judged from counting"},
		{id: "listPairs", method: get, path: project + "/pairs", role: read, handler: listPairs.handler(),
			summary: "List the series that a link would join"},
		{id: "linkSeries", method: post, path: project + "/links", role: admin, handler: correcting(linkSeries),
			summary: "Let series continue others"},
		{id: "getIdentity", method: get, path: project + "/identity", role: read, handler: answering(getIdentity),
			summary: "Get the identity policy"},
		{id: "setIdentity", method: put, path: project + "/identity", role: admin, handler: correcting(setIdentity),
			summary: "Set the identity policy"},
		{id: "listCorrections", method: get, path: project + "/corrections", role: read, handler: listCorrections.handler(),
			summary: "List corrections, oldest first"},
		{id: "getCorrection", method: get, path: api + "/corrections/{position}", role: read, confined: true, handler: answering(getCorrection),
			summary: "Get the correction at a position"},
		{id: "revokeCorrection", method: post, path: project + "/corrections/{position}/revoke", role: write, handler: correcting(revokeCorrection),
			summary: "Undo a correction"},

		{id: "watch", method: get, path: api + "/watch", role: read, confined: true, lasting: true, handler: watch,
			summary: "Subscribe to verdict events, as server-sent events"},
		{id: "getEvents", method: get, path: api + "/events", role: read, readsLog: true, confined: true, handler: getEvents,
			summary: "Get the log"},
		{id: "verify", method: post, path: api + "/verify", role: read, readsLog: true, handler: answering(verify),
			summary: "Check the whole log"},
		{id: "getCheckpoint", method: get, path: api + "/checkpoint", role: read, readsLog: true, confined: true, handler: answering(getCheckpoint),
			summary: "Get a signed head of the log's Merkle tree"},
		{id: "getPublicKey", method: get, path: api + "/public-key", role: read, confined: true, handler: answering(getPublicKey),
			summary: "Get the key that checks checkpoints and proofs"},
		{id: "proveRun", method: get, path: run + "/proof", role: read, readsLog: true, handler: named("run", (*ledger.Ledger).Prove),
			summary: "Get the proof that a run is in the log"},
		{id: "getEntries", method: get, path: api + "/entries", role: read, readsLog: true, handler: getEntries,
			summary: "Get the log's entries as they are stored, for a backup"},
		{id: "rebuild", method: post, path: api + "/rebuild", role: admin, handler: answering(rebuild),
			summary: "Drop the projections and replay the log"},
		{id: "listTokens", method: get, path: api + "/tokens", role: admin, confined: true, handler: listTokens.handler(),
			summary: "List tokens, without their secrets"},
		{id: "createToken", method: post, path: api + "/tokens", role: admin, confined: true, handler: taking(createToken),
			summary: "Make a token"},
		{id: "revokeToken", method: del, path: api + "/tokens/{id}", role: admin, confined: true, handler: answering(revokeToken),
			summary: "Revoke a token"},
	}
}
