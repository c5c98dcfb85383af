package runners_test

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/schemas"
)

const goHeader = "goos: linux\ngoarch: amd64\npkg: example.org/codec\ncpu: Example CPU\n"

const goOutput = goHeader + "BenchmarkDecode-8 \t 1000\t 55.76 ns/op\nPASS\n"

var fileTime = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// inputs names the texts in1, in2 and so on.
func inputs(texts ...string) []runners.Input {
	list := make([]runners.Input, len(texts))
	for i, text := range texts {
		list[i] = runners.Input{Name: "in" + strconv.Itoa(i+1), ModTime: fileTime, Open: func() (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(text)), nil
		}}
	}
	return list
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

// isolated keeps this project's own checkout and CI job out of a test.
func isolated(opts runners.Options) runners.Options {
	if opts.Dir == "" {
		opts.Dir = filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	}
	if opts.Getenv == nil {
		opts.Getenv = env()
	}
	return opts
}

func tryRead(t testing.TB, opts runners.Options, texts ...string) (*runners.Recording, error) {
	return runners.Read(t.Context(), inputs(texts...), isolated(opts))
}

func read(t testing.TB, opts runners.Options, texts ...string) *runners.Recording {
	t.Helper()
	recording, err := tryRead(t, opts, texts...)
	require.NoError(t, err)
	return recording
}

// documents also checks that a batch takes the events, and the schema each document.
func documents(t testing.TB, recording *runners.Recording) (list []*events.Document) {
	t.Helper()
	batch := events.NewBatch()
	require.NoError(t, recording.Emit(batch))
	require.NoError(t, batch.Close())
	require.NoError(t, recording.Emit(&events.Joiner{Emit: func(d *events.Document) error {
		list = append(list, d)
		return schemas.ValidateResult([]byte(marshal(t, d)))
	}}))
	return list
}

func first(t testing.TB, opts runners.Options, texts ...string) *events.Document {
	t.Helper()
	return documents(t, read(t, opts, texts...))[0]
}

func marshal(t testing.TB, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

type eventList []events.Event

func (l *eventList) Add(e events.Event) error {
	*l = append(*l, e)
	return nil
}

func emitted(t testing.TB, recording *runners.Recording) (list eventList) {
	t.Helper()
	require.NoError(t, recording.Emit(&list))
	return list
}

func keys(recording *runners.Recording) (list []string) {
	for _, run := range recording.Runs {
		list = append(list, run.Key)
	}
	return list
}

// dataJS builds a history from suites such as `"a": [ENTRY, ENTRY]`.
func dataJS(suites ...string) string {
	return `window.BENCHMARK_DATA = {"entries": {` + strings.Join(suites, ",") + `}, "repoUrl": "https://example.org/codec"}`
}

// entry is of commit n, made on day n and measured on the given day.
func entry(n, day int) string {
	return `{"commit": {"id": "` + strings.Repeat(strconv.Itoa(n), 40) + `", "timestamp": "2026-01-0` + strconv.Itoa(n) + `T01:00:00+01:00"},
		"date": ` + strconv.FormatInt(time.Date(2026, 1, day, 6, 0, 0, 0, time.UTC).UnixMilli(), 10) + `, "tool": "cargo",
		"benches": [{"name": "decode", "value": 300, "unit": "ns/iter"}]}`
}
