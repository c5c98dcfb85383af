package schemas

import (
	"strings"
	"testing"
)

func TestValidateResult(t *testing.T) {
	const measured = `"status":"success","observations":[0.5,{"value":0.6,"included":false}]`
	tree := `"` + strings.Repeat("a", 40) + `"`
	checkEdits(t, ValidateResult, `{"schema_version":"benchx/measurement-result/0.1.0",
		"producer":{"name":"p","version":"1","mapping_version":"1"},"ingest_key":"i","attempt_key":"a",
		"source":{"uri":"u"},"revision":{"key":"k"},
		"coordinates":{"workload":{"name":"w","parameters":{"n":1,"l":[1,null]}},
			"subject":{"name":"s","components":[{"role":"primary"},{"role":"lib","source":"z","revision":"9"}]},
			"protocol":{},"environment":{"schema_version":"e/1","identity":{}}},
		"measurement":{"quantity":{"name":"wall-time","unit":"s"},`+measured+`},
		"provenance":{"started_at":"2026-03-01T08:00:00Z","subject_dirty":"clean","subject_tree":`+tree+`,
			"benchmark_dirty":"unknown","native_id":"x"}}`, []edit{
		{`0.1.0`, `0.2.0`, "schema_version must be"},
		{`"ingest_key":"i",`, ``, "ingest_key is required"},
		{`"protocol":{},`, ``, "coordinates.protocol is required"},
		{`{"key":"k"}`, `{"key":"k","parent":"j"}`, "revision.parent is not a known field"},
		{`"n":1`, `"n":{}`, "coordinates.workload.parameters.n must be of type"},
		{`[1,null]`, `[[1]]`, "coordinates.workload.parameters.l[0] must be of type"},
		{`{"role":"primary"},`, ``, "coordinates.subject.components lacks an item"},
		{`"lib"`, `"primary"`, "coordinates.subject.components has 2 items"},
		{`,"revision":"9"`, ``, "coordinates.subject.components[1].revision is required"},
		{`"unit":"s"`, `"unit":"s","direction":"up"`, "measurement.quantity.direction must be one of"},
		{`"value":0.6,`, ``, "measurement.observations[1].value is required"},
		{`0.5`, `"0.5"`, "measurement.observations[0] must be of type"},
		{measured, `"status":"success"`, "measurement.observations is required"},
		{measured, `"status":"success","observations":[]`, "measurement.observations is empty"},
		{measured, `"status":"success","summaries":[{"type":"estimate","source":"producer","value":0}]`, ""},
		{measured, `"status":"success","summaries":[{"type":"estimate","source":"producer"}]`, "measurement.summaries[0].value is required"},
		{measured, `"status":"success","summaries":[{"type":"statistic","source":"producer"}]`, "measurement.observations is required"},
		{measured, measured + `,"summaries":[{"type":"confidence_interval","source":"producer","statistic":"mean","lower":1,"upper":2}]`, "measurement.summaries[0].level is required"},
		{measured, measured + `,"summaries":[{"type":"source_bounds","source":"producer","lower":1}]`, "measurement.summaries[0].label is required"},
		{`"native_id":"x"`, `"source_payload_uri":"a.txt"`, `provenance.source_payload_uri "a.txt" must match`},
		{`"native_id":"x"}`, `"source_payload_uri":"file:a.txt"},"quality":{"warnings":["too hot"]}`, `quality.warnings[0] "too hot" must match`},
		{`"success"`, `"partial"`, "measurement.reason is required"},
		{`"success"`, `"partial","reason":"Timeout"`, `measurement.reason "Timeout" must match`},
		{`"success"`, `"error","reason":"crash"`, "measurement has a value that is not allowed"},
		{measured, `"status":"skipped","reason":"no-gpu"`, ""},
		{measured, `"status":"skipped","reason":"r","constraint":{"kind":"lower_bound","cause":"c","lower":1}`, "measurement.constraint must be of type null"},
		{measured, `"status":"censored","reason":"timeout"`, "measurement.constraint is required"},
		{measured, `"status":"censored","reason":"r","constraint":{"kind":"lower_bound","cause":"c","lower":1}`, ""},
		{measured, `"status":"censored","reason":"r","constraint":{"kind":"interval","cause":"c","lower":1}`, "measurement.constraint.upper is required"},
		{tree, `null`, "provenance.subject_tree must be of type string"},
		{tree, `"abc"`, `provenance.subject_tree "abc" must match`},
		{`"native_id"`, `"native"`, "provenance.native is not allowed here"},
		{`"native_id":"x"`, `"artifacts":[{"kind":"k","media_type":"m","uri":"u"}]`, "provenance.artifacts[0].sha256 is required"},
	})
}
