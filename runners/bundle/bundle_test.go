package bundle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
)

const (
	someSignature = "spec s 1 \"\" {\nkernel k<N: u8>(%a: tensor<N x u8>) -> %c: u8 }\n"
	someBundle    = "commands = { generate = 'g', oracle = 'o' }\nplan.points = [{ N = 1 }]\n"
	someSolution  = "kind = 'solution'\nspec = 's@1'\n"
)

// folder makes one from pairs of a name and a content.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(file[1]), 0o600))
	}
	return dir
}

func TestBundleErrors(t *testing.T) {
	const commands = "commands = { generate = 'g', oracle = 'o' }\n"
	for text, want := range map[string]string{
		someBundle + "[limits]\ntime = '1s'":               `bundle.toml:4: "limits.time" is not a setting`,
		someBundle + "accept.seeds = 'five'":               "bundle.toml:3: the value has the wrong type",
		someBundle + "accept = { seeds = 2, passed = 3 }":  "accept: asks for 3 passed of 2 seeds",
		someBundle + "limits.case = 10":                    `limits.case: "10" is not a time`,
		someBundle + "limits.case = '0s'":                  "limits.case: must be above zero",
		someBundle + "limits.memory = 512":                 `limits.memory: "512" is not a size`,
		someBundle + "plan.seeds = 5":                      `plan.seeds: 5 could be a seed or a count`,
		someBundle + "plan.seeds = []":                     `plan.seeds: "" is not a seed`,
		someBundle + "plan.seeds = [1, -2]":                `plan.seeds: "-2" is not a seed`,
		someBundle + "plan.seeds = '0-9999999999'":         "plan.seeds: there are more than 1000000 seeds",
		someBundle + "timing.data_count = [1, 2]":          "timing.data_count: gives 2 counts",
		someBundle + "spec = 't@1'":                        "but the signature declares s@1",
		someBundle + "signature = '../spec.fhk'":           "is outside the bundle",
		someBundle + "signature = 'bundle.toml'":           "bundle.toml: line 1, column 1: expected",
		commands:                                           "plan.points: needs a point",
		commands + "plan.points = [{ N = 256 }]":           "plan.points[0]: N = 256 does not fit its type, u8",
		commands + "plan.points = [{ N = 1 }, { N = 1 }]":  "plan.points[1]: lists N1 again",
		"plan.points = [{ N = 1 }]\ncommands.generate='g'": "commands: needs an oracle, a verify or both",
		strings.Repeat("#", 2<<20):                         "bundle.toml: is larger than 1 MiB",
	} {
		_, err := Open(folder(t, bundleName, text, "spec.fhk", someSignature))
		assert.ErrorContains(t, err, want)
	}
}

func TestSolutionErrors(t *testing.T) {
	b, err := Open(folder(t, bundleName, someBundle, "spec.fhk", someSignature))
	require.NoError(t, err)
	for text, want := range map[string]string{
		"spec = 's@1'":                                      `fherma.toml: kind: must be "solution"`,
		"kind = 'solution'\nspec = 'k/s@2'":                 `fherma.toml: spec: is "k/s@2", but the bundle judges s@1`,
		someSolution + "[timing]\nwarm = 1":                 `fherma.toml:4: "timing.warm" is not a setting`,
		someSolution + "coverage.N = 4":                     "coverage[0].N: must be a table",
		someSolution + "coverage.N.least = 4":               "coverage[0].N.least: is not a constraint",
		someSolution + "coverage.N.is = 'prime'":            "coverage[0].N.is",
		someSolution + "coverage.N = { min = 2, max = 1 }":  "coverage[0].N.min 2 is above max 1",
		someSolution + "coverage = [{}, { M.is = 'even' }]": `coverage[1]: "M" is not a free parameter`,
	} {
		s, err := OpenSolution(folder(t, solutionName, text))
		if err == nil {
			_, err = b.Plan(s, Selection{})
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestFilesFromWindowsReadAlike(t *testing.T) {
	windows := func(text string) string {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return wide
	}
	clean, err := Open(folder(t, bundleName, someBundle, "spec.fhk", someSignature))
	require.NoError(t, err)
	other, err := Open(folder(t, bundleName, windows(someBundle), "spec.fhk", windows(someSignature)))
	require.NoError(t, err)
	other.dir = clean.dir
	assert.Equal(t, clean, other)
}

func TestCommandsThatGoWithoutSaying(t *testing.T) {
	for _, c := range []struct{ file, settings, build, run string }{
		{"main.py", "", "", "python main.py"},
		{"Cargo.toml", "runtime.language = 'rust'", "cargo build --release", "./target/release/fherma-solution"},
		{"CMakeLists.txt", "build.command = 'make'", "make", "./build/solution"},
		{"CMakeLists.txt", "runtime.run = './own'", "", "./own"},
	} {
		s, err := OpenSolution(folder(t, solutionName, someSolution+c.settings, c.file, ""))
		require.NoError(t, err)
		assert.Equal(t, []string{c.build, c.run}, []string{s.build, s.run})
	}
}

func TestOnlyTheBundlesSeedsCanBeRanked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds := rapid.SliceOfNDistinct(rapid.Uint64Range(0, 6), 1, 6, rapid.ID)
		b := &Bundle{seeds: seeds.Draw(t, "bundle's")}
		if n := rapid.Uint64Range(0, 6).Draw(t, "minimal sample"); n > 0 {
			b.accept = &events.Bar{Seeds: n, Passed: 1}
		}
		assert.False(t, b.isReplay(rapid.Permutation(b.seeds).Draw(t, "reordered")))
		if chosen := seeds.Draw(t, "chosen"); !b.isReplay(chosen) && b.accept.Judge(len(chosen), len(chosen)) == events.Passed {
			assert.ElementsMatch(t, b.seeds, chosen)
		}
	})
}

func TestIDsFollowContent(t *testing.T) {
	id := func(files ...string) string {
		id, err := (&freezer{from: folder(t, files...), to: filepath.Join(t.TempDir(), "copy"), markers: buildMarkers, maxFiles: maxFrozenFiles, maxBytes: maxFrozenBytes}).freeze()
		require.NoError(t, err)
		return id
	}
	plain := id("a", "xy", "d/b", "z")
	assert.Equal(t, plain, id("d/b", "z", "a", "xy", "d/__pycache__/b.pyc", "", "target/CACHEDIR.TAG", "", "target/out", "1"))
	for _, other := range [][]string{{"a", "x", "d/b", "yz"}, {"a", "xy", "b", "z"}, {"a", "xy", "d/b", "z", "e", ""}} {
		assert.NotEqual(t, plain, id(other...), other)
	}
}

func TestEnvironment(t *testing.T) {
	var warnings []string
	e, err := newEnvironment([]string{
		"PATH=/bin", "CUDA_HOME=/opt/cuda", "GOPROXY=https://a.example,direct", "LICENSE=open sesame", "https_proxy=me:p/w@proxy:3128",
		"PIP_INDEX_URL=https://me:p w@index.example/simple", "GOFLAGS=-ldflags=-X=db=postgres://me:pw@db",
		"PGPASSWORD=p", "CARGO_REGISTRY_TOKEN=t", "OLDPWD=/bundle", "BENCHLEDGER_TOKEN=0123456789", "HEADER=Bearer 0123456789",
	}, []string{"LICENSE", "HEADER"}, func(warning string) { warnings = append(warnings, warning) })
	require.NoError(t, err)
	assert.Equal(t, []string{
		"PATH=/bin", "CUDA_HOME=/opt/cuda", "GOPROXY=https://a.example,direct", "LICENSE=open sesame", "https_proxy=proxy:3128",
		"PIP_INDEX_URL=https://index.example/simple", "GOFLAGS=-ldflags=-X=db=postgres://db",
	}, e.pairs)
	assert.Len(t, warnings, 3)
	assert.Equal(t, "https://example.org refused $LICENSE", e.note("https://me:pw@example.org\nrefused open sesame"))
}
