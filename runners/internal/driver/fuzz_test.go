package driver_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/cargo"
	"github.com/benchledger/benchledger/runners/internal/driver/gbench"
	"github.com/benchledger/benchledger/runners/internal/driver/pytest"
	"github.com/benchledger/benchledger/runners/internal/driver/vitest"
)

// FuzzListing takes text for a command's flags, and for all that a harness and its build tool answer. No program is run.
// Whatever is listed must be told apart from the rest, or two benchmarks' rounds would be mixed.
func FuzzListing(f *testing.F) {
	harnesses := []struct {
		*driver.Driver
		command, flags, answer string
	}{
		{&cargo.Driver, "cargo bench", "-p a -- --exact b", `{"reason":"compiler-artifact","package_id":"path+file:a","manifest_path":"TOP/Cargo.toml",` +
			`"executable":"TOP/bench","target":{"name":"a","kind":["bench"]},"profile":{"test":true}}` + "\n" +
			`{"reason":"build-script-executed","package_id":"path+file:a","linked_paths":["native=TOP/lib"],"env":[["A","b"]]}` + "\na/1: benchmark\na/1 #2: benchmark\nb: bench\n"},
		{&gbench.Driver, "./bench", "--benchmark_filter=a", "BM_a/8\nBM_b/threads:2\nBM_b/threads:2\n"},
		{&pytest.Driver, "python -m pytest", "--benchmark-json out -- a.py", `[{"id":"a.py::test_a[1]","file":"a.py"},{"id":"a.py::test_a[1]","file":"b.py"}]`},
		{&vitest.Driver, "npx vitest bench", "--run -t a b", `{"files":[{"filepath":"a.js","groups":[{"fullName":"g","benchmarks":[{"id":"1","name":"a"},{"id":"2","name":"a"}]}]}]}`},
	}
	top, out := f.TempDir(), f.TempDir()
	require.NoError(f, os.MkdirAll(filepath.Join(top, "node_modules", "vitest"), 0o700))
	require.NoError(f, os.WriteFile(filepath.Join(top, "bench"), []byte("This executable is a Criterion.rs benchmark RegisterBenchmarkInternal"), 0o600))
	list := func(t testing.TB, which uint8, flags, answer string) []driver.Benchmark {
		h := harnesses[int(which)%len(harnesses)]
		argv, text := strings.Fields(h.command+" "+flags), []byte(strings.ReplaceAll(answer, "TOP", top))
		if !h.Drives(argv, top) {
			return nil
		}
		found, _ := h.Build(t.Context(), &driver.Tree{
			Argv: argv, Top: top, Dir: top, HomeTop: top, HomeDir: top, Out: out,
			Run: func(_ context.Context, c driver.Command) ([]byte, error) {
				line := strings.Join(c.Argv, " ")
				if strings.Contains(line, " metadata ") || strings.Contains(line, "=^$") {
					return []byte("{}"), nil
				}
				if h.Driver == &pytest.Driver {
					return nil, os.WriteFile(filepath.Join(out, "list.json"), text, 0o600)
				} else if h.Driver == &vitest.Driver {
					return nil, os.WriteFile(filepath.Join(out, "results.json"), text, 0o600)
				}
				return text, nil
			},
		})
		return found
	}
	for i, h := range harnesses {
		require.NotEmpty(f, list(f, uint8(i), h.flags, h.answer), h.Name)
		f.Add(uint8(i), h.flags, h.answer)
	}
	f.Fuzz(func(t *testing.T, which uint8, flags, answer string) {
		seen := map[[2]string]bool{}
		for _, b := range list(t, which, flags, answer) {
			require.False(t, seen[[2]string{b.Name, b.Variant}], b.Name)
			seen[[2]string{b.Name, b.Variant}] = true
			require.False(t, strings.ContainsAny(b.Name, " \t\r\n"), "%q is no token", b.Name)
			require.NotEmpty(t, b.Command(driver.Request{Time: time.Second}).Argv)
		}
	})
}
