package cargo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/cargo"
	"github.com/benchledger/benchledger/runners/internal/driver/drivertest"
)

func TestDrives(t *testing.T) {
	drivertest.Drives(t, cargo.Driver, t.TempDir(), map[string]bool{
		"cargo bench": true,
		"/usr/bin/cargo +nightly --locked bench -palpha --bench=b -F a,b sum -- --exact": true,
		"cargo bench -- --output-format bencher --save-baseline main":                    true,
		"cargo":                           false,
		"cargo +nightly":                  false,
		"cargo test bench":                false,
		"cargo criterion":                 false,
		"cargo bench --no-run":            false,
		"cargo bench -p":                  false,
		"cargo bench -- --list":           false,
		"cargo bench -- --profile-time 5": false,
		"make bench":                      false,
	})
}

func sample(t *testing.T, line string) *driver.Tree {
	drivertest.Need(t, "Rust", "cargo", "--version")
	t.Setenv("RUSTC_BOOTSTRAP", "1") // which allows #[bench]
	return drivertest.New(t, "testdata/sample", strings.Fields(line)...)
}

func TestBuiltInHarness(t *testing.T) {
	tree := sample(t, "cargo bench --offline --workspace --features alpha/more sum")
	t.Setenv("CARGO_TARGET_DIR", filepath.Join(tree.HomeTop, "target"))
	marks := drivertest.Marks(t)
	users := drivertest.Results(t, drivertest.Home(t, tree), "", driver.Command{Argv: tree.Argv})
	require.Len(t, users, 3)
	assert.Equal(t, []string{"home"}, marks())
	defer drivertest.KeepsHome(t, tree)()

	benchmarks, err := cargo.Driver.Build(t.Context(), tree)
	require.ErrorContains(t, err, "runs the target own")
	assert.Equal(t, users, drivertest.Each(t, tree, benchmarks))
	assert.Equal(t, []string{"tree"}, marks())

	whole, err := cargo.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, users, drivertest.Results(t, tree, "", whole))
	assert.Equal(t, []string{"tree"}, marks())
}

func TestRefusesAPackageOfTheCheckout(t *testing.T) {
	tree := sample(t, "cargo bench --offline -p plain")
	drivertest.Write(t, filepath.Join(tree.HomeTop, "dep/src/lib.rs"), "")
	drivertest.Write(t, filepath.Join(tree.HomeTop, "Cargo.toml"), "[workspace]\nmembers = ['dep']\n")
	drivertest.Write(t, filepath.Join(tree.HomeTop, "dep/Cargo.toml"), "[package]\nname = 'dep'\nversion = '0.1.0'\n")
	drivertest.Write(t, filepath.Join(tree.Top, "plain/Cargo.toml"),
		"[package]\nname = 'plain'\nversion = '0.1.0'\n[dependencies]\ndep.path = '"+filepath.Join(tree.HomeTop, "dep")+"'\n")
	benchmarks, err := cargo.Driver.Build(t.Context(), tree)
	assert.ErrorContains(t, err, "not in the tree that is measured")
	assert.Empty(t, benchmarks)
}

func TestCriterion(t *testing.T) {
	crates := os.Getenv("TEST_CRATES")
	if crates == "" {
		t.Skip("Criterion takes minutes to build; set TEST_CRATES to a folder with its sources, such as /usr/share/cargo/registry")
	}
	tree := sample(t, "cargo bench --offline -p alpha --bench builtin --bench a_criterion")
	for _, top := range []string{tree.Top, tree.HomeTop} {
		drivertest.Write(t, filepath.Join(top, ".cargo/config.toml"), "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = '"+crates+"'\n")
		drivertest.Write(t, filepath.Join(top, "alpha/benches/a_criterion.rs"), drivertest.Files(t, "testdata")["criterion.rs"])
		drivertest.Write(t, filepath.Join(top, "alpha/Cargo.toml"), drivertest.Files(t, top)["alpha/Cargo.toml"]+
			"[[bench]]\nname = 'a_criterion'\nharness = false\n[dev-dependencies]\ncriterion = '*'\n")
	}
	tree.Argv = append(tree.Argv, "sum")
	marks := drivertest.Marks(t)
	defer drivertest.KeepsHome(t, tree)()

	benchmarks, err := cargo.Driver.Build(t.Context(), tree)
	require.NoError(t, err)
	require.Len(t, benchmarks, 4)
	each := drivertest.Each(t, tree, benchmarks)
	assert.NotContains(t, string(drivertest.Output(t, tree, benchmarks[1].Command(driver.Request{Time: time.Millisecond}))), "change:")
	whole, err := cargo.Driver.Whole(t.Context(), tree)
	require.NoError(t, err)
	assert.Equal(t, each, drivertest.Results(t, tree, "", whole))
	assert.Equal(t, []string{"tree"}, marks())

	tree.Argv[len(tree.Argv)-1] = "twice"
	benchmarks, err = cargo.Driver.Build(t.Context(), tree)
	assert.ErrorContains(t, err, `"twice" cannot be run alone`)
	assert.Empty(t, benchmarks)
}
