//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var goSuite = []string{"--", "go", "test", "-run", "^$", "-bench", ".", "-benchtime", "10ms", "./..."}

// startGo starts a command that builds the repository's module, with the user's cache of builds.
func (r abRepository) startGo(args ...string) *exec.Cmd {
	cache, err := exec.CommandContext(r.t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(r.t, err)
	cmd := r.command(append(append(args, "-o", "json"), goSuite...)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+r.temp, "CGO_ENABLED=0", "HOME="+r.t.TempDir(), "GOCACHE="+strings.TrimSpace(string(cache)))
	cmd.Stdout = new(bytes.Buffer)
	require.NoError(r.t, cmd.Start())
	return cmd
}

// spinning is a benchmark that takes 100,000 steps in one function, and more in another.
func spinning(more int) string {
	return fmt.Sprintf(`package codec
import "testing"
var sink, more = 1, %d
//go:noinline
func scan() { for i := range 100000 { sink = sink*31 + i } }
//go:noinline
func planted() { for i := range more { sink = sink*31 + i } }
func BenchmarkDecode(b *testing.B) {
	b.Run("size=(1+2)", func(b *testing.B) { for range b.N { scan(); planted() } })
}`, more)
}

func newGoRepository(t *testing.T, versions [2]string) abRepository {
	r := newABRepository(t, "codec_test.go", versions)
	r.git("branch", "base", "HEAD~")
	return r
}

func TestCheckConfirmsAGoRegressionAndNamesItsCause(t *testing.T) {
	t.Parallel()
	r := newGoRepository(t, [2]string{spinning(0), spinning(200_000)})
	checked := r.wait(r.startGo("check", "--record", "--base", "base", "--budget", "5m"), 1)
	assert.Equal(t, "BenchmarkDecode/size=(1+2)", checked.at("reasons.*.workload.name"))
	assert.Equal(t, "example.org/codec.planted", checked.at("causes.0.functions.0.name"))
	assert.Equal(t, checked.at("document.units.0.workload"), checked.at("confirmation.document.units.0.workload"))
	assert.Empty(t, r.git("status", "--porcelain", "--ignored"))
	r.assertWorktrees(0)

	out := t.TempDir()
	r.ask("attachments", checked.at("confirmation.run"), "--out", out)
	files, err := filepath.Glob(filepath.Join(out, "*.contender.pprof"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	data, err := os.ReadFile(files[0])
	require.NoError(t, err)
	kept, err := profile.ParseData(data)
	require.NoError(t, err)
	assert.Contains(t, kept.String(), "codec.planted")
	t.Run("its page", func(t *testing.T) { showsItsCause(t, workspace{t, r.dir}, checked.at("run")) })
}

func TestCountingFindsThreePercent(t *testing.T) {
	if _, err := exec.LookPath("valgrind"); err != nil {
		t.Skip("Valgrind is not installed")
	}
	t.Parallel()
	r := newGoRepository(t, [2]string{spinning(0), spinning(3000)})
	checked := r.wait(r.startGo("check", "--base", "base", "--instrument", "instructions", "--budget", "1ns"), 1)
	assert.Equal(t, "instructions,wall-time", checked.at("document.units.*.quantity"))
	assert.Equal(t, "instructions", checked.at("reasons.0.quantity"))
	assert.NotContains(t, checked.at("warnings"), "another attempt")
	assert.Regexp(t, `^0\.0(2[6-9]|3)`, checked.at("confirmation.document.units.0.effect"))
	assert.Equal(t, "example.org/codec.planted", checked.at("causes.0.functions.0.name"))
	r.assertWorktrees(0)
}

func TestCountingSaysWhatToInstall(t *testing.T) {
	w := newWorkspace(t)
	cmd := w.command("record", "--instrument", "instructions", "--", "/bin/true")
	cmd.Env = append(cmd.Env, "PATH="+t.TempDir())
	if cmd.Run() == nil {
		t.Skip("this processor has counters")
	}
	assert.Contains(t, fmt.Sprint(cmd.Stderr), "valgrind")
}

func TestOnlyWhatComputesAloneSharesACore(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("nothing is parallel on one core")
	}
	source := spinning(0) + `
func BenchmarkSleep(b *testing.B) { for range b.N { time.Sleep(time.Millisecond) } }
func BenchmarkParallel(b *testing.B) { b.RunParallel(func(p *testing.PB) { for p.Next() { sha256.Sum256(make([]byte, 9999)) } }) }
func BenchmarkLock(b *testing.B) {
	path := filepath.Join(os.TempDir(), "lock")
	if err := os.Mkdir(path, 0o700); err != nil { b.Fatal(err) }
	defer os.Remove(path)
	for range b.N { scan() }
}`
	source = strings.Replace(source, `import "testing"`, `import ("crypto/sha256"; "os"; "path/filepath"; "testing"; "time")`, 1)
	r := newGoRepository(t, [2]string{source, source + "\n"})
	r.wait(r.startGo("ab", "--revisions", "base", "--schedule", "together", "--rounds", "2", "--policy", "permissive"), 0)
	shown := r.ask("compare", "run", "last")
	assert.Equal(t, "BenchmarkDecode/size=(1+2),BenchmarkLock,BenchmarkParallel,BenchmarkSleep", shown.at("units.*.workload.name"))
	assert.Equal(t, "2,2,2,2", shown.at("units.*.rounds"))
	assert.Contains(t, shown.at("units.0"), "shared a core")
	assert.Equal(t, 1, strings.Count(shown.at("units"), "shared a core"))
}

func TestAnInterruptedConfirmationKeepsTheRunAndLeavesNothing(t *testing.T) {
	t.Parallel()
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	const result = "echo BenchmarkScan-4 1 100 ns/op\n"
	r := newABRepository(t, "bench.sh", [2]string{`echo >"$1"; sleep 600`, result})
	r.write(configName, "[measure]\n")
	cmd := r.command("check", "--record", "--base", "HEAD~", "--", "sh", "bench.sh", fifo)
	cmd.Env = append(cmd.Env, "TMPDIR="+r.temp)
	require.NoError(t, cmd.Start())
	_, err := os.ReadFile(fifo)
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Equal(t, exitError, cmd.ProcessState.ExitCode())
	assert.Contains(t, fmt.Sprint(cmd.Stderr), "interrupted; the run is recorded, without a decision")
	assert.Equal(t, "1", r.ask("runs").at("runs.length"))
	r.assertWorktrees(0)
}

func TestWithoutHistoryRoundsThatFallShortDoNotPass(t *testing.T) {
	t.Parallel()
	const source = `package %s
import "testing"
func Benchmark%s(b *testing.B) { b.ReportMetric(100, "ns/op") }
`
	r := newGoRepository(t, [2]string{fmt.Sprintf(source, "codec", "Decode"), fmt.Sprintf(source+"\n", "codec", "Decode")})
	check := func(status int) answer {
		return r.wait(r.startGo("check", "--base", "base", "--schedule", "alternate", "--budget", "5m"), status)
	}
	r.write("added_test.go", fmt.Sprintf(source, "codec", "Added"))
	assert.Equal(t, "pass", check(0).at("decision"), "nothing can judge a new benchmark")

	r.write(".gitignore", "added_test.go\n")
	checked := check(3)
	assert.Equal(t, "nothing_judged", checked.at("reasons.*.finding"))
	assert.Contains(t, checked.at("warnings"), "this revision has no BenchmarkAdded in a worktree")
}

func TestABaseThatFailsInEveryRoundIsReportedOnce(t *testing.T) {
	t.Parallel()
	const prints = "echo BenchmarkDecode 100 1000 ns/op\n"
	r := newABRepository(t, "bench.sh", [2]string{prints + "exit 3\n", prints})
	said := r.fails(3, "check", "--base", "HEAD~", "--confirm", "always", "--", "sh", "bench.sh")
	assert.Contains(t, said, "the base, round 1: failed with exit status 3")
	assert.NotContains(t, said, "round 2")
}

func TestWhatWillComeToNothingIsSaidBeforeTheHarnessRuns(t *testing.T) {
	t.Parallel()
	const prints = "echo BenchmarkDecode 100 1000 ns/op\n"
	r := newABRepository(t, "bench.sh", [2]string{"", prints})
	assert.Regexp(t, `(?s)warning: --base: .*mian.*BenchmarkDecode 100`, r.fails(2, "check", "--base", "mian", "--", "sh", "bench.sh"))
	r.git("branch", "--move", "main")
	r.git("init", "--quiet", "--bare", filepath.Join(r.temp, "origin"))
	r.git("remote", "add", "origin", filepath.Join(r.temp, "origin"))
	assert.Regexp(t, `(?s)nothing is recorded or pushed; set CI=true.*BenchmarkDecode 100`, r.fails(3, "ci", "--", "sh", "bench.sh"))
}

func TestAnUpgradeThatBothSidesRanWithClearsNothing(t *testing.T) {
	python := cmp.Or(os.Getenv("TEST_PYTHON"), "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import pytest_benchmark").Run() != nil {
		t.Skip("pytest-benchmark is not installed (for TEST_PYTHON)")
	}
	t.Parallel()
	const source = "def test_sum(benchmark):\n    benchmark(sum, range(1000))\n"
	r := newABRepository(t, "test_speed.py", [2]string{"", source})
	r.write("requirements.txt", "parser==2\n")
	r.git("add", ".")
	cmd := r.command("check", "--record", "--budget", "1ns", "-o", "json", "--", python, "-m", "pytest", "--benchmark-max-time=0.01", "--benchmark-json=/dev/stdout")
	cmd.Stdout = new(bytes.Buffer)
	require.NoError(t, cmd.Start())
	assert.Contains(t, r.wait(cmd, 3).at("warnings"), "the sides differ in requirements.txt")
	logged, err := r.command("log").Output()
	require.NoError(t, err)
	assert.Contains(t, string(logged), "run.confirmed")
	assert.NotContains(t, string(logged), "own_trees")
}
