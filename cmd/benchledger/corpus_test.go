package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// corpusFile names a file of other projects' output, which is not part of this repository.
func corpusFile(t *testing.T, folder, name string) string {
	t.Helper()
	root := os.Getenv("BENCHLEDGER_CORPUS")
	if root == "" {
		t.Skip("BENCHLEDGER_CORPUS does not name a folder of real benchmark output")
	}
	path, err := filepath.Abs(filepath.Join(root, folder, name))
	require.NoError(t, err)
	return path
}

func TestCorpusHistory(t *testing.T) {
	file, w := corpusFile(t, "histories", "hyper.data.js"), newWorkspace(t)
	first := w.ask("record", file)
	assert.Equal(t, "879", first.at("runs.length"))
	assert.Equal(t, "879", w.ask("runs").at("runs.length"))
	head := w.ask("verify", "--projections").at("head")

	again := w.ask("record", file)
	assert.Equal(t, "0", again.at("recorded"))
	assert.Equal(t, first.at("recorded"), again.at("duplicates"))
	assert.Equal(t, first.at("runs"), again.at("runs"))
	assert.Equal(t, head, w.ask("verify").at("head"))

	history := w.ask("history", "hello_world_16")
	assert.Equal(t, w.ask("runs", "--suite", "pipeline").at("runs.length"), history.at("series.0.points.length"))
	assert.IsNonDecreasing(t, strings.Split(history.at("series.0.points.*.native_time"), ","))

	comparison := w.ask("compare", "history")
	assert.Equal(t, w.ask("show", "last").at("counts.results"), comparison.at("units.length"))
	assert.Equal(t, "50", comparison.at("units.0.reference.length"))
	assert.NotContains(t, comparison.at("units.*.verdict"), "indeterminate")
}

func TestCorpusAwkwardFiles(t *testing.T) {
	oneSeries := func(name string) map[string]string {
		return map[string]string{"workload.name": name, "quantity": "wall-time", "points.0.value": "3e-7", "points.0.samples": "5"}
	}
	for file, want := range map[string]map[string]string{
		"clean.txt":             oneSeries("BenchmarkDecode"),
		"utf16.txt":             oneSeries("BenchmarkDecode"),
		"colour.txt":            oneSeries("BenchmarkDecode"),
		"log-splits-line.txt":   oneSeries("BenchmarkDecode"),
		"test2json-split.jsonl": oneSeries("BenchmarkDecode"),
		"sheet-semicolons.csv":  oneSeries("Décode"),
		"two-packages.txt":      {"points.0.value": "3e-7,7e-9"},
		"odd-names.txt":         {"points.length": "1,1,1,1,1"},
		"one-failed.txt":        {"points.0.status": "error,success"},
	} {
		t.Run(file, func(t *testing.T) {
			w := newWorkspace(t)
			w.ask("record", corpusFile(t, "awkward", file))
			series := w.ask("series")
			for path, value := range want {
				assert.Equal(t, value, series.at("series.*."+path), path)
			}
		})
	}
}

func TestCorpusFileWithoutResults(t *testing.T) {
	w := newWorkspace(t)
	cmd := w.command("record", corpusFile(t, "awkward", "no-results.txt"))
	var exit *exec.ExitError
	require.ErrorAs(t, cmd.Run(), &exit)
	assert.Equal(t, exitError, exit.ExitCode())
	assert.Contains(t, fmt.Sprint(cmd.Stderr), "no benchmark results found")
	assert.NoDirExists(t, w.store())
}

func TestCorpusOddNamesStayIntact(t *testing.T) {
	w := newWorkspace(t)
	w.ask("record", corpusFile(t, "awkward", "odd-names.txt"))
	series := w.ask("series")
	for _, view := range []string{"series", "history *", "show last", "compare history", "series -o csv", "results last -o csv"} {
		out, err := w.command(strings.Fields(view)...).Output()
		require.NoError(t, err)
		for i := range 5 {
			assert.Contains(t, string(out), series.at(fmt.Sprintf("series.%d.workload.name", i)), view)
		}
	}
}
