package gbench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/drivertest"
	"github.com/benchledger/benchledger/runners/internal/driver/gbench"
)

func TestDrives(t *testing.T) {
	dir := t.TempDir()
	drivertest.Write(t, filepath.Join(dir, "bench"), strings.Repeat("\x00", 1<<20-5)+"RegisterBenchmarkInternal")
	drivertest.Write(t, filepath.Join(dir, "wrapper"), "#!/bin/sh\n")
	drivertest.Drives(t, gbench.Driver, dir, map[string]bool{
		"./bench":                             true,
		"./bench --benchmark_filter=a own":    true,
		"build/unbuilt --benchmark_filter=a":  true,
		"build/unbuilt":                       false,
		"uninstalled --benchmark_filter=a":    false,
		"./bench --benchmark_list_tests=true": false,
		"./wrapper --benchmark_filter=a":      false,
	})
	self, err := os.Executable()
	require.NoError(t, err)
	assert.False(t, gbench.Driver.Drives([]string{self}, dir), "a program that has the driver")
}

func TestRefusesWhatItCannotBuild(t *testing.T) {
	tree := drivertest.New(t, "testdata/sample", "./bench")
	drivertest.Write(t, filepath.Join(tree.HomeTop, "bench"), "")
	drivertest.Write(t, filepath.Join(tree.Top, "bench"), "")
	_, err := gbench.Driver.Build(t.Context(), tree)
	assert.ErrorContains(t, err, "[measure] build", "a copy of the user's executable")

	tree.Built = true
	_, err = gbench.Driver.Whole(t.Context(), tree)
	assert.NoError(t, err)

	drivertest.Write(t, filepath.Join(tree.Top, "CMakeCache.txt"), "CMAKE_HOME_DIRECTORY:INTERNAL="+tree.HomeTop+"\n")
	_, err = gbench.Driver.Whole(t.Context(), tree)
	assert.ErrorContains(t, err, "[measure] build", "a copy of the user's build folder")

	tree.Argv = []string{filepath.Join(t.TempDir(), "bench")}
	drivertest.Write(t, tree.Argv[0], "")
	_, err = gbench.Driver.Whole(t.Context(), tree)
	assert.ErrorContains(t, err, "[measure] build", "an executable elsewhere")
}

// CMAKE_PREFIX_PATH chooses another version of the library.
func TestGoogleBenchmark(t *testing.T) {
	drivertest.Need(t, "CMake", "cmake", "--version")
	tree := drivertest.New(t, "testdata/sample", "build/bin/bench", "--benchmark_filter=Sum", "--benchmark_min_time=0.01", "--benchmark_repetitions=2")
	home := drivertest.Home(t, tree)
	if _, err := home.Run(t.Context(), driver.Command{Argv: []string{"cmake", "-B", "build", "-DMORE=ON"}}); err != nil {
		t.Skipf("Google Benchmark or a C++ compiler is not installed: %v", err)
	}
	drivertest.Output(t, home, driver.Command{Argv: []string{"cmake", "--build", "build"}})
	require.True(t, gbench.Driver.Drives(tree.Argv[:1], tree.HomeDir))
	marks := drivertest.Marks(t)
	users := drivertest.Results(t, home, "", driver.Command{Argv: tree.Argv})
	require.Len(t, users, 6)
	defer drivertest.KeepsHome(t, tree)()

	benchmarks, err := gbench.Driver.Build(t.Context(), home)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Each(t, home, benchmarks))
	assert.Equal(t, []string{"home"}, marks())

	benchmarks, err = gbench.Driver.Build(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Each(t, tree, benchmarks))
	whole, err := gbench.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Results(t, tree, "", whole))
	assert.Equal(t, []string{"tree"}, marks())

	_, err = home.Run(t.Context(), driver.Command{Argv: []string{tree.Argv[0], "--benchmark_min_time=1x"}})
	assert.Equal(t, err == nil, benchmarks[0].Exact, "whether this version takes a count")
	assert.False(t, benchmarks[3].Exact, benchmarks[3].Name)
	counted := drivertest.Output(t, tree, benchmarks[0].Command(driver.Request{Time: 10 * time.Millisecond, Iterations: 3, Purpose: driver.Count}))
	assert.Equal(t, benchmarks[0].Exact, strings.Contains(string(counted), `"iterations": 3,`))
}
