// Package gotest drives go test. It builds each package's test binary, and runs that.
package gotest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/support"
	"github.com/benchledger/benchledger/runners/internal/goname"
)

// Driver drives go test -bench.
var Driver = driver.Driver{
	Name: "go",
	Drives: func(argv []string, _ string) bool {
		_, ok := parse(argv)
		return ok
	},
	Build: func(ctx context.Context, t *driver.Tree) ([]driver.Benchmark, error) { return newSuite(t).build(ctx) },
	Whole: func(ctx context.Context, t *driver.Tree) (driver.Command, error) {
		_, err := newSuite(t).testedPackages(ctx)
		return driver.Command{Argv: t.Argv}, err
	},
}

const format = "go"

type suite struct {
	*driver.Tree
	invocation
}

func newSuite(t *driver.Tree) *suite {
	in, _ := parse(t.Argv) // Drives has said that it can be
	return &suite{t, in}
}

func (s *suite) goTool(ctx context.Context, arguments ...[]string) ([]byte, error) {
	return s.Run(ctx, driver.Command{Argv: append([]string{s.tool}, slices.Concat(arguments...)...)})
}

// binary is a package's tests, built.
type binary struct{ path, dir, importPath string }

func (s *suite) build(ctx context.Context) (all []driver.Benchmark, err error) {
	packages, err := s.testedPackages(ctx)
	if err != nil {
		return nil, err
	}
	var failures []error
	for i, b := range packages {
		pattern := s.pattern(b.importPath)
		if pattern == "" {
			continue
		}
		b.path = filepath.Join(s.Out, fmt.Sprint(i, ".test.exe"))
		if _, err := s.goTool(ctx, []string{"test", "-c", "-vet=off", "-o", b.path}, s.invocation.build, []string{b.importPath}); err != nil {
			failures = append(failures, err)
			continue
		}
		found, err := s.list(ctx, b, pattern)
		all, failures = append(all, found...), append(failures, err)
	}
	return all, errors.Join(failures...)
}

// testedPackages also makes sure that no code comes from the user's checkout, as it may by a workspace or a replace.
func (s *suite) testedPackages(ctx context.Context) (tested []binary, err error) {
	if err := s.copyWorkspace(); err != nil {
		return nil, err
	}
	const row = "{{.Dir}}\t{{if and (not .DepOnly) (not .ForTest) (or .TestGoFiles .XTestGoFiles)}}{{.ImportPath}}{{end}}"
	out, err := s.goTool(ctx, []string{"list", "-e", "-deps", "-test", "-f", row}, s.invocation.build, s.packages)
	if err != nil {
		return nil, err
	}
	cache, err := s.goTool(ctx, []string{"env", "GOROOT", "GOMODCACHE"}) // CI jobs often keep these in the checkout
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		dir, importPath, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		holds := func(top string) bool { return support.Within(strings.TrimSpace(top), dir) }
		if holds(s.HomeTop) && !holds(s.Top) && !slices.ContainsFunc(slices.Collect(strings.Lines(string(cache))), holds) {
			return nil, fmt.Errorf("it would be built with %s of your checkout; use relative paths in the command, go.mod and GOWORK", dir)
		}
		if importPath != "" {
			tested = append(tested, binary{dir: dir, importPath: importPath})
		}
	}
	return tested, nil
}

// copyWorkspace brings along a go.work that git ignores. Without it, the other modules would be their published versions.
func (s *suite) copyWorkspace() error {
	for home, dir := s.HomeDir, s.Dir; support.Within(s.Top, dir) && !support.IsHome(s.Tree); home, dir = filepath.Dir(home), filepath.Dir(dir) {
		for _, name := range []string{"go.work", "go.work.sum"} {
			content, err := os.ReadFile(filepath.Join(home, name))
			if _, lacking := os.Lstat(filepath.Join(dir, name)); err != nil || lacking == nil {
				continue
			}
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// pattern picks the wanted benchmarks of a package. It is empty if there are none.
func (s *suite) pattern(importPath string) string {
	var wanted []string
	for _, w := range s.Wanted {
		if p := parametersOf(w); p.Package == "" || p.Package == importPath {
			wanted = append(wanted, exactly(w.Name))
		}
	}
	const longestArgument = 30_000 // on Windows
	if pattern := strings.Join(wanted, "|"); s.Wanted != nil && len(pattern) < longestArgument {
		return pattern
	}
	return s.values["bench"]
}

// exactly is the pattern for one benchmark. Go matches each level of a name alone.
func exactly(token string) string {
	levels := strings.Split(events.Untoken(token), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

func parametersOf(w events.Workload) (p goname.Parameters) {
	_ = json.Unmarshal([]byte(w.Parameters.String()), &p) // none, or another harness's, are unknown
	return p
}

func (s *suite) command(b binary, pattern, benchtime, cpu string, more ...string) driver.Command {
	argv := []string{b.path, "-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime}
	if cpu != "" {
		argv = append(argv, "-test.cpu="+cpu)
	}
	return driver.Command{Argv: slices.Concat(argv, more, s.kept), Dir: b.dir}
}

// list runs each benchmark once, since only that shows those below it.
func (s *suite) list(ctx context.Context, b binary, pattern string) (all []driver.Benchmark, err error) {
	out, failure := s.Run(ctx, s.command(b, pattern, "1x", s.values["cpu"]))
	if !bytes.Contains(out, []byte("Benchmark")) {
		return nil, failure
	}
	workloads, err := s.Workloads(ctx, format, out)
	if err != nil {
		return nil, failure // otherwise they were all skipped
	}
	for _, w := range workloads {
		if s.Wants(w.Name) {
			all = append(all, s.benchmark(b, w))
		}
	}
	return all, failure
}

func (s *suite) benchmark(b binary, w events.Workload) driver.Benchmark {
	command := func(r driver.Request) driver.Command {
		benchtime, cpu := r.Time.String(), max(1, parametersOf(w).Procs)
		if fixed := s.iterations(); fixed > 0 && r.Purpose != driver.Count && r.Profile == "" { // the work may depend on it
			r.Iterations = fixed
		}
		if r.Iterations > 0 {
			benchtime = strconv.Itoa(r.Iterations) + "x"
		}
		var more, env []string
		if r.Profile != "" {
			more = []string{"-test.cpuprofile=" + r.Profile}
		}
		switch r.Purpose {
		case driver.Probe: // the collector would look like work in parallel
			env = []string{"GOGC=off", "GOMEMLIMIT=1GiB"}
		case driver.Shared:
			cpu = 1
		case driver.Count: // when the collector and preemption strike depends on the clock
			cpu, env = 1, []string{"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1", "GOGC=off", "GOMEMLIMIT=2GiB"}
		}
		c := s.command(b, exactly(w.Name), benchtime, strconv.Itoa(cpu), more...)
		c.Env = env
		return c
	}
	return driver.Benchmark{
		Name: w.Name, Variant: w.Parameters.String(), Parameters: w.Parameters, Format: format, Command: command, Exact: true, Profiles: true,
	}
}
