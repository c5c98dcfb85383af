package runners_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

const gabList = "[\n  {\"name\": \"load\", \"value\": 7, \"unit\": \"req/s\"}\n]\n"

func TestJSONIsFoundAmidALog(t *testing.T) {
	const noise = "[ 50%] Building main.o\n{\"level\": \"info\", \"msg\": \"cache hit\"}\n"
	// The lengths put the JSON at the start of a buffer, across its end, and far past it.
	for _, repeats := range []int{1, 128 << 10 / len(noise), 10_000} {
		log := strings.Repeat(noise, repeats)
		assert.Equal(t, "load", first(t, runners.Options{}, log+gabList+"Done.\n").Coordinates.Workload.Name)
	}
	assert.Equal(t, "load", first(t, runners.Options{Format: "gab"}, noise+gabList).Coordinates.Workload.Name)
	_, err := tryRead(t, runners.Options{}, noise+strings.Replace(gabList, "7", `"x"`, 1))
	require.ErrorContains(t, err, "in1:4: ", "lines count from the log's start")
	_, err = tryRead(t, runners.Options{}, noise+gabList+gabList)
	require.ErrorContains(t, err, "in1:6: ", "a second document is not lost")
}

func TestPytestsJSONIsFoundOnItsLineOfProgress(t *testing.T) {
	const log = "tests/test_a.py .    [100%]{\n    \"machine_info\": {},\n    \"benchmarks\": [{\"name\": \"test_a\", \"fullname\": \"tests/test_a.py::test_a\", " +
		"\"stats\": {\"data\": [1, 2]}}]\n}\n1 passed in 1.2s\n"
	assert.Equal(t, []float64{1, 2}, first(t, runners.Options{}, log).Measurement.Observations.Values)
}

func TestUnreadableFileGetsTheLikeliestComplaint(t *testing.T) {
	for text, want := range map[string]string{
		"Events recorded,3\nMain event,7\n": "the likeliest is hebench, which stops at line 1: a report starts with",
		"PASS\nok  \texample.org/a\t0.1s\n": "comes from: go test",
		"{\"a\": 1,\n\"b\": }":              "as JSON it fails at line 2",
		"{}":                                "an empty JSON object",
		"Dear diary":                        "in any known format (" + strings.Join(runners.Formats(), ", ") + ")",
	} {
		_, err := tryRead(t, runners.Options{}, text)
		require.ErrorContains(t, err, want)
	}
}

func readFolder(t *testing.T, files map[string]string) (*runners.Recording, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	list, err := runners.PathInputs(dir)
	if err != nil {
		return nil, err
	}
	return runners.Read(t.Context(), list, isolated(runners.Options{}))
}

func TestFolders(t *testing.T) {
	recording, err := readFolder(t, map[string]string{
		"a/go.txt": goOutput, "a/b/load.json": gabList, "notes.md": "Dear diary", "summary.csv": "Specifications,\n", ".cache/old.txt": "BenchmarkOld 1 1 ns/op\n",
	})
	require.NoError(t, err)
	require.Len(t, recording.Runs, 1)
	assert.Equal(t, 2, recording.Runs[0].Results)
	require.Len(t, recording.Warnings, 1)
	assert.Regexp(t, `^passed over .*notes\.md`, recording.Warnings[0])

	_, err = readFolder(t, map[string]string{"go.txt": goOutput, "load.json": gabList[:45]})
	require.ErrorContains(t, err, "load.json:2: ", "a damaged file of results is not passed over")
	_, err = readFolder(t, map[string]string{"a.md": "one", "b.md": "two"})
	require.ErrorContains(t, err, "none of the 2 files has results")
	_, err = readFolder(t, nil)
	require.ErrorContains(t, err, "the folder has no files")
}

func TestUserGivesADirection(t *testing.T) {
	directed := func(name string, d events.Direction) runners.Options {
		return runners.Options{Directions: map[string]events.Direction{name: d}}
	}
	assert.Empty(t, first(t, runners.Options{}, gabList).Measurement.Quantity.Direction)
	for _, name := range []string{"req/s", "value:req/s"} {
		assert.Equal(t, events.HigherIsBetter, first(t, directed(name, events.HigherIsBetter), gabList).Measurement.Quantity.Direction)
	}
	assert.Contains(t, read(t, directed("rps", events.HigherIsBetter), gabList).Warnings[0], `"rps"`)
	_, err := tryRead(t, directed("req/s", "up"), gabList)
	require.ErrorContains(t, err, "neither lower nor higher")
}

func TestASecondHarnessInALogIsNotLost(t *testing.T) {
	const cargo = "test a ... bench: 5 ns/iter (+/- 1)\n"
	log := goOutput + strings.Repeat("compiling\n", 20_000) + cargo
	_, err := tryRead(t, runners.Options{}, log)
	require.ErrorContains(t, err, "in1:20007: the file has results of both go and cargo")
	const hyperfine = `{"results": [{"command": "ls", "mean": 1, "exit_codes": [0]}]}` + "\n"
	for _, log := range []string{goOutput + hyperfine, hyperfine + goOutput, goOutput + strings.Repeat("compiling\n", 20_000) + hyperfine} {
		_, err = tryRead(t, runners.Options{}, log)
		require.ErrorContains(t, err, "the file has results of both")
	}
	assert.Equal(t, "a", first(t, runners.Options{Format: "cargo"}, log).Coordinates.Workload.Name)
	assert.Equal(t, 2, read(t, runners.Options{}, cargo+"b time:   [1 ns 2 ns 3 ns]\n").Runs[0].Results, "criterion reads both")
}

func TestABenchmarkInTwoFilesGetsAWarning(t *testing.T) {
	recording := read(t, runners.Options{}, gabList, strings.Replace(gabList, "7", "700", 1))
	require.Len(t, recording.Warnings, 1)
	assert.Contains(t, recording.Warnings[0], `in2:2: "load" is also in in1`)
}
