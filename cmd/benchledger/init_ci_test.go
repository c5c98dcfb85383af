//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/benchledger/benchledger/runners"
)

// lintWorkflow has actionlint check a workflow, and its inputs against the Action's own.
func lintWorkflow(t *testing.T, text string) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), new(any)), text)
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Log("actionlint is not installed, so only the YAML is checked")
		return
	}
	r := abRepository{workspace: newWorkspace(t)}
	r.git("init", "--quiet")
	action, err := os.ReadFile("../../action.yml")
	require.NoError(t, err)
	r.write("action.yml", string(action))
	require.NoError(t, os.MkdirAll(filepath.Join(r.dir, ".github/workflows"), 0o700))
	r.write(".github/workflows/w.yml", regexp.MustCompile(`benchledger/benchledger@[\w.]+`).ReplaceAllString(text, "./"))
	cmd := exec.CommandContext(t.Context(), "actionlint")
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	assert.NoError(t, err, "%s", out)
}

func TestInitCIFindsTheHarness(t *testing.T) {
	for harness, files := range map[string][]string{
		"Go":               {"go.mod", "module a", "a_test.go", "func BenchmarkA(b *testing.B) {}"},
		"cargo":            {"Cargo.toml", "", "a.rs", "criterion_main!(all);"},
		"pytest-benchmark": {"pyproject.toml", "", "test_a.py", "def test_a(tmp_path, benchmark):"},
		"Vitest":           {"package.json", "{}", "a.bench.ts", "bench('a', () => {})"},
		"Google Benchmark": {"a.cc", "", "CMakeLists.txt", "target_link_libraries(speed PRIVATE\n  codec benchmark::benchmark_main)"},
	} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			r := abRepository{workspace: newWorkspace(t)}
			r.git("init", "--quiet", "--initial-branch=trunk")
			r.write(files[0], files[1])
			r.write(files[2], files[3])
			for _, service := range []string{"github", "gitlab"} {
				written := r.ask("init", "ci", "--service", service, "--pages")
				assert.Equal(t, harness, written.at("harness"))
				assert.NotEqual(t, "sh", runners.SplitLine(written.at("command"))[0], "a driver can know the command")
				text, err := os.ReadFile(filepath.Join(r.dir, written.at("file")))
				require.NoError(t, err)
				assert.LessOrEqual(t, strings.Count(string(text), "\n"), 20)
				require.NoError(t, yaml.Unmarshal(text, new(any)), "%s", text)
				if service == "github" {
					lintWorkflow(t, string(text))
				}
			}
			again := r.command("init", "ci", "--service", "github")
			require.Error(t, again.Run())
			assert.Contains(t, fmt.Sprint(again.Stderr), "is left alone")
		})
	}
}

func TestInitCIKeepsACommandAsItIs(t *testing.T) {
	r := abRepository{workspace: newWorkspace(t)}
	r.git("init", "--quiet")
	require.Error(t, r.command("init", "ci").Run())
	argv := []string{"./bench", "a: b", "#c", `"it's"`, "{$d}"}
	text, err := r.command(append([]string{"init", "ci", "--print", "--"}, argv...)...).Output()
	require.NoError(t, err)
	lintWorkflow(t, string(text))
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ With map[string]string }
		}
	}
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+workflow.Jobs["benchmarks"].Steps[1].With["command"]).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(argv, "\n")+"\n", string(words))
}

func TestTheManualsWorkflowsLint(t *testing.T) {
	found := 0
	for _, block := range readManualPage(t, "../../docs/ci.md").blocks {
		if block.language == "yaml" && strings.Contains(block.text, "jobs:") {
			lintWorkflow(t, block.text)
			found++
		}
	}
	assert.GreaterOrEqual(t, found, 2)
}

// actionlint reads only workflows, so the Action's steps are made those of one that takes the same inputs.
func TestTheActionsStepsLint(t *testing.T) {
	text, err := os.ReadFile("../../action.yml")
	require.NoError(t, err)
	var action struct {
		Inputs map[string]any
		Runs   struct{ Steps []map[string]any }
	}
	require.NoError(t, yaml.Unmarshal(text, &action))
	for name := range action.Inputs {
		action.Inputs[name] = map[string]string{"type": "string"}
	}
	workflow, err := yaml.Marshal(map[string]any{
		"on":   map[string]any{"workflow_call": map[string]any{"inputs": action.Inputs}},
		"jobs": map[string]any{"job": map[string]any{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}},
	})
	require.NoError(t, err)
	lintWorkflow(t, string(workflow))
}
