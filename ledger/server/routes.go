package server

import (
	"net/http"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// routes is the API: the rows below, and one for each of the ledger's queries. After a change, remake the OpenAPI file:
//
//	go test ./ledger/server -run TestOpenAPI -update
func routes(l *ledger.Ledger) []route {
	const (
		get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
		read, write, admin  = ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin

		api, project, run = wire.Root, wire.ProjectPath, wire.RunPath
	)
	all := []route{
		{id: "getHome", method: get, path: "/", light: true, handler: fixed("text/plain", homeText),
			summary: "Say where the API is"},
		{id: "getHealth", method: get, path: "/healthz", light: true, handler: plain(checkHealth),
			summary: "Say whether the ledger can take writes"},
		{id: "getMetrics", method: get, path: "/metrics", role: read, light: true, handler: getMetrics,
			summary: "Get Prometheus metrics"},
		{id: "getCaller", method: get, path: api, role: read, confined: true, light: true, handler: plain(hello),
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

		{id: "getResults", method: get, path: run + "/results", role: read, readsLog: true, handler: getResults,
			summary: "Get a run's results as BenchX measurement results"},
		{id: "getProjectMetrics", method: get, path: project + "/metrics", role: read, handler: getProjectMetrics,
			summary: "Get latest values and open regressions as Prometheus metrics"},
		{id: "getAttachment", method: get, path: run + "/attachments/{name}", role: read, readsLog: true, handler: getAttachment,
			summary: "Download a file that is kept with a run"},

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
		{id: "linkSeries", method: post, path: project + "/links", role: admin, handler: correcting(linkSeries),
			summary: "Let series continue others"},
		{id: "setIdentity", method: put, path: project + "/identity", role: admin, handler: correcting(setIdentity),
			summary: "Set the identity policy"},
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
		{id: "getPublicKey", method: get, path: api + "/public-key", role: read, confined: true, handler: plain(getPublicKey),
			summary: "Get the key that checks checkpoints and proofs"},
		{id: "getEntries", method: get, path: api + "/entries", role: read, readsLog: true, handler: getEntries,
			summary: "Get the log's entries as they are stored, for a backup"},
		{id: "rebuild", method: post, path: api + "/rebuild", role: admin, handler: plain(rebuild),
			summary: "Drop the projections and replay the log"},
		{id: "createToken", method: post, path: api + "/tokens", role: admin, confined: true, handler: taking(createToken),
			summary: "Make a token"},
		{id: "revokeToken", method: del, path: api + "/tokens/{id}", role: admin, confined: true, handler: plain(revokeToken),
			summary: "Revoke a token"},
	}
	all = append(all, contestRoutes()...)
	for _, q := range l.Queries() {
		all = append(all, queryRoute(q))
	}
	return all
}
