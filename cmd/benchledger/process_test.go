package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workspace is an empty folder in which benchledger runs as a real process.
type workspace struct {
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace { return workspace{t, t.TempDir()} }

func (w workspace) store() string { return filepath.Join(w.dir, ".benchledger") }

func (w workspace) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute) // so that a deadlock names its command
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "benchledger", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.dir, append(hermetic(w.dir), "PATH="+os.Getenv("PATH")), new(bytes.Buffer)
	return cmd
}

// answer is validated JSON.
type answer struct {
	t    *testing.T
	text string
}

func (w workspace) ask(args ...string) answer {
	w.t.Helper()
	out := w.askUnchecked(args...)
	require.NoError(w.t, validateLines(out))
	return answer{w.t, out}
}

func (w workspace) askUnchecked(args ...string) string {
	w.t.Helper()
	cmd := w.command(append(args, "-o", "json")...)
	out, err := cmd.Output()
	require.NoError(w.t, err, "%v: %s%s", args, out, cmd.Stderr)
	return string(out)
}

func (a answer) at(path string) string {
	a.t.Helper()
	value, err := pick(a.text, path)
	require.NoError(a.t, err)
	return value
}

func (w workspace) write(name, text string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	require.NoError(w.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (w workspace) logSize() (size int64) {
	for _, file := range logFiles(w.store()) {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// bulkyHistory is a CSV file whose names are long and random, so that few results
// make many fragments.
func bulkyHistory(runs, benchmarks int) string {
	var text strings.Builder
	text.WriteString("name,value,unit,revision,time\n")
	for run := range runs {
		names := rand.NewChaCha8([32]byte{})
		for range benchmarks {
			var name [500]byte
			_, _ = names.Read(name[:]) // never fails
			fmt.Fprintf(&text, "%x,%d,ns,v%d,%d\n", name, 100+run, run, 1_700_000_000+run)
		}
	}
	return text.String()
}

func TestTwentyRecordsAtOnceAllLand(t *testing.T) {
	w := newWorkspace(t)
	var commands []*exec.Cmd
	var keys []string
	var inputs []io.WriteCloser
	for i := range 20 {
		key := fmt.Sprint("job-", i)
		cmd := w.command("record", "-", "--run", key)
		input, err := cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		fmt.Fprintf(input, "BenchmarkJob-8 100 %d ns/op\n", i+1)
		commands, keys, inputs = append(commands, cmd), append(keys, key), append(inputs, input)
	}
	require.NoDirExists(t, w.store())
	for _, input := range inputs { // the starting gun
		require.NoError(t, input.Close())
	}
	for _, cmd := range commands {
		assert.NoError(t, cmd.Wait(), "%s", cmd.Stderr)
	}
	assert.ElementsMatch(t, keys, strings.Split(w.ask("runs").at("runs.*.run"), ","))
	assert.Equal(t, "20", w.ask("history", "BenchmarkJob").at("series.0.points.length"))
	assert.Equal(t, "80", w.ask("verify", "--projections").at("events"))
}

// killWhen kills a command as soon as there is a sign, or lets it end if there is none.
func killWhen(t *testing.T, cmd *exec.Cmd, sign func() bool) {
	t.Helper()
	require.NoError(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !sign() {
		select {
		case err := <-ended:
			require.NoError(t, err, "%s", cmd.Stderr)
			return
		case <-time.After(50 * time.Microsecond):
		}
	}
	_ = cmd.Process.Kill() // it may just have ended
	<-ended
}

func TestKilledImportIsAllOrNothing(t *testing.T) {
	// Every store starts with one small run, which no kill may harm.
	const runs, benchmarks, firstEvents = 20, 500, 4
	begin := func() workspace {
		w := newWorkspace(t)
		w.ask("record", w.write("first.txt", "BenchmarkFirst-8 100 5 ns/op\n"))
		return w
	}
	whole := begin()
	file, before := whole.write("history.csv", bulkyHistory(runs, benchmarks)), whole.logSize()
	imported := whole.ask("record", file)
	growth, allEvents := whole.logSize()-before, imported.at("position")

	// killAt reports whether the kill left fragments that nothing closes.
	killAt := func(fraction float64) (betweenFragments bool) {
		w := begin()
		killWhen(t, w.command("record", file), func() bool { return w.logSize()-before >= int64(fraction*float64(growth)) })
		left := w.ask("verify")
		t.Logf("killed at %.3f of the log's growth: %s events in %s entries", fraction, left.at("events"), left.at("entries"))
		require.Contains(t, []string{fmt.Sprint(firstEvents), allEvents}, left.at("events"))
		visible, missing := 1+runs, 0
		if left.at("events") != allEvents {
			visible, missing = 1, runs*benchmarks
		}
		assert.Equal(t, fmt.Sprint(visible), w.ask("runs").at("runs.length"))

		again := w.ask("record", file)
		assert.Equal(t, fmt.Sprint(missing), again.at("recorded"))
		assert.Equal(t, imported.at("runs"), again.at("runs"))
		assert.Equal(t, allEvents, w.ask("verify", "--projections").at("events"))
		return missing > 0 && left.at("entries") != "1"
	}
	random := rand.New(rand.NewPCG(1, 2))
	var betweenFragments bool
	for _, fraction := range []float64{0, random.Float64() / 3, (1 + random.Float64()) / 3, (2 + random.Float64()) / 3, 0.999} {
		betweenFragments = killAt(fraction) || betweenFragments
	}
	for try := 0; try < 20 && !betweenFragments; try++ { // on a busy machine, kills come late
		betweenFragments = killAt(0.2)
	}
	assert.True(t, betweenFragments, "no kill landed between fragments")
}

func TestKilledWhileMakingTheStore(t *testing.T) {
	for _, sign := range []string{"lock", "format", "log", "projections", "head"} {
		w := newWorkspace(t)
		file := w.write("bench.txt", "BenchmarkFirst-8 100 5 ns/op\n")
		killWhen(t, w.command("record", file), func() bool {
			_, err := os.Stat(filepath.Join(w.store(), sign))
			return err == nil
		})
		w.ask("record", file)
		assert.Equal(t, "4", w.ask("verify", "--projections").at("events"), "killed once there was a %s", sign)
	}
}

func TestBlockedPipeDoesNotHoldTheStore(t *testing.T) {
	w := newWorkspace(t)
	w.ask("record", "--run", "bulky", w.write("history.csv", bulkyHistory(1, 2000))) // far more than a pipe holds
	for command, lines := range map[string]int{"log --as-of 2003": 2003, "results bulky": 2000, "history *0* -o csv": 2001} {
		args := strings.Fields(command)
		cmd := w.command(args...)
		pipe, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = io.ReadFull(pipe, make([]byte, 1))
		require.NoError(t, err)

		small := w.write("bench.txt", "BenchmarkSmall-8 100 5 ns/op\n")
		assert.Equal(t, "1", w.ask("record", small, "--run", args[0]).at("recorded"))

		rest, err := io.ReadAll(pipe)
		require.NoError(t, err)
		require.NoError(t, cmd.Wait())
		assert.Equal(t, lines, bytes.Count(rest, []byte("\n")), command)
	}
}
