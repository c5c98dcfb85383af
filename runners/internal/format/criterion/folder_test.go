package criterion_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

const (
	samples   = `{"sampling_mode":"Linear","iters":[1.0,4.0],"times":[1e9,8e9]}` + "\n"
	identity  = `{"group_id":"g","function_id":"a","throughput":{"Bytes":10},"full_id":"g/a"}` + "\n"
	estimates = `{"mean":{"confidence_interval":{"confidence_level":0.9,"lower_bound":1e9,"upper_bound":2e9},"point_estimate":1.5e9},"slope":null}` + "\n"
)

func write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func readPath(t testing.TB, path string) (*runners.Recording, error) {
	t.Helper()
	inputs, err := runners.PathInputs(path)
	require.NoError(t, err)
	return runners.Read(t.Context(), inputs, runners.Options{Dir: os.TempDir(), Getenv: func(string) string { return "" }})
}

func TestFolderGivesOnlyTheLatestRun(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"as written":   func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		root := t.TempDir()
		write(t, root, map[string]string{
			"g/a/new/sample.json": save(samples), "g/a/new/benchmark.json": save(identity), "g/a/new/estimates.json": save(estimates),
			"g/a/base/sample.json": `{"iters":[1],"times":[5]}`, "g/a/base/benchmark.json": identity, "g/a/base/estimates.json": estimates,
			"g/a/new/tukey.json": "[1,2,3,4]", "g/a/change/estimates.json": estimates, "g/a/report/pdf.svg": "<svg/>", "report/index.html": "<p>",
		})
		recording, err := readPath(t, root)
		require.NoError(t, err, name)
		assert.Empty(t, recording.Warnings, name)
		var found []events.Measurement
		require.NoError(t, recording.Emit(&events.Joiner{Emit: func(d *events.Document) error {
			assert.Equal(t, "g/a", d.Coordinates.Workload.Name)
			found = append(found, d.Measurement)
			return nil
		}}))
		require.Len(t, found, 2, name)
		assert.Equal(t, []float64{1, 2}, found[0].Observations.Values)
		assert.Equal(t, new(0.9), found[0].Summaries[1].Level)
		assert.Equal(t, []float64{10, 5}, found[1].Observations.Values)
	}
}

func TestSamplesAloneHaveNoName(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"sample.json": samples})
	_, err := readPath(t, root)
	require.ErrorContains(t, err, "benchmark.json, which is not beside them")
}

func FuzzFolder(f *testing.F) {
	f.Setenv("PATH", "") // starting git would take most of the time
	f.Add(samples, identity, estimates, "group,unit\ng,cycles\n")
	f.Fuzz(func(t *testing.T, samples, identity, estimates, raw string) {
		root := t.TempDir()
		write(t, root, map[string]string{"sample.json": samples, "benchmark.json": identity, "estimates.json": estimates, "raw.csv": raw})
		recording, err := readPath(t, root)
		if err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
			return
		}
		require.NoError(t, recording.Emit(events.NewBatch()))
	})
}

func BenchmarkFolder(b *testing.B) {
	for _, n := range []int{100, 1_000} {
		root := b.TempDir()
		for i := range n {
			write(b, filepath.Join(root, fmt.Sprint(i), "new"), map[string]string{
				"sample.json": fmt.Sprintf(`{"iters":[1],"times":[%d]}`, i+1), "benchmark.json": fmt.Sprintf(`{"full_id":"a%d"}`, i), "estimates.json": estimates,
			})
		}
		b.Run(fmt.Sprint("benchmarks=", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := readPath(b, root)
				require.NoError(b, err)
			}
		})
	}
}
