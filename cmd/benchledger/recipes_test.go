package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// recipeBlocks returns the fenced blocks of a language in the recipes of docs/ci.md.
func recipeBlocks(t *testing.T, language string) (blocks []string) {
	text, err := os.ReadFile("../../docs/ci.md")
	require.NoError(t, err)
	_, recipes, _ := strings.Cut(string(text), "\n## Recipes without a server\n")
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(recipes, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

// provider is a recipe's shell steps by job, and the variables that its service would set.
type provider struct {
	steps     map[string][]string
	variables func(p *pipeline) []string
}

func gitHubRecipe(t *testing.T) provider {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(recipeBlocks(t, "yaml")[0]), &workflow))
	steps := map[string][]string{}
	for name, job := range workflow.Jobs {
		for _, step := range job.Steps {
			steps[name] = append(steps[name], step.Run)
		}
	}
	return provider{steps, func(p *pipeline) []string {
		event := []string{"GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/main"}
		if p.proposed {
			event = []string{"GITHUB_EVENT_NAME=pull_request", "GITHUB_REF=refs/pull/1/merge", "GITHUB_BASE_REF=main", "GITHUB_HEAD_REF=topic"}
		}
		return append(event, "GITHUB_ACTIONS=true", "GITHUB_RUN_ID="+p.id, "GITHUB_SHA="+p.commit, "GITHUB_STEP_SUMMARY=summary.md")
	}}
}

func gitLabRecipe(t *testing.T) provider {
	type job struct{ Script []string }
	var file struct{ Measure, Gate, Publish job }
	require.NoError(t, yaml.Unmarshal([]byte(recipeBlocks(t, "yaml")[1]), &file))
	steps := map[string][]string{"measure": file.Measure.Script, "gate": file.Gate.Script, "publish": file.Publish.Script}
	return provider{steps, func(p *pipeline) []string {
		upstream := strings.TrimSuffix(p.origin, ".git")
		event := []string{"CI_COMMIT_BRANCH=main", "CI_PROJECT_URL=" + upstream, "DATA_TOKEN=secret"}
		if p.proposed { // from a fork, which has no token
			event = []string{
				"CI_PROJECT_URL=fork", "CI_MERGE_REQUEST_PROJECT_URL=" + upstream, "CI_MERGE_REQUEST_IID=1", "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.base,
				"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic",
			}
		}
		return append(event, "GITLAB_CI=true", "CI_PIPELINE_ID="+p.id, "CI_COMMIT_SHA="+p.commit, "CI_DEFAULT_BRANCH=main",
			"CI_SERVER_PROTOCOL=file", "CI_SERVER_FQDN=forge", "CI_PROJECT_PATH=demo",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+p.origin+".insteadOf", "GIT_CONFIG_VALUE_0=file://ci:secret@forge/demo.git")
	}}
}

// pipeline is one run of a recipe, in a clone of its own.
type pipeline struct {
	provider
	id, dir, origin, commit, base string
	proposed                      bool
}

func shell(dir, script string, variables ...string) (string, error) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, slices.Concat(hermetic(dir), []string{"PATH=" + os.Getenv("PATH")}, variables)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// job runs every step, as the recipes do even after a failure, and returns the first status other than 0.
func (p *pipeline) job(name string, variables ...string) (output string, status int) {
	script := []string{"status=0"}
	for _, step := range p.steps[name] {
		if step != "" && !strings.HasPrefix(step, "go install ") {
			script = append(script, step, "last=$?; [ $status != 0 ] || status=$last")
		}
	}
	output, err := shell(p.dir, strings.Join(append(script, "exit $status"), "\n"), append(p.variables(p), variables...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, exit.ExitCode()
	}
	return output, 0
}

func (p *pipeline) gate(shards ...string) (output string, status int) {
	for _, shard := range shards {
		p.job("measure", "SHARD="+shard, "CI_NODE_INDEX="+shard)
	}
	return p.job("gate")
}

func TestCIRecipes(t *testing.T) {
	for name, recipe := range map[string]provider{"github": gitHubRecipe(t), "gitlab": gitLabRecipe(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, count := t.TempDir(), 100
			must := func(dir, script string, variables ...string) string {
				out, err := shell(filepath.Join(root, dir), script, variables...)
				require.NoError(t, err, out)
				return out
			}
			must("", `git init -q --bare -b main demo.git && git clone -q demo.git work 2>/dev/null && cd work && mkdir .ci &&
				printf %s "$SCRIPT" >.ci/benchledger.sh && echo 'project = "demo"' >benchledger.toml && echo 100 >cost &&
				echo 'for i in 0 1 2 1 0; do echo "BenchmarkPart$1 1 $(($(cat cost) + i)) ns/op"; done' >.ci/measure.sh`, "SCRIPT="+recipeBlocks(t, "sh")[0])
			start := func(proposed bool, change string) *pipeline {
				count++
				p := &pipeline{provider: recipe, id: fmt.Sprint(count), origin: filepath.Join(root, "demo.git"), proposed: proposed}
				p.dir = filepath.Join(root, p.id)
				commit := change + " && git add -A && git commit -q --allow-empty -m change"
				if proposed {
					must("", "git clone -q demo.git "+p.id)
					p.base = must(p.id, "git rev-parse HEAD")
					must(p.id, "git checkout -q --detach && "+commit)
					if name == "github" {
						must(p.id, "topic=$(git rev-parse HEAD) && git checkout -q --detach main && git merge -q --no-ff -m merge $topic")
					} else {
						must(p.id, "git remote set-url origin ../fork.git")
					}
				} else {
					must("work", commit+" && git push -q origin HEAD:main && git clone -q ../demo.git ../"+p.id)
				}
				p.commit = must(p.id, "git rev-parse HEAD")
				return p
			}
			expect := func(p *pipeline, status int, text string, shards ...string) *pipeline {
				out, got := p.gate(shards...)
				require.Equal(t, status, got, out)
				require.Contains(t, out, text)
				return p
			}
			publish := func(pipelines ...*pipeline) {
				var racing sync.WaitGroup
				for _, p := range pipelines {
					racing.Go(func() {
						out, status := p.job("publish")
						assert.Zero(t, status, out)
					})
				}
				racing.Wait()
			}

			publish(expect(start(false, "true"), 3, "no timing could be judged", "1", "2"))
			publish(expect(start(false, "true"), 0, "2 within noise", "1", "2"), expect(start(false, "true"), 0, "Passed", "1", "2"))
			expect(start(true, "echo 200 >cost"), 1, "2 regressed", "1", "2")
			expect(start(true, "true"), 3, "lacks shards", "1")
			expect(start(true, "true"), 2, "there is no file")
			expect(start(true, `echo 200 >cost && printf '[[check.accept]]\npattern="*"\nreason="safer"\n' >>benchledger.toml`), 0, "safer", "1", "2")
			publish(expect(start(false, "echo 200 >cost"), 1, "2 regressed", "1", "2"))
			expect(start(true, "true"), 0, "2 open", "1", "2")
			assert.Equal(t, "A A A A", must("demo.git", "echo $(git log --format= --name-status benchledger-data | cut -f 1)"), "a file is added for each run, and none changed")
		})
	}
}
