package runners_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// delivery is a benchx document. Its project and run key may be empty.
func delivery(key, project, run, revision string) string {
	return strings.NewReplacer(`"project":"",`, "", `"run_key":"",`, "").Replace(
		`{"schema_version":"benchx/measurement-result/0.1.0","producer":{"name":"rig","version":"2","mapping_version":"1"},` +
			`"ingest_key":"` + key + `","attempt_key":"a` + key + `","project":"` + project + `","source":{"uri":"https://example.org/x"},` +
			`"revision":{"key":"` + revision + `","native_order":7},"coordinates":{"workload":{"name":"w","parameters":{"n":3}},` +
			`"subject":{"name":"s","components":[{"role":"primary"}]},"protocol":{"warmup":2},` +
			`"environment":{"schema_version":"rig/1","identity":{"host":"h"},"system":{"kernel":"6"}}},` +
			`"measurement":{"quantity":{"name":"wall-time","unit":"s"},"status":"success","observations":[1,{"value":2,"included":false}]},` +
			`"procedure":{"round":1},"provenance":{"run_key":"` + run + `","labels":{"a":"1"},"started_at":"2026-01-05T10:00:00Z",` +
			`"subject_dirty":"unknown","benchmark_dirty":"unknown"},"quality":{"warnings":["hot"]}}`)
}

func TestDocumentsComeBackAsTheyWereGiven(t *testing.T) {
	a, b := delivery("1", "p", "r1", "x"), delivery("2", "p", "", "x")
	pretty := jsontext.Value("[" + a + "," + b + "]")
	require.NoError(t, pretty.Indent())
	for _, text := range []string{a + "\n\n" + b + "\n", a + b, string(pretty)} {
		recording := read(t, runners.Options{Project: "other"}, text)
		assert.True(t, recording.Keyed)
		list := documents(t, recording)
		require.Len(t, list, 2)
		assert.JSONEq(t, a, marshal(t, list[0]))
		assert.JSONEq(t, b, marshal(t, list[1]))
	}
}

func TestDocumentsAreGroupedIntoRuns(t *testing.T) {
	text := delivery("1", "", "r1", "x") + delivery("2", "q", "r1", "x") + delivery("3", "", "r1", "y") +
		delivery("4", "", "", "x") + delivery("5", "", "", "x") + delivery("6", "", "", "y")
	shape := func(opts runners.Options) (projects []string, results []int) {
		for _, run := range read(t, opts, text).Runs {
			projects, results = append(projects, run.Project), append(results, run.Results)
		}
		return projects, results
	}
	projects, results := shape(runners.Options{Project: "p"})
	assert.Equal(t, []string{"p", "q", "p", "p"}, projects)
	assert.Equal(t, []int{2, 1, 2, 1}, results)
	projects, results = shape(runners.Options{Project: "p", ProjectGiven: true, Run: "all"})
	assert.Equal(t, []string{"p"}, projects)
	assert.Equal(t, []int{6}, results)

	assert.Len(t, emitted(t, read(t, runners.Options{}, delivery("1", "", "r", "x")+delivery("2", "", "r", "x"))), 5, "one context")
}

func TestOptionsOverrideDocuments(t *testing.T) {
	d := first(t, runners.Options{
		Run: "r2", Suite: "t", Machine: "m", Revision: "v2", Time: fileTime, Labels: map[string]string{"b": "2"},
	}, delivery("1", "p", "r1", "x"))
	assert.Equal(t, "r2", d.Provenance.RunKey)
	assert.Equal(t, "t", d.Coordinates.Subject.Name)
	assert.JSONEq(t, `{"name":"m"}`, d.Coordinates.Environment.Identity.String())
	assert.JSONEq(t, `{"host":"h","kernel":"6"}`, d.Coordinates.Environment.System.String())
	assert.Equal(t, events.Revision{Key: "v2", NativeTime: events.At(fileTime)}, d.Revision)
	assert.Equal(t, events.At(fileTime), d.Provenance.StartedAt)
	assert.JSONEq(t, `{"a":"1","b":"2"}`, d.Provenance.Labels.String())
}

func TestMalformedDocuments(t *testing.T) {
	good := delivery("1", "p", "r", "x")
	for bad, want := range map[string]string{
		strings.Replace(good, `"success"`, `"fine"`, 1):            `in1:2: measurement.status is "fine"`,
		strings.Replace(good, `"round":1`, `"a":1,"a":2`, 1):       `in1:2: "a" is given twice`,
		strings.Replace(good, `[1,`, `[NaN,`, 1):                   "in1:2: invalid JSON",
		strings.TrimSuffix(good, "}"):                              "in1:2: invalid JSON",
		"oops":                                                     `in1:2: expected the end of the JSON, not "oops"`,
		strings.Replace(good, `"round":1`, `"a":`+nested(5000), 1): "in1:2: the JSON is nested more than 64 deep",
	} {
		_, err := tryRead(t, runners.Options{}, good+"\n"+bad+"\n"+good+"\n")
		require.ErrorContains(t, err, want)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
