package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
)

const solutionName = "fherma.toml"

// Solution is a folder with an implementation of a spec, described by its fherma.toml.
type Solution struct {
	dir, path string

	spec     string
	coverage *events.Coverage
	// run speaks the point-directory protocol, and serve the line protocol.
	build, run, serve string
	language          string
	// harness is the bundle's folder that is laid over this one, if any.
	harness string
	// timing has only the counts that it fixes.
	timing   Timing
	warnings []string
}

type solutionFile struct {
	Kind    string `toml:"kind"`
	Spec    string `toml:"spec"`
	Runtime struct {
		Language string `toml:"language"`
		Run      string `toml:"run"`
	} `toml:"runtime"`
	Build struct {
		Command string `toml:"command"`
	} `toml:"build"`
	Harness struct {
		Lang     string `toml:"lang"`
		Build    string `toml:"build"`
		Run      string `toml:"run"`
		Pinned   any    `toml:"pinned"`
		Authored any    `toml:"authored"`
	} `toml:"harness"`
	// These are for FHERMA's own tools.
	Fingerprint any `toml:"fingerprint"`
	Entry       any `toml:"entry"`
	FHE         any `toml:"fhe"`
	// These are ours.
	Coverage any `toml:"coverage"`
	Timing   struct {
		Run       string `toml:"run"`
		DataCount []int  `toml:"data_count"`
		// These are the operator's to set.
		MinTestTime any `toml:"min_test_time"`
		Warmup      any `toml:"warmup"`
	} `toml:"timing"`
}

// OpenSolution reads and checks the solution in a folder. It runs nothing.
func OpenSolution(dir string) (*Solution, error) {
	var file solutionFile
	path := filepath.Join(dir, solutionName)
	unknown, err := readTOML(path, "solution", &file)
	if err != nil {
		return nil, err
	}
	sol := &Solution{
		dir: dir, path: path, spec: file.Spec, serve: file.Timing.Run, language: cmp.Or(file.Runtime.Language, file.Harness.Lang),
		build: cmp.Or(file.Build.Command, file.Harness.Build), run: cmp.Or(file.Runtime.Run, file.Harness.Run),
	}
	for _, key := range unknown {
		if key.table == "timing" {
			return nil, key
		}
		sol.warnings = append(sol.warnings, key.Error()+" that benchledger knows, and is ignored") // the format is FHERMA's, and may grow
	}
	var s settings
	if file.Kind != "solution" {
		s.failf("kind", `must be "solution"`)
	}
	if file.Spec == "" {
		s.failf("spec", "is required")
	}
	if file.Timing.MinTestTime != nil || file.Timing.Warmup != nil {
		sol.warnings = append(sol.warnings, path+": timing.min_test_time and timing.warmup are the operator's to set, and are ignored")
	}
	checkCommand(&s, "build.command", sol.build)
	checkCommand(&s, "runtime.run", sol.run)
	checkCommand(&s, "timing.run", sol.serve)
	sol.coverage, sol.timing = readCoverage(&s, file.Coverage), Timing{DataCount: file.Timing.DataCount}
	if s.err != nil {
		return nil, fmt.Errorf("%s: %w", path, s.err)
	}
	sol.followConvention()
	return sol, nil
}

// checkCommand refuses a line that the system would, which would look like a fault of the machine.
func checkCommand(s *settings, key, line string) {
	const longest = 16 << 10
	if len(line) > longest || strings.ContainsRune(line, 0) {
		s.failf(key, "is longer than %d KiB, or holds a NUL character", longest>>10)
	}
}

// conventions are the commands of FHERMA's generated harnesses, which a file may leave unsaid.
var conventions = []struct{ language, marker, build, run string }{
	{"python", "main.py", "", "python main.py"},
	{"cpp", "CMakeLists.txt", "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build", "./build/solution"},
	{"rust", "Cargo.toml", "cargo build --release", "./target/release/fherma-solution"},
}

func (s *Solution) followConvention() {
	for _, c := range conventions {
		_, err := os.Stat(filepath.Join(s.dir, c.marker))
		if err == nil && s.serve == "" && cmp.Or(s.language, c.language) == c.language && cmp.Or(s.run, c.run) == c.run {
			s.build, s.run = cmp.Or(s.build, c.build), c.run
			return
		}
	}
}

// readCoverage takes [[coverage]] blocks, or [coverage] as the only one.
func readCoverage(s *settings, value any) *events.Coverage {
	if value == nil {
		return nil
	}
	blocks, isList := value.([]any)
	if !isList {
		blocks = []any{value}
	}
	coverage := events.Coverage{}
	for i, given := range blocks {
		key, block := fmt.Sprintf("coverage[%d]", i), events.Block{}
		constraints, isTable := given.(map[string]any)
		if !isTable {
			s.failf(key, "must be a table of parameters")
		}
		for _, name := range slices.Sorted(maps.Keys(constraints)) {
			block[name] = readRange(s, key+"."+name, constraints[name])
		}
		coverage = append(coverage, block)
	}
	if err := validate(&events.ImplementationDeclared{Spec: "any", Implementation: "any", Coverage: &coverage}); s.err == nil {
		s.err = err
	}
	return &coverage
}

func readRange(s *settings, key string, value any) (r events.Range) {
	table, isTable := value.(map[string]any)
	if !isTable {
		s.failf(key, "must be a table, such as { min = 2, max = 64 }")
	}
	numbers := map[string]*events.Number{"min": &r.Min, "max": &r.Max, "divisible_by": &r.DivisibleBy}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		switch list, isList := table[name].([]any); {
		case numbers[name] != nil:
			*numbers[name] = s.number(key+"."+name, table[name])
		case name == "is":
			r.Is = events.Predicate(fmt.Sprint(table[name]))
		case name == "in" && isList:
			r.In = &events.Set{}
			for _, item := range list {
				*r.In = append(*r.In, s.number(key+".in", item))
			}
		default:
			s.failf(key+"."+name, "is not a constraint; there are min, max, in (a list), is and divisible_by")
		}
	}
	return r
}

// fit checks a solution against a bundle. FHERMA cites a spec as kernel/name@version, by
// either of two names for the kernel, so another name there only earns a warning.
func (s *Solution) fit(b *Bundle) (warnings []string, _ error) {
	split := func(id string) (kernel, name string) {
		i := strings.LastIndexByte(id, '/')
		return id[:max(i, 0)], id[i+1:]
	}
	kernel, name := split(s.spec)
	ourKernel, ourName := split(b.spec.Spec)
	var problems settings
	if name != ourName {
		problems.failf("spec", "is %.200q, but the bundle judges %s", s.spec, b.spec.Spec)
	} else if kernel != "" && kernel != ourKernel && kernel != b.signature.Kernel {
		warnings = []string{fmt.Sprintf("%s: %.200q is taken to mean %s, whose kernel is %s", s.path, s.spec, b.spec.Spec, b.signature.Kernel)}
	}
	problems.check("timing.data_count", b.checkCounts(s.timing.DataCount))
	if err := cmp.Or(problems.err, b.signature.CheckCoverage(s.coverage)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return slices.Concat(s.warnings, warnings), nil
}

// CheckSpec says whether the solution is one for a spec.
func (s *Solution) CheckSpec(id string) error {
	if path.Base(s.spec) != path.Base(id) {
		return fmt.Errorf("%s: spec: is %.200q, but the contest is of %s", s.path, s.spec, id)
	}
	return nil
}
