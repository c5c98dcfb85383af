package vitest_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/drivertest"
	"github.com/benchledger/benchledger/runners/internal/driver/vitest"
)

func TestDrives(t *testing.T) {
	dir := t.TempDir()
	drivertest.Drives(t, vitest.Driver, dir, map[string]bool{
		"vitest bench": true,
		"npx vitest bench --run src -t sum --outputJson /dev/stdout": true,
		"pnpm exec vitest --config a.ts bench":                       true,
		"node_modules/.bin/vitest bench":                             true,
		"vitest":                                                     false,
		"vitest run bench":                                           false,
		"vitest bench --browser chromium":                            false,
		"pnpm --filter a exec vitest bench":                          false,
		"echo vitest bench":                                          false,
	})
	for version, drives := range map[string]bool{"4.1.0": true, "5.0.0": false} {
		drivertest.Write(t, filepath.Join(dir, "node_modules/vitest/package.json"), `{"version":"`+version+`"}`)
		drivertest.Drives(t, vitest.Driver, dir, map[string]bool{"vitest bench": drives})
	}
}

func TestLinksPackages(t *testing.T) {
	tree := drivertest.New(t, "testdata/sample", "vitest", "bench")
	_, err := vitest.Driver.Whole(t.Context(), tree)
	assert.ErrorContains(t, err, "no node_modules has Vitest")

	drivertest.Write(t, filepath.Join(tree.Top, "package.json"), `{"dependencies":{"copied":"file:packages/work"}}`)
	for _, name := range []string{"node_modules/vitest/a", "node_modules/.vite/a", "node_modules/copied/index.js", "packages/work/node_modules/own/a"} {
		drivertest.Write(t, filepath.Join(tree.HomeTop, name), "")
	}
	_, err = vitest.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Join(tree.Top, "node_modules/.vite"))
	assert.FileExists(t, filepath.Join(tree.Top, "packages/work/node_modules/own/a"))
	assert.Contains(t, drivertest.Files(t, filepath.Join(tree.Top, "node_modules/copied"))["index.js"], "'tree")
}

func TestVitest(t *testing.T) {
	modules := os.Getenv("TEST_NODE_MODULES")
	if _, err := os.Stat(filepath.Join(modules, "vitest")); modules == "" || err != nil {
		t.Skip("Vitest is not installed: set TEST_NODE_MODULES to a node_modules that has it")
	}
	tree := drivertest.New(t, "testdata/sample", "node_modules/.bin/vitest", "bench", "speed", "--run", "-t", "sum", "--outputJson", "results.json")
	require.NoError(t, os.MkdirAll(filepath.Join(tree.HomeTop, "node_modules/@sample"), 0o700))
	for name, target := range map[string]string{"vitest": filepath.Join(modules, "vitest"), ".bin": filepath.Join(modules, ".bin"), "@sample/work": "../../packages/work"} {
		require.NoError(t, os.Symlink(target, filepath.Join(tree.HomeTop, "node_modules", name)))
	}
	marks := drivertest.Marks(t)
	home := drivertest.Home(t, tree)
	users := drivertest.Results(t, home, "", driver.Command{Argv: tree.Argv, Output: filepath.Join(tree.HomeTop, "results.json")})
	require.Len(t, users, 3)

	benchmarks, err := vitest.Driver.Build(t.Context(), home)
	require.NoError(t, err)
	assert.Equal(t, users[:1], drivertest.Each(t, home, benchmarks[:1]))
	assert.Equal(t, []string{"home"}, marks())
	defer drivertest.KeepsHome(t, tree)()

	benchmarks, err = vitest.Driver.Build(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Each(t, tree, benchmarks))
	whole, err := vitest.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Results(t, tree, "", whole))
	assert.Equal(t, []string{"tree"}, marks())

	drivertest.Write(t, filepath.Join(tree.Top, "packages/work/index.js"), "export * from "+strconv.Quote(filepath.Join(tree.HomeTop, "packages/work/index.js")))
	_, err = vitest.Driver.Build(t.Context(), tree)
	assert.ErrorContains(t, err, "not in the tree that is measured")
}
