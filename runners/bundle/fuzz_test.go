package bundle

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/timing"
)

// FuzzFolder takes text for each file of a bundle and a solution, and for both ends of the line protocol. It runs no command.
func FuzzFolder(f *testing.F) {
	for _, seed := range []string{
		"spec = 'a@1.0.0'\naccept = { seeds = 2, passed = 1 }\n[plan]\npoints = [{ N = 4 }]\nseeds = '1-3,9'\n" +
			"[limits]\ncase = '2s'\nmemory = '1GiB'\n[commands]\ngenerate = 'g'\noracle = 'o'\n[timing]\nmin_test_time = '1s'\ndata_count = [2]\n",
		"kind = 'solution'\nspec = 'a@1.0.0'\nother = 1\n[runtime]\nrun = 'r'\n[[coverage]]\nN = { min = 2, in = [2, 4] }\n",
		`{"init_s":1,"cases":[{"i":1,"seconds":0.5,"status":"ok","peak":3},{"i":0,"note":"n"}]}`,
		`{"point":{"N":4},"counts":[1],"arguments":[{"name":"a"}]}`,
		"1-5,9", "ok\n", "error no\n", "load 1\noperate 1 2\nstore 2\ndestroy 2\ndestroy 1\n",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	require.NoError(f, makeFolders(dir, "out", "served"))
	require.NoError(f, os.WriteFile(filepath.Join(dir, "spec.fhk"), []byte(someSignature), 0o600))
	require.NoError(f, os.WriteFile(filepath.Join(dir, "served", "manifest.json"), []byte("{}"), 0o600))
	root, err := os.OpenRoot(dir)
	require.NoError(f, err)
	requests, err := root.Create("requests")
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, errors.Join(requests.Close(), root.Close())) })
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{bundleName, solutionName, resultsName, "manifest.json"} {
			require.NoError(t, root.WriteFile(name, []byte(text), 0o600))
		}
		fuzzSettings(t, dir)
		if seeds, err := ParseSeeds(text); err == nil {
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(seeds))), len(seeds))
		}
		rows, err := readRows(root, 2)
		for i, r := range rows {
			require.True(t, r == nil || (err == nil && *r.Index == i))
		}
		if (&remote{requests: requests, replies: bufio.NewReader(strings.NewReader(text))}).exchange() == nil {
			first, _, _ := strings.Cut(text, "\n")
			require.True(t, strings.HasPrefix(strings.TrimSpace(first), "ok"))
		}
		fuzzServe(t, filepath.Join(dir, "served"), text)
		fuzzServe(t, dir, "load 1\ndestroy 1\n")
	})
}

func fuzzSettings(t *testing.T, dir string) {
	if b, err := Open(dir); err != nil {
		require.ErrorContains(t, err, dir)
	} else {
		require.NoError(t, validate(&b.spec))
		require.Positive(t, min(len(b.points), len(b.seeds)))
		require.Greater(t, min(b.limits.perCase, b.limits.setup, b.limits.build, b.limits.judge), time.Duration(0))
	}
	if s, err := OpenSolution(dir); err != nil {
		require.ErrorContains(t, err, solutionName)
	} else {
		require.NotEmpty(t, s.spec)
	}
}

// fuzzServe checks that each request has one line of reply, or the two ends would lose step.
func fuzzServe(t *testing.T, dir, requests string) {
	var replies strings.Builder
	if timing.Serve(idleBackend{}, dir, strings.NewReader(requests), &replies) != nil {
		return
	}
	lines := slices.Collect(strings.Lines(replies.String()))
	require.Len(t, lines, len(slices.Collect(strings.Lines(requests))))
	for _, line := range lines {
		require.True(t, line == "ok\n" || strings.HasPrefix(line, "error "), line)
	}
}

// idleBackend has no results, so that no file is written.
type idleBackend struct{}

func (idleBackend) Load(*timing.Dataset) (timing.Handle, error)  { return 0, nil }
func (idleBackend) Operate(timing.Handle) (timing.Handle, error) { return 0, nil }
func (idleBackend) Store(timing.Handle) ([][]byte, error)        { return nil, nil }
func (idleBackend) Destroy(timing.Handle) error                  { return nil }
