//go:build unix

package count

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/child"
)

const loop = `i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done`

func needValgrind(t *testing.T) *Counter {
	t.Helper()
	counter, err := Valgrind()
	if err != nil {
		t.Skip(err)
	}
	return counter
}

func total(t *testing.T, counter *Counter, script string) float64 {
	t.Helper()
	counts, outcome, err := counter.Count(t.Context(), child.Shell(script))
	require.NoError(t, err)
	require.True(t, outcome.State.Success())
	return counts.Total
}

func TestValgrindCountsEachProcessOnce(t *testing.T) {
	counter := needValgrind(t)
	once := total(t, counter, loop)
	for script, loops := range map[string]float64{
		loop + "; (:); (:); :":                 1, // forks that inherit the loop's count
		"(" + loop + "); (" + loop + "); :":    2, // forks that run it themselves
		loop + "; sh -c '" + loop + "'; :":     2,
		loop + "; (:); (:); (:); exec /bin/sh": 1,
	} {
		assert.InEpsilon(t, loops*once, total(t, counter, script), 0.15, script)
	}
}

func TestValgrindKeepsTheCommandsSurroundings(t *testing.T) {
	counter, dir, temp := needValgrind(t), t.TempDir(), filepath.Join(t.TempDir(), "100%p")
	require.NoError(t, os.Mkdir(temp, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "script"), []byte("#!/bin/sh\necho $WORD \"$1\"; echo oh >&2; exit 3\n"), 0o700))
	t.Setenv("TMPDIR", temp)
	var stdout, stderr strings.Builder
	cmd := exec.Command("./script", "two\nlines")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{"WORD=hello", "VALGRIND_OPTS=--branch-sim=yes"}, &stdout, &stderr
	counts, outcome, err := counter.Count(t.Context(), cmd)
	require.NoError(t, err)
	assert.Equal(t, 3, outcome.State.ExitCode())
	assert.Equal(t, "hello two\nlines\n", stdout.String())
	assert.Equal(t, "oh\n", stderr.String())
	byFunction := 0.0
	for _, n := range counts.Functions {
		byFunction += n
	}
	assert.InDelta(t, counts.Total, byFunction, 0)
	for folder, files := range map[string]int{temp: 0, dir: 1} {
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, left, files)
	}
}

func TestValgrindNamesFunctionsAsTheSourceDoes(t *testing.T) {
	counter, program := needValgrind(t), filepath.Join(t.TempDir(), "program")
	build := exec.Command("c++", "-x", "c++", "-o", program, "-")
	if build.Err != nil {
		t.Skip(build.Err)
	}
	build.Stdin = strings.NewReader("namespace a { void spin(int n) { while (n--) {} } } int main() { a::spin(100000); }")
	require.NoError(t, build.Run())
	counts, _, err := counter.Count(t.Context(), exec.Command(program))
	require.NoError(t, err)
	assert.Greater(t, counts.Functions["a::spin(int)"], 100000.0)
}

func TestNoCountIsAnError(t *testing.T) {
	counter := needValgrind(t)
	_, _, err := counter.Count(t.Context(), child.Shell(`sh -c "kill -9 $$"; :`))
	require.ErrorContains(t, err, "valgrind wrote no counts for `/bin/sh -c")
	_, _, err = counter.Count(t.Context(), exec.Command("./missing"))
	require.ErrorContains(t, err, "valgrind could not start ./missing")
	_, _, err = counter.Count(t.Context(), exec.Command("missing-from-the-path"))
	require.ErrorIs(t, err, exec.ErrNotFound)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = counter.Count(ctx, child.Shell("while :; do :; done"))
	require.ErrorIs(t, err, context.Canceled)
}

func TestCutOutputIsAnError(t *testing.T) {
	const whole = "cmd: a\nevents: Ir\nfl=a.c\nfn=f@@V1\n1 20\n2 10\nfn=g(int, int)\n1 5\nsummary: 35\n"
	lines, err := parseCachegrind(whole)
	require.NoError(t, err)
	assert.Equal(t, Counts{35, map[string]float64{"f": 30, "g(int, int)": 5}}, sum([]process{{lines: lines}}))
	for end := range len(whole) {
		_, err := parseCachegrind(whole[:end])
		require.Error(t, err, whole[:end])
	}
	_, err = parseCachegrind(strings.Replace(whole, "2 10\n", "", 1))
	require.EqualError(t, err, "the lines add up to 25, and the summary says 35")
}

func TestWithoutAnyCounterTheErrorSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	counter, err := Find()
	if err == nil {
		assert.Equal(t, "processor", counter.Name())
		_, err = Valgrind()
	}
	require.ErrorContains(t, err, "apt-get install valgrind")
}
