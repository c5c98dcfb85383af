package runners_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners"
)

func TestNoHarnessIsLostBesideAnother(t *testing.T) {
	paths, err := filepath.Glob("internal/format/*/testdata/*.*")
	require.NoError(t, err)
	outputs := map[string]string{"gab": gabList, "bmf": `{"a": {"latency": {"value": 88}}}`}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		outputs[path] = string(content)
	}
	// The second length has the output start just before the end of a read.
	padding := strings.Repeat("\n", 128<<10-len(goOutput)-5)
	for name, output := range outputs {
		for _, log := range []string{goOutput + output, goOutput + padding + output, output + "\n" + goOutput} {
			_, err := tryRead(t, runners.Options{}, log)
			assert.ErrorContains(t, err, "the file has results of both", name)
		}
	}
}

func TestADocumentThatFitsTwoFormatsIsNotTwoHarnesses(t *testing.T) {
	const k6 = `{"metrics": {"depth": {"value": 3}, "iteration_duration": {"avg": 2}}}`
	assert.Equal(t, 2, read(t, runners.Options{}, k6).Runs[0].Results)
}

func TestAnUnknownPrefixIsNoPartOfBenchmarkJSNames(t *testing.T) {
	const results = "Parse: a x 1,000 ops/sec ±1.00% (90 runs sampled)\nParse: b x 2,000 ops/sec ±1.00% (90 runs sampled)\n"
	want := summarised(t, read(t, runners.Options{}, results))
	assert.Contains(t, first(t, runners.Options{}, results).Coordinates.Workload.Name, "Parse:")
	for _, prefix := range []string{"[INFO] ", "web | ", "Jan  5 10:00:01 host run[12]: ", "==> default: ", "[N.5s] ", "1: "} {
		prefixed := func(text string) string {
			var log strings.Builder
			for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
				fmt.Fprintln(&log, strings.Replace(prefix, "N.", fmt.Sprint(i*9, "."), 1)+line)
			}
			return log.String()
		}
		for _, log := range []string{prefixed("starting\n" + results), "npm run bench\n" + prefixed(results+"Fastest is Parse: b\n")} {
			assert.Equal(t, want, summarised(t, read(t, runners.Options{}, log)), log)
		}
	}
}

func TestAnUnknownPrefixHidesNoRustHarnessBesideCriterion(t *testing.T) {
	const log = "a\n  Instructions: 5\n  L1 Accesses: 6\n     Running benches/b.rs\n" +
		"b  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ x  1 s │ 1 s │ 1 s │ 1 s │ 1 │ 1\n     Running benches/c.rs\n" +
		"a name that is too long for its line\n                        time:   [1 ns 2 ns 3 ns]\n" +
		"fib 20                  time:   [1 ns 2 ns 3 ns]"
	want := summarised(t, read(t, runners.Options{}, log+"\n"))
	for _, prefix := range []string{"[INFO] ", "job\t", "stdout|", "[0]"} {
		assert.Equal(t, want, summarised(t, read(t, runners.Options{}, prefix+strings.ReplaceAll(log, "\n", "\n"+prefix)+"\n")), prefix)
	}
}
