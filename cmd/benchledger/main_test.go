package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

// TestMain puts this test binary on the PATH as benchledger.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"benchledger": main, "nats-server": natsServerMain})
}

// hermetic is all the environment that a command in dir gets besides PATH: no CI
// job, no user's git settings, and no repository around the test's folder.
func hermetic(dir string) []string {
	return []string{
		"BENCHLEDGER_AUTHOR=tester",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		"GIT_AUTHOR_NAME=tester", "GIT_AUTHOR_EMAIL=tester@example.org",
		"GIT_COMMITTER_NAME=tester", "GIT_COMMITTER_EMAIL=tester@example.org",
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	root := (&app{stdout: io.Discard, stderr: io.Discard}).root()
	root.InitDefaultHelpCmd()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		var help strings.Builder
		cmd.SetOut(&help)
		assert.NoError(t, cmd.Help())
		_, examples, _ := strings.Cut(help.String(), "Examples:\n")
		examples, _, _ = strings.Cut(examples, "\n\n")
		assert.Contains(t, examples, cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

func shell(dir, script string, variables ...string) (string, error) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, slices.Concat(hermetic(dir), []string{"PATH=" + os.Getenv("PATH")}, variables)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}
