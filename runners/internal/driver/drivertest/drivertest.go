// Package drivertest runs drivers in tests, on a checkout and a tree in temporary folders.
package drivertest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// Need skips a test unless a command succeeds.
func Need(t *testing.T, what string, argv ...string) {
	t.Helper()
	if err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).Run(); err != nil {
		t.Skipf("%s is not installed: %s: %v", what, strings.Join(argv, " "), err)
	}
}

// New copies a sample project twice: as the user's checkout, and as the tree in which argv is to measure.
// Its files say WHERE, which becomes "home" in the one and "tree" in the other.
func New(t *testing.T, sample string, argv ...string) *driver.Tree {
	t.Helper()
	base := t.TempDir()
	tree := &driver.Tree{Argv: argv, Top: filepath.Join(base, "tree"), HomeTop: filepath.Join(base, "home"), Out: filepath.Join(base, "out"), Workloads: Workloads}
	tree.Dir, tree.HomeDir = tree.Top, tree.HomeTop
	require.NoError(t, os.Mkdir(tree.Out, 0o700))
	for name, text := range Files(t, sample) {
		for _, top := range []string{tree.Top, tree.HomeTop} {
			Write(t, filepath.Join(top, name), strings.ReplaceAll(text, "WHERE", filepath.Base(top)))
		}
	}
	tree.Run = func(ctx context.Context, c driver.Command) ([]byte, error) { return run(ctx, tree.Dir, c) }
	return tree
}

// Home returns the tree that is the user's checkout itself.
func Home(t *testing.T, tree *driver.Tree) *driver.Tree {
	home := *tree
	home.Top, home.Dir, home.Out = tree.HomeTop, tree.HomeDir, t.TempDir()
	home.Run = func(ctx context.Context, c driver.Command) ([]byte, error) { return run(ctx, home.Dir, c) }
	return &home
}

// Write writes a file, and makes its folder.
func Write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// Files returns the text of each file below dir. It follows no link.
func Files(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	}))
	return files
}

// KeepsHome fails the test if anything in the user's checkout is written before the function that it returns is called.
func KeepsHome(t *testing.T, tree *driver.Tree) func() {
	state := func() (files []string) {
		require.NoError(t, filepath.Walk(tree.HomeTop, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				files = append(files, path+" "+info.ModTime().String())
			}
			return err
		}))
		return files
	}
	before := state()
	return func() {
		t.Helper()
		assert.Equal(t, before, state(), "the user's checkout")
	}
}

func run(ctx context.Context, dir string, c driver.Command) ([]byte, error) {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir = cmp.Or(c.Dir, dir)
	cmd.Env = append(cmd.Environ(), c.Env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", c.Argv[0], err, out, stderr.Bytes())
	}
	return out, nil
}

// Output runs a command in a tree, and returns its results.
func Output(t *testing.T, tree *driver.Tree, c driver.Command) []byte {
	t.Helper()
	out, err := tree.Run(t.Context(), c)
	require.NoError(t, err)
	if c.Output != "" {
		out, err = os.ReadFile(c.Output)
		require.NoError(t, err)
	}
	return out
}

// Workloads reads output with the real readers. The format may be empty.
func Workloads(ctx context.Context, format string, output []byte) (list []events.Workload, err error) {
	in := runners.Input{Name: "output", Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(output)), nil }}
	recording, err := runners.Read(ctx, []runners.Input{in}, runners.Options{Format: format, Foreign: true, Unplaced: true, Revision: "any"})
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	err = recording.Emit(&events.Joiner{Emit: func(d *events.Document) error {
		if w := d.Coordinates.Workload; !slices.Contains(list, w) {
			list = append(list, w)
		}
		return nil
	}})
	return list, err
}

// Results runs a command in a tree, and returns the benchmarks of its results.
func Results(t *testing.T, tree *driver.Tree, format string, c driver.Command) []events.Workload {
	t.Helper()
	list, err := Workloads(t.Context(), format, Output(t, tree, c))
	require.NoError(t, err)
	return list
}

// Each runs each benchmark, checks that it gives one result of its own name, and returns those as history has them.
func Each(t *testing.T, tree *driver.Tree, benchmarks []driver.Benchmark) (all []events.Workload) {
	t.Helper()
	for _, b := range benchmarks {
		start := time.Now()
		list := Results(t, tree, b.Format, b.Command(driver.Request{Time: 50 * time.Millisecond}))
		t.Logf("%.60s took %v", b.Name, time.Since(start).Round(time.Millisecond))
		require.Len(t, list, 1, b.Name)
		assert.Equal(t, b.Name, list[0].Name)
		list[0].Parameters = cmp.Or(b.Parameters, list[0].Parameters)
		all = append(all, list[0])
	}
	return all
}

// Marks has the samples' code note where it is each time that it is loaded or run.
// The function returns the places since it was last called.
func Marks(t *testing.T) func() []string {
	file := filepath.Join(t.TempDir(), "marks")
	t.Setenv("SAMPLE_MARKS", file)
	return func() []string {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.Remove(file))
		return slices.Compact(slices.Sorted(strings.FieldsSeq(string(text))))
	}
}

// Drives checks which commands, with spaces between their words, a driver takes in dir.
func Drives(t *testing.T, d driver.Driver, dir string, want map[string]bool) {
	t.Helper()
	for line, drives := range want {
		assert.Equal(t, drives, d.Drives(strings.Fields(line), dir), line)
	}
}
