//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../testdata", name))
	require.NoError(t, err)
	return path
}

func needProgram(t *testing.T, name string) {
	t.Helper()
	if err := exec.Command(name, "--version").Run(); err != nil {
		t.Skipf("%s is not installed: %v", name, err)
	}
}

// judge runs a solution with our own Go build cache, and expects an exit status.
func (w workspace) judge(status int, args ...string) answer {
	w.t.Helper()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(w.t, err)
	cmd := w.command(append([]string{"run", "-o", "json"}, args...)...)
	cmd.Env = append(cmd.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "HOME="+os.Getenv("HOME"), "CGO_ENABLED=0")
	out, _ := cmd.Output() // the status is checked next
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), "%v: %s%s", args, out, cmd.Stderr)
	return answer{w.t, string(out)}
}

func (w workspace) passesEveryCategory(args ...string) {
	w.t.Helper()
	assert.Equal(w.t, "5", w.judge(0, args...).at("points.0.passed"))
	for _, category := range []string{"latency", "offline"} {
		assert.Equal(w.t, "5", w.judge(0, append(args, "--category", category, "--min-test-time", "1ms")...).at("points.0.passed"), category)
	}
}

func TestStarters(t *testing.T) {
	for _, language := range []string{"go", "python"} {
		t.Run(language, func(t *testing.T) {
			if language == "python" {
				needProgram(t, "python3")
			}
			w := newWorkspace(t)
			w.ask("init", "bundle", "--language", language)
			w.ask("init", "solution", "--language", language)
			w.passesEveryCategory("bundle", "solution", "--point", "N256")
		})
	}
}

func TestSolutionInC(t *testing.T) {
	needProgram(t, "cc")
	newWorkspace(t).passesEveryCategory(fixture(t, "poly_mult/bundle"), fixture(t, "poly_mult/solutions/plain-c"), "--point", "N48-L2")
}

// The files are the blocks of code that start by naming themselves.
func TestSolutionInTheDocs(t *testing.T) {
	needProgram(t, "python3")
	w := newWorkspace(t)
	page, err := os.ReadFile("../../docs/leaderboards.md")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(w.dir, "solution"), 0o700))
	for _, block := range regexp.MustCompile("(?s)```\\w+\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		w.write("solution/"+block[1], block[2])
	}
	w.ask("init", "bundle", "--language", "go")
	w.passesEveryCategory("bundle", "solution", "--point", "N256")
}

func TestExampleStandings(t *testing.T) {
	w := newWorkspace(t)
	harness, err := os.ReadFile("../../runners/bundle/starters/solution-go/main.go.txt")
	require.NoError(t, err)
	judge := func(status int, name string, flags ...string) {
		dir := fixture(t, "poly_mult/solutions/"+name)
		copied, err := os.ReadFile(filepath.Join(dir, "main.go"))
		require.NoError(t, err)
		assert.Equal(t, string(harness), string(copied), "%s has an outdated harness", name)
		w.judge(status, append(flags, fixture(t, "poly_mult/bundle"), dir)...)
	}
	judge(0, "schoolbook")
	judge(0, "karatsuba")
	judge(1, "floating")
	judge(0, "trimming")
	judge(3, "schoolbook", "--implementation", "preview", "--seeds", "1-3")
	boards := w.ask("standings")
	assert.Equal(t, "schoolbook", boards.at("boards.0.ranked.*.implementation"))
	assert.Equal(t, "floating,trimming,preview,karatsuba", boards.at("boards.0.unranked.*.implementation"))
	assert.Equal(t, "failed,lost-cases,measured,not-claimed", boards.at("boards.0.unranked.*.state"))
	assert.ElementsMatch(t, []string{"karatsuba", "schoolbook"}, strings.Split(boards.at("boards.1.ranked.*.implementation"), ","))
}

// Every process of the solution holds a pipe open, so the pipe's end shows that none is left.
func TestStoppedRunLeavesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			w, temp := newWorkspace(t), t.TempDir()
			bundle, solution := fixture(t, "join/bundle"), filepath.Join(w.dir, "solution")
			require.NoError(t, os.CopyFS(solution, os.DirFS(fixture(t, "join/solution"))))
			w.judge(0, bundle, solution)
			before := w.ask("standings").text

			// The second run narrows the claim, and hangs at its second point.
			described, err := os.ReadFile(filepath.Join(solution, "fherma.toml"))
			require.NoError(t, err)
			w.write("solution/fherma.toml", string(described)+"[coverage]\nN.min = 11\n")
			pipe := filepath.Join(w.dir, "pipe")
			require.NoError(t, syscall.Mkfifo(pipe, 0o600))
			cmd := w.command("run", bundle, solution, "--point", "N14,N12")
			cmd.Env = append(cmd.Env, "TMPDIR="+temp, "PIPE="+pipe, "BENCHLEDGER_PASS_ENV=PIPE,FAULT",
				`FAULT=grep -q :14 $dir/manifest.json || { exec 3>$PIPE; trap "" INT TERM; sleep 600 & echo >&3; sleep 600; }`)
			require.NoError(t, cmd.Start())
			held, err := os.Open(pipe)
			require.NoError(t, err)
			defer func() { _ = held.Close() }()
			_, err = bufio.NewReader(held).ReadString('\n')
			require.NoError(t, err)

			require.NoError(t, cmd.Process.Signal(signal))
			assert.Error(t, cmd.Wait())
			_, err = io.ReadAll(held)
			require.NoError(t, err)
			assert.Equal(t, before, w.ask("standings").text)
			last := w.ask("show", "last")
			assert.Equal(t, []string{"false", "null", "4,0"}, []string{last.at("complete"), last.at("verdict"), last.at("points.*.passed")})
			assert.Eventually(t, func() bool {
				left, err := os.ReadDir(temp)
				return err == nil && len(left) == 0
			}, time.Minute, 10*time.Millisecond)
		})
	}
}
