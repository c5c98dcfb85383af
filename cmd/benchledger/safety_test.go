package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fails runs a command that must exit with a status, and returns all that it printed.
func (w workspace) fails(status int, args ...string) string {
	w.t.Helper()
	cmd := w.command(args...)
	out, _ := cmd.Output() // the status says more
	text := string(out) + cmd.Stderr.(*bytes.Buffer).String()
	require.Equal(w.t, status, cmd.ProcessState.ExitCode(), "%v: %s", args, text)
	return text
}

func TestEveryEmptyFlagIsWrongUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	tried := 0
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
		cmd.InheritedFlags() // adds them to Flags
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if cmd.RunE == nil || cmd.HasSubCommands() || !strings.HasPrefix(f.Value.Type(), "string") {
				return
			}
			f.Changed = false // another command may share it
			require.NoError(t, cmd.Flags().Set(f.Name, ""))
			assert.ErrorContains(t, cmd.RunE(cmd, nil), "--"+f.Name+" is empty", cmd.CommandPath())
			tried++
		})
	}
	visit(new(app).root())
	assert.Greater(t, tried, 100)
}

func TestAnEmptyValueChoosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	file := w.write("bench.txt", "BenchmarkScan-8 100 5 ns/op\n")
	for _, flag := range []string{"--store", "--server", "--project", "--run", "--machine", "--base", "--label"} {
		assert.Contains(t, w.fails(2, "record", file, flag, ""), flag+" is empty")
	}
	assert.NoDirExists(t, w.store())
	w.ask("record", file)
	assert.Contains(t, w.fails(2, "retract", "last", "", "--reason", "noise"), "argument 2 is empty")
	assert.Equal(t, "0", w.ask("corrections").at("corrections.length"))
	w.fails(0, "record", "--run", "again", "--", "sh", "-c", "cat bench.txt", "")
}

func TestStoresAndBackupsArePrivate(t *testing.T) {
	w := formatOne(t) // its folders are open to all
	require.NoError(t, os.Mkdir(filepath.Join(w.dir, "given"), 0o755))
	w.ask("backup", "backup")
	w.ask("backup", "given")
	w.ask("restore", "given", "--store", "restored")
	w.ask("salvage", "salvaged")
	w.ask("record", w.write("bench.txt", "BenchmarkScan-8 100 5 ns/op\n"), "--store", "deep/new")
	for _, name := range []string{".benchledger", "backup", "given", "given/head", "restored", "salvaged", "deep/new"} {
		info, err := os.Stat(filepath.Join(w.dir, name))
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0), info.Mode().Perm()&0o077, name)
	}
}

func TestACheckpointByAnotherKeyIsUndecided(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.ask("record", w.write("bench.txt", "BenchmarkScan-8 100 5 ns/op\n"))
	w.ask("backup", "backup")
	w.ask("restore", "backup", "--store", "copy")
	theirs := w.ask("checkpoint", "--store", "copy")
	w.write("theirs.checkpoint", theirs.at("note"))
	assert.Contains(t, w.fails(3, "verify", "--since", "theirs.checkpoint", "-o", "json"), `"ok":false`, "while the ledger has no key")
	w.ask("checkpoint")
	assert.Contains(t, w.fails(3, "verify", "--since", "theirs.checkpoint"), "is not signed by this ledger's key")
	assert.Equal(t, "true", w.ask("verify", "--since", "theirs.checkpoint", "--key", theirs.at("public_key")).at("ok"))
}

func TestASiteOfNoEventsIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.ask("record", w.write("bench.txt", "BenchmarkScan-8 100 5 ns/op\n"), "--project", "codec")
	w.ask("site", "public")
	before := w.read("public/" + siteList)
	assert.Contains(t, w.fails(2, "site", "public", "--project", "codex"), "project codex has no events")
	w.fails(2, "site", "public", "--as-of", "2001-01-01")
	assert.Equal(t, before, w.read("public/"+siteList))
	w.fails(2, "site", "new", "--project", "codex")
	assert.NoDirExists(t, filepath.Join(w.dir, "new"))
}

func TestTheConfigFileHasALimit(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	file := w.write("bench.txt", "BenchmarkScan-8 100 5 ns/op\n")
	w.write(configName, strings.Repeat("#", maxTOMLBytes))
	w.ask("record", file)
	w.write(configName, strings.Repeat("#", maxTOMLBytes+1))
	assert.Contains(t, w.fails(2, "record", file), "benchledger.toml: the file is larger than the limit")
}
