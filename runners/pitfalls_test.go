package runners_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

// summarised describes each result by its name, parameters, quantity, direction and figures.
func summarised(t *testing.T, recording *runners.Recording) (lines []string) {
	t.Helper()
	for _, d := range documents(t, recording) {
		w, m := d.Coordinates.Workload, d.Measurement
		var figures any = m.Observations.Values
		if m.Status != events.StatusSuccess {
			figures = m.Status
		} else if len(m.Observations.Values) == 0 {
			figures = typical(m)
		}
		direction, _, _ := strings.Cut(string(m.Quantity.Direction), "-")
		lines = append(lines, fmt.Sprintf("%s%s %s %s %v", events.Untoken(w.Name), w.Parameters, m.Quantity.Name, direction, figures))
	}
	return lines
}

func gbench(rows ...string) string {
	return `{"context": {"num_cpus": 2, "mhz_per_cpu": 3000, "library_build_type": "release"}, "benchmarks": [` + strings.Join(rows, ",") + "]}"
}

func jmhRow(size, mode, unit string) string {
	return `{"jmhVersion": "1.37", "benchmark": "a", "mode": "` + mode + `", "params": {"n": "` + size +
		`"}, "primaryMetric": {"score": 2, "scoreUnit": "` + unit + `", "rawData": [[2]]}}`
}

// Each case is a way in which trackers lose or misread results without a word.
func TestKnownPitfalls(t *testing.T) {
	const iteration = `{"name": "a", "run_name": "a", "run_type": "iteration", "iterations": 1, "real_time": 3, "cpu_time": 2, "time_unit": "ns"`
	times := []string{"a wall-time lower [3e-09]", "a cpu-time lower [2e-09]"}
	for name, c := range map[string]struct {
		text    string
		want    []string
		warning string
	}{
		"go test -json splits a line and names another test": {text: `{"Action":"output","Package":"p","Test":"BenchmarkB","Output":"BenchmarkA \t"}
{"Action":"output","Package":"p","Output":" 1\t 2 ns/op\n"}`, want: []string{`BenchmarkA{"gomaxprocs":1,"pkg":"p"} wall-time lower [2e-09]`}},
		"log text splits a line": {text: "BenchmarkA \tconnecting\n 10\t 2 ns/op\n", want: []string{`BenchmarkA{"gomaxprocs":1} wall-time lower [2e-09]`}},
		"one name in two packages": {
			text: "pkg: p\nBenchmarkA 1 1 ns/op\npkg: q\nBenchmarkA 1 2 ns/op\n",
			want: []string{`BenchmarkA{"gomaxprocs":1,"pkg":"p"} wall-time lower [1e-09]`, `BenchmarkA{"gomaxprocs":1,"pkg":"q"} wall-time lower [2e-09]`},
		},
		"-cpu 1,4": {
			text: "BenchmarkA 1 1 ns/op\nBenchmarkA-4 1 2 ns/op\n",
			want: []string{`BenchmarkA{"gomaxprocs":1} wall-time lower [1e-09]`, `BenchmarkA{"gomaxprocs":4} wall-time lower [2e-09]`},
		},
		"JMH parameters, and direction by quantity": {
			text: "[" + jmhRow("1", "avgt", "s/op") + "," + jmhRow("2", "thrpt", "ops/ms") + "]",
			want: []string{`a{"jmh.mode":"avgt","jmh.threads":1,"n":"1"} wall-time lower [2]`, `a{"jmh.mode":"thrpt","jmh.threads":1,"n":"2"} throughput-items higher [2000]`},
		},
		"every sample and metric": {
			text: "BenchmarkA 1 1 ns/op 8 B/op 5 MB/s 3 hits\nBenchmarkA 1 2 ns/op 9 B/op 6 MB/s 4 hits\n",
			want: []string{
				`BenchmarkA{"gomaxprocs":1} wall-time lower [1e-09 2e-09]`, `BenchmarkA{"gomaxprocs":1} allocated-bytes lower [8 9]`,
				`BenchmarkA{"gomaxprocs":1} throughput-bytes higher [5e+06 6e+06]`, `BenchmarkA{"gomaxprocs":1} value:hits  [3 4]`,
			},
		},
		"opaque names": {text: "test a b=c,µ@d>e ... bench: 5 ns/iter (+/- 1)\n", want: []string{"a b=c,µ@d>e wall-time lower 5e-09"}},
		"units change between rows": {
			text: "a time:   [989 ns 990 ns 991 ns]\nb time:   [1.0 µs 1.1 µs 1.2 µs]\n",
			want: []string{"a wall-time lower 9.9e-07", "b wall-time lower 1.1e-06"},
		},
		"aggregates are summaries, and an error is not 0 ns": {
			text: gbench(iteration+"}",
				`{"name": "a_stddev", "run_name": "a", "run_type": "aggregate", "aggregate_name": "stddev", "real_time": 1, "cpu_time": 1, "time_unit": "ns"}`,
				`{"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO", "real_coefficient": 1, "cpu_coefficient": 1, "big_o": "N"}`,
				`{"name": "a_RMS", "run_name": "a", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.1}`,
				`{"name": "b", "run_name": "b", "run_type": "iteration", "error_occurred": true, "real_time": 0, "cpu_time": 0, "time_unit": "ns"}`),
			want: append(times[:2:2], "b wall-time lower error"),
		},
		"a bare NaN":      {text: gbench(iteration + `, "ratio": NaN}`), want: times, warning: "not finite"},
		"a decimal comma": {text: "name;value;unit\na;83,3333;s\n", want: []string{"a wall-time lower [83.3333]"}},
	} {
		t.Run(name, func(t *testing.T) {
			recording := read(t, runners.Options{}, c.text)
			assert.Equal(t, c.want, summarised(t, recording))
			assert.Contains(t, strings.Join(recording.Warnings, "\n"), c.warning)
		})
	}
	_, err := tryRead(t, runners.Options{}, gbench())
	require.ErrorContains(t, err, "no benchmark results found")
}

func TestRealOutputReadsTheSameHoweverItWasSaved(t *testing.T) {
	paths, err := filepath.Glob("internal/format/*/testdata/*.*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		text := string(content)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		logged := "2026-01-05T10:00:00.1234567Z \x1b[32m" + strings.ReplaceAll(`{"level":"info"}`+"\n[100%] Built target bench\n"+text+"\nDone.\n", "\n", "\x1b[0m\n2026-01-05T10:00:01.1234567Z ")
		want := summarised(t, read(t, runners.Options{}, text))
		for _, saved := range []string{gzipped(t, wide), logged} {
			assert.Equal(t, want, summarised(t, read(t, runners.Options{}, saved)), path)
		}
	}
}

func TestAFileThatNamesHeadIsTheCheckoutsRun(t *testing.T) {
	repo := gittest.New(t)
	older, _ := repo.Commit("a", "1")
	head, _ := repo.Commit("a", "2")
	pytest := func(commit string) string {
		return `{"machine_info": {}, "commit_info": {"id": "` + commit + `"}, "benchmarks": [{"name": "a", "fullname": "t.py::a", "stats": {"mean": 1}}]}`
	}
	assert.Len(t, read(t, runners.Options{Dir: repo.Dir}, pytest(head), goOutput).Runs, 1)
	assert.Len(t, read(t, runners.Options{Dir: repo.Dir}, pytest(older), goOutput).Runs, 2)

	dirty := strings.Replace(pytest(older), `"id"`, `"dirty": true, "id"`, 1)
	assert.Equal(t, events.Clean, first(t, runners.Options{Dir: repo.Dir}, pytest(older)).Provenance.SubjectDirty)
	assert.Equal(t, events.Dirty, first(t, runners.Options{Dir: repo.Dir}, dirty).Provenance.SubjectDirty)
}
