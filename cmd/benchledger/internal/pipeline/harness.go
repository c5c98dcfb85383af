package pipeline

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
)

// Harness is how a job gets ready to run some benchmarks, and runs them.
type Harness struct {
	Name, Command string
	// Action is a step of GitHub's, and Image the container of GitLab's, that has the language. Install is a line of shell.
	Action, Image, Install string
}

// Grep returns the tracked files below the current folder that match a glob and have a line that matches an extended regular expression.
type Grep func(ctx context.Context, expression string, globs ...string) ([]string, error)

// Find returns the harnesses that a folder's files use.
func Find(ctx context.Context, dir string, grep Grep) (found []Harness, err error) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	python := "pip install . pytest-benchmark"
	if !has("pyproject.toml") && !has("setup.py") {
		python = "pip install pytest-benchmark"
	}
	if has("requirements.txt") {
		python += " -r requirements.txt"
	}
	node := "npm install"
	if has("package-lock.json") {
		node = "npm ci"
	}
	for _, h := range []struct {
		Harness
		needs, expression string
		globs             []string
	}{
		{Harness{
			Name: "Go", Command: "go test -run '^$' -bench . -benchmem -benchtime 200ms -count 5 ./...",
			Action: "{uses: actions/setup-go@v5, with: {go-version: stable}}", Image: "golang:latest",
		}, "go.mod", `^func Benchmark.*testing\.B`, []string{"*_test.go"}},
		{Harness{Name: "cargo", Command: "cargo bench", Image: "rust:latest"}, "Cargo.toml", `criterion_(main|group)!|#\[bench\]|divan::`, []string{"*.rs"}},
		{Harness{
			Name: "pytest-benchmark", Command: "python -m pytest --benchmark-only --benchmark-json=/dev/stdout",
			Action: `{uses: actions/setup-python@v5, with: {python-version: "3.x"}}`, Image: "python:3", Install: python,
		}, ".", `def test.*[(, ]benchmark[,):]`, []string{"*.py"}},
		{Harness{
			Name: "Vitest", Command: "npx vitest bench --run --outputJson /dev/stdout",
			Action: "{uses: actions/setup-node@v4, with: {node-version: lts/*}}", Image: "node:lts", Install: node,
		}, "package.json", `bench\(`, []string{"*.bench.*", "*.benchmark.*"}},
	} {
		files, err := grep(ctx, h.expression, h.globs...)
		if err != nil {
			return nil, err
		}
		if files != nil && has(h.needs) {
			found = append(found, h.Harness)
		}
	}
	return withGoogleBenchmark(ctx, dir, grep, found)
}

var linksBenchmark = regexp.MustCompile(`(?is)target_link_libraries\s*\(\s*([\w.-]+)\s[^)]*\bbenchmark(::benchmark)?(_main)?\b`)

// withGoogleBenchmark adds the first CMake target that links it.
func withGoogleBenchmark(ctx context.Context, dir string, grep Grep, found []Harness) ([]Harness, error) {
	files, err := grep(ctx, "benchmark", "CMakeLists.txt", "*/CMakeLists.txt")
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(dir, file)) // one that is gone has no target
		if m := linksBenchmark.FindSubmatch(text); m != nil {
			target := string(m[1])
			return append(found, Harness{
				Name: "Google Benchmark", Command: "build/bin/" + target + " --benchmark_repetitions=5", Image: "gcc:latest",
				Install: `$(command -v sudo) sh -c 'apt-get update && apt-get install -y cmake libbenchmark-dev' && ` +
					`cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD/build/bin" && cmake --build build --target ` + target,
			}), nil
		}
	}
	return found, err
}
