package runners_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

func TestATableIsRefusedWithItsHarnessAndFlagAlone(t *testing.T) {
	for _, c := range []struct{ format, table, want string }{
		{"pytest-benchmark", "Name (time in us)   Min   Max\n", "pytest-benchmark's table is not read; use --benchmark-json FILE"},
		{"benchmarkdotnet", "| Method | N | Mean | Error |\n", "BenchmarkDotNet's table is not read; use --exporters json"},
		{"hyperfine", "| Command | Mean [ms] | Min [ms] |\n", "hyperfine's summary is not read; use --export-json FILE"},
		{"vitest", "  name   hz   min   max   mean   p75\n", "Vitest's table is not read; use --outputJson FILE"},
	} {
		want := "in1: no benchmark results found: " + c.want
		_, err := tryRead(t, runners.Options{Format: c.format}, c.table)
		require.EqualError(t, err, want)
		_, err = tryRead(t, runners.Options{}, strings.Repeat("compiling\n", 20_000)+c.table)
		require.EqualError(t, err, want)
	}
}

func TestAHarnessNameCoversItsConsoleAndJSONComesFirst(t *testing.T) {
	const (
		console = "Benchmark  Time  CPU  Iterations\na  1 s  1 s  9\n"
		report  = `{"benchmarks":[{"name":"a","real_time":1.25,"time_unit":"s"}]}` + "\n"
	)
	for _, opts := range []runners.Options{{}, {Format: "gbench"}} {
		assert.Equal(t, []float64{1}, first(t, opts, console).Measurement.Observations.Values)
		assert.Equal(t, []float64{1.25}, first(t, opts, console+report).Measurement.Observations.Values)
	}
}

func TestOneCargoBenchMayRunEveryRustHarness(t *testing.T) {
	list := documents(t, read(t, runners.Options{}, "a\n  Instructions: 5\n  L1 Accesses: 6\n     Running benches/b.rs\n"+
		"b  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ x  1 s │ 1 s │ 1 s │ 1 s │ 1 │ 1\n"+
		"test c ... bench: 5 ns/iter (+/- 1)\nd time:   [1 ns 2 ns 3 ns]\n"))
	var names []string
	for _, d := range list {
		names = append(names, d.Coordinates.Workload.Name)
	}
	assert.Equal(t, []string{"a", "a", "b/x", "c", "d"}, names)
	assert.Equal(t, events.Quantity{Name: "instructions", Unit: "1", Direction: events.LowerIsBetter, Deterministic: new(true)}, list[0].Measurement.Quantity)
}
