package pytest_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/drivertest"
	"github.com/benchledger/benchledger/runners/internal/driver/pytest"
)

func TestDrives(t *testing.T) {
	drivertest.Drives(t, pytest.Driver, t.TempDir(), map[string]bool{
		"pytest --benchmark-json=/dev/stdout":                         true,
		".venv/bin/pytest tests -k a --own-flag --benchmark-only":     true,
		"python3.12 -X dev -m pytest -m slow --benchmark-json a.json": true,
		"pytest benchmark --record json":                              false,
		"pytest --benchmark-disable":                                  false,
		"pytest --benchmark-only --lf":                                false,
		"python -I -m pytest --benchmark-only":                        false,
		"python run.py -m pytest --benchmark-only":                    false,
		"python -m":            false,
		"tox --benchmark-only": false,
	})
}

// sample has a virtual environment in the user's checkout, and returns its site-packages.
func sample(t *testing.T) (tree *driver.Tree, site string) {
	python := cmp.Or(os.Getenv("TEST_PYTHON"), "python3")
	drivertest.Need(t, "pytest-benchmark (for TEST_PYTHON)", python, "-c", "import pytest_benchmark, venv")
	tree = drivertest.New(t, "testdata/sample", ".venv/bin/python", "-m", "pytest", "tests", "-k", "not left_out",
		"--benchmark-max-time=0.01", "--benchmark-json=results.json")
	home := drivertest.Home(t, tree)
	drivertest.Output(t, home, driver.Command{Argv: []string{python, "-m", "venv", "--without-pip", "--system-site-packages", ".venv"}})
	out := drivertest.Output(t, home, driver.Command{Argv: []string{tree.Argv[0], "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"}})
	return tree, strings.TrimSpace(string(out))
}

func TestPytestBenchmark(t *testing.T) {
	tree, site := sample(t)
	drivertest.Write(t, filepath.Join(site, "sample.pth"), filepath.Join(tree.HomeTop, "src")+"\n")
	marks := drivertest.Marks(t)
	home := drivertest.Home(t, tree)
	kept := drivertest.KeepsHome(t, tree)

	benchmarks, err := pytest.Driver.Build(t.Context(), tree)
	require.NoError(t, err)
	each := drivertest.Each(t, tree, benchmarks)
	require.Len(t, each, 3)
	whole, err := pytest.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, each, drivertest.Results(t, tree, "", whole))
	assert.Equal(t, []string{"tree"}, marks())

	benchmarks, err = pytest.Driver.Build(t.Context(), home)
	require.NoError(t, err)
	assert.Equal(t, each[:1], drivertest.Each(t, home, benchmarks[:1]))
	assert.Equal(t, []string{"home"}, marks())
	kept()

	assert.Equal(t, each, drivertest.Results(t, home, "", driver.Command{Argv: tree.Argv, Output: filepath.Join(tree.HomeTop, "results.json")}))
}

func TestImportsTheTree(t *testing.T) {
	tree, site := sample(t)
	marks := drivertest.Marks(t)
	source := filepath.Join(tree.HomeTop, "src", "sample", "__init__.py")
	build := func() error {
		_, err := pytest.Driver.Build(t.Context(), tree)
		return err
	}

	drivertest.Write(t, filepath.Join(site, "sample", "__init__.py"), drivertest.Files(t, filepath.Dir(source))["__init__.py"])
	require.NoError(t, build())
	assert.Equal(t, []string{"tree"}, marks(), "an installed copy")
	require.NoError(t, os.RemoveAll(filepath.Join(site, "sample")))

	drivertest.Write(t, filepath.Join(site, "finder.py"), `import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, `+strconv.Quote(source)+`) if name == "sample" else None
sys.meta_path.append(Finder)
`)
	drivertest.Write(t, filepath.Join(site, "sample.pth"), "import finder\n")
	require.NoError(t, build())
	assert.Equal(t, []string{"tree"}, marks(), "an editable install with a finder")

	drivertest.Write(t, filepath.Join(site, "sample.pth"), "import finder, sample\n")
	assert.ErrorContains(t, build(), "not from the tree that is measured", "imported before pytest starts")

	drivertest.Write(t, filepath.Join(site, "sample.pth"), "import finder\n")
	require.NoError(t, os.RemoveAll(filepath.Join(tree.Top, "src")))
	assert.ErrorContains(t, build(), "[measure] build", "only the user's checkout has it")
}
