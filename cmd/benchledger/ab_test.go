//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// abRepository is a repository with two commits, and a temporary folder of its own.
type abRepository struct {
	workspace
	temp string
}

func newABRepository(t *testing.T, file string, versions [2]string) abRepository {
	r := abRepository{newWorkspace(t), t.TempDir()}
	r.git("init", "--quiet")
	r.write("go.mod", "module example.org/codec\ngo 1.24\n")
	for _, text := range versions {
		r.write(file, text)
		r.git("add", ".")
		r.git("commit", "--quiet", "--message", "Change")
	}
	return r
}

func (r abRepository) git(args ...string) string {
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir, cmd.Env = r.dir, hermetic(r.dir)
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return string(out)
}

func (r abRepository) ab(args ...string) *exec.Cmd {
	cmd := r.command(append([]string{"ab", "-o", "json", "--revisions", "HEAD~", "HEAD"}, args...)...)
	cmd.Env, cmd.Stdout = append(cmd.Env, "TMPDIR="+r.temp), new(bytes.Buffer)
	return cmd
}

func (r abRepository) wait(cmd *exec.Cmd, status int) answer {
	r.t.Helper()
	_ = cmd.Wait() // the status is checked
	require.Equal(r.t, status, cmd.ProcessState.ExitCode(), "%s%s", cmd.Stdout, cmd.Stderr)
	require.NoError(r.t, validateLines(fmt.Sprint(cmd.Stdout)))
	return answer{r.t, fmt.Sprint(cmd.Stdout)}
}

func (r abRepository) assertWorktrees(n int) {
	r.t.Helper()
	assert.Equal(r.t, 1+n, strings.Count(r.git("worktree", "list"), "\n"))
	left, err := os.ReadDir(r.temp)
	require.NoError(r.t, err)
	assert.Len(r.t, left, n/2)
}

func TestABFindsASlowerCommitOfAGoModule(t *testing.T) {
	const source = `package codec
import "testing"
func BenchmarkDecode(b *testing.B) { b.ReportMetric(%d, "ns/op") }`
	r := newABRepository(t, "codec_test.go", [2]string{fmt.Sprintf(source, 100), fmt.Sprintf(source, 120)})
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	cmd := r.ab("--rounds", "3", "--build", "go test -c -o bench", "--", "./bench", "-test.bench", ".", "-test.benchtime", "1x")
	cmd.Env = append(cmd.Env, "CGO_ENABLED=0", "HOME="+t.TempDir(), "GOCACHE="+strings.TrimSpace(string(cache)))
	require.NoError(t, cmd.Start())
	document := r.wait(cmd, 1)
	assert.Equal(t, "regressed", document.at("units.*.verdict"))
	assert.Equal(t, "false", document.at("local_only"))
	assert.Equal(t, strings.TrimSpace(r.git("rev-parse", "HEAD~^{tree}")), document.at("baseline"))
	r.assertWorktrees(0)
}

// hangingSide makes side B hang in its second round, with a background process
// that ignores signals. The pipe gives a line when it hangs, and ends only when
// all of its processes have.
func hangingSide(t *testing.T, flags ...string) (abRepository, *exec.Cmd, io.Reader) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	const result = "echo BenchmarkScan-4 1 100 ns/op\n"
	r := newABRepository(t, "bench.sh", [2]string{result, `if [ -e ran ]; then
		exec 3>"$1"; (trap '' TERM INT HUP; echo >&3; sleep 600) & sleep 600
	fi; touch ran; ` + result})
	cmd := r.ab(append(flags, "--", "sh", "bench.sh", fifo)...)
	require.NoError(t, cmd.Start())
	file, err := os.Open(fifo)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	pipe := bufio.NewReader(file)
	_, err = pipe.ReadString('\n')
	require.NoError(t, err)
	return r, cmd, pipe
}

func TestABCutShortLeavesATruthfulRunAndNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		signal os.Signal
		flags  []string
		reason string
	}{
		"Ctrl-C":   {signal: os.Interrupt, reason: "interrupted"},
		"SIGTERM":  {signal: syscall.SIGTERM, reason: "interrupted"},
		"time-out": {flags: []string{"--timeout", "3s"}, reason: "timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, cmd, pipe := hangingSide(t, c.flags...)
			if c.signal != nil {
				require.NoError(t, cmd.Process.Signal(c.signal))
			}
			assert.Equal(t, "1", r.wait(cmd, 3).at("units.0.rounds"))
			_, err := io.ReadAll(pipe)
			require.NoError(t, err)
			r.assertWorktrees(0)

			results := r.ask("results", "last")
			assert.Equal(t, "success,success,success,error", results.at("lines.*.measurement.status"))
			assert.Equal(t, c.reason, results.at("lines.3.measurement.reason"))
			assert.Equal(t, "BenchmarkScan", results.at("lines.3.coordinates.workload.name"))
			assert.Equal(t, "true", r.ask("log").at("lines.0.partial"))
		})
	}
}

func TestABPrunesAfterAKillButNotBeforeIt(t *testing.T) {
	r, hanging, pipe := hangingSide(t)
	another := func() {
		cmd := r.ab("--rounds", "1", "--", "true")
		require.NoError(t, cmd.Start())
		r.wait(cmd, 3)
	}
	another()
	r.assertWorktrees(2)

	require.NoError(t, hanging.Process.Kill())
	require.Error(t, hanging.Wait())
	_, err := io.ReadAll(pipe)
	require.NoError(t, err)
	r.assertWorktrees(2)
	another()
	r.assertWorktrees(0)
}
