package runners_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// corpusFile returns a file of other people's benchmark output, which is kept outside the project.
func corpusFile(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("BENCHLEDGER_CORPUS")
	if dir == "" {
		t.Skip("BENCHLEDGER_CORPUS does not name a folder of real harness output")
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

// typical is the median of the observations, else the estimate.
func typical(m events.Measurement) float64 {
	values := slices.Sorted(slices.Values(m.Observations.Values))
	if len(values) == 0 {
		return *m.Summaries[0].Value
	}
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

func TestCorpusValues(t *testing.T) {
	checked := 0
	for line := range strings.Lines(corpusFile(t, "EXPECTED.tsv")) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t") // path, format, name, what, value, unit, samples
		want, err := strconv.ParseFloat(row[4], 64)
		if err != nil || row[1] != "go" && row[1] != "gab" {
			continue
		}
		checked++
		assert.True(t, slices.ContainsFunc(documents(t, read(t, runners.Options{}, corpusFile(t, row[0]))), func(d *events.Document) bool {
			m := d.Measurement
			return strings.HasPrefix(row[2], events.Untoken(d.Coordinates.Workload.Name)) && strings.Replace(m.Quantity.Unit, "By", "B", 1) == row[5] &&
				strconv.Itoa(len(m.Observations.Values)) == row[6] && math.Abs(typical(m)-want) <= 1e-6*want
		}), line)
	}
	assert.NotZero(t, checked)
}

func TestCorpusAwkwardFiles(t *testing.T) {
	for _, name := range []string{"clean.txt", "utf16.txt", "colour.txt", "log-splits-line.txt", "test2json-split.jsonl", "sheet-semicolons.csv"} {
		recording := read(t, runners.Options{}, corpusFile(t, "awkward/"+name))
		assert.Empty(t, recording.Warnings, name)
		list := documents(t, recording)
		require.Len(t, list, 1, name)
		assert.Equal(t, []float64{3.015e-7, 2.98e-7, 3e-7, 3.025e-7, 2.99e-7}, list[0].Measurement.Observations.Values, name)
	}
	for name, want := range map[string]int{"two-packages.txt": 2, "odd-names.txt": 5, "one-failed.txt": 2} {
		assert.Equal(t, want, read(t, runners.Options{}, corpusFile(t, "awkward/"+name)).Runs[0].Results, name)
	}
}

func TestCorpusHistories(t *testing.T) {
	for name, want := range map[string]int{
		"histories/hyper.data.js": 879, "histories/markdown-it-py.data.js": 339,
		"histories/github-action-benchmark.data.js": 1832, "noise/go-nightly.csv": 23,
	} {
		recording := read(t, runners.Options{}, corpusFile(t, name))
		assert.Len(t, recording.Runs, want, name)
		assert.Empty(t, recording.Warnings, name)
	}
}
