//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// ciProject is a developer's clone, its bare remote, and the service around them.
type ciProject struct {
	abRepository
	remote    string
	service   *standIn
	pipelines int
	// cache is the store that the last job of the default branch left.
	cache string
}

// Benchmark I is in shard I. The harness fails if it can find a token.
const ciHarness = `if { env; cat "$(git rev-parse --git-common-dir)/config" /proc/$PPID/environ; } 2>/dev/null | grep -aq token-that; then echo a token is in sight; exit 9; fi
[ ! -e broken ] || exit 7
for i in ${1:-1 2 3 4 5 6 7 8 9 10 11 12}; do echo "BenchmarkPart$i-4 1000 $(cat cost$i 2>/dev/null || echo 100) ns/op"; done
`

func newCIProject(t *testing.T) *ciProject {
	p := &ciProject{abRepository: abRepository{workspace: newWorkspace(t)}, remote: filepath.Join(t.TempDir(), "codec.git"), service: newStandIn(t)}
	p.git("init", "--quiet", "--bare", "--initial-branch=main", p.remote)
	p.git("init", "--quiet", "--initial-branch=main")
	p.git("remote", "add", "origin", "file://"+p.remote)
	p.write(configName, "[measure]\n")
	p.commit("bench.sh", ciHarness)
	return p
}

// commit pushes the current branch with a changed file.
func (p *ciProject) commit(file, text string) {
	p.write(file, text)
	p.git("add", ".")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Change "+file)
	p.git("push", "--quiet", "origin", "HEAD")
}

func (p *ciProject) id(revision string) string {
	return strings.TrimSpace(p.git("rev-parse", revision))
}

// ciPipeline is one trigger on GitHub.
type ciPipeline struct {
	*ciProject
	env         []string
	commit, ref string
}

func (p *ciProject) pipeline(commit, ref, name, event, token string) *ciPipeline {
	p.pipelines++
	return &ciPipeline{ciProject: p, commit: commit, ref: ref, env: []string{
		"CI=true", "GITHUB_ACTIONS=true", "GITHUB_API_URL=" + p.service.URL, "GITHUB_SERVER_URL=" + p.service.URL, "GITHUB_REPOSITORY=team/codec",
		"GITHUB_RUN_ID=" + strconv.Itoa(p.pipelines), "GITHUB_RUN_ATTEMPT=1", "GITHUB_SHA=" + commit, "GITHUB_REF=" + ref, "GITHUB_EVENT_NAME=" + name,
		"GITHUB_TOKEN=" + token, "UNDER_ANOTHER_NAME=x" + token,
		"GITHUB_EVENT_PATH=" + newWorkspace(p.t).write("event.json", `{"repository":{"default_branch":"main"}`+event+`}`),
	}}
}

func (p *ciProject) pushed() *ciPipeline {
	return p.pipeline(p.id("main"), "refs/heads/main", "push", "", writeToken)
}

// proposed makes the test merge of the current branch, as the service does.
func (p *ciProject) proposed(number int, from string) *ciPipeline {
	tree := strings.TrimSpace(p.git("merge-tree", "--write-tree", "main", "HEAD"))
	merge, ref := strings.TrimSpace(p.git("commit-tree", "-p", "main", "-p", "HEAD", "-m", "Merge", tree)), fmt.Sprintf("refs/pull/%d/merge", number)
	p.git("push", "--quiet", "--force", "origin", merge+":"+ref)
	token := writeToken
	if from != "team/codec" {
		token = readToken
	}
	return p.pipeline(merge, ref, "pull_request", fmt.Sprintf(`,"pull_request":{"number":%d,"head":{"ref":"topic","sha":%q,"repo":{"full_name":%q}},"base":{"ref":"main","sha":%q}}`,
		number, p.id("HEAD"), from, p.id("main")), token)
}

// ciRunner is one job's machine, with a checkout of one commit.
type ciRunner struct {
	abRepository
	*exec.Cmd
	home string
}

func actionStep(t *testing.T, id string) string {
	text, err := os.ReadFile("../../action.yml")
	require.NoError(t, err)
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	require.NoError(t, yaml.Unmarshal(text, &action))
	for _, step := range action.Runs.Steps {
		if step.ID == id {
			return step.Run
		}
	}
	require.FailNow(t, "the Action has no step "+id)
	return ""
}

// runner is ready to run the Action's own step. inputs are its variables.
func (p *ciPipeline) runner(inputs ...string) *ciRunner {
	t, temp := p.t, p.t.TempDir()
	r := &ciRunner{abRepository: abRepository{workspace: workspace{t, filepath.Join(temp, "codec")}}, home: filepath.Join(temp, "benchledger")}
	program, err := exec.LookPath("benchledger")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(r.home, "bin"), 0o700))
	require.NoError(t, os.Symlink(program, filepath.Join(r.home, "bin", "benchledger")))
	if p.cache != "" {
		require.NoError(t, os.CopyFS(filepath.Join(r.home, "store"), os.DirFS(p.cache)))
	}
	p.git("init", "--quiet", r.dir)
	r.git("remote", "add", "origin", "file://"+p.remote)
	r.git("config", "http.https://forge.example/.extraheader", "AUTHORIZATION: basic token-that-stayed")
	r.git("fetch", "--quiet", "--depth=1", "origin", "+"+p.commit+":refs/remotes/origin/"+strings.TrimPrefix(p.ref, "refs/heads/"))
	r.git("checkout", "--quiet", "--detach", p.commit)
	r.Cmd = exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", actionStep(t, "ci"))
	r.Dir, r.Stdout, r.Stderr = r.dir, new(bytes.Buffer), new(bytes.Buffer)
	r.Env = append(append(append(hermetic(r.dir), p.env...), "PATH="+os.Getenv("PATH"), "RUNNER_TEMP="+temp, "BENCHLEDGER_STORE="+filepath.Join(r.home, "store"),
		"GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(r.home, "summary.md"), "BENCH_FLAGS=-o json"), inputs...)
	return r
}

// end waits for a job that has started, and returns its summary.
func (r *ciRunner) end(statuses ...int) string {
	r.t.Helper()
	_ = r.Wait() // the status is checked
	require.Contains(r.t, statuses, r.ProcessState.ExitCode(), "%s%.2000s", r.Stderr, r.Stdout)
	assert.Contains(r.t, r.git("config", "--local", "--list"), "token-that-stayed", "the checkout's login is put back")
	assert.Empty(r.t, r.git("status", "--porcelain", "--ignored"))
	summary, _ := os.ReadFile(filepath.Join(r.home, "summary.md"))
	return string(summary)
}

// run does the whole job, and returns its JSON and its summary.
func (p *ciPipeline) run(status int, inputs ...string) (answer, string) {
	p.t.Helper()
	r := p.runner(append([]string{"BENCH_COMMAND=sh bench.sh"}, inputs...)...)
	require.NoError(p.t, r.Start())
	summary := r.end(status)
	if _, err := os.Stat(filepath.Join(r.home, "store")); err == nil && p.ref == "refs/heads/main" {
		p.cache = filepath.Join(r.home, "store")
	}
	return answer{p.t, fmt.Sprint(r.Stdout)}, summary
}

// shards starts twelve measuring jobs at once.
func (p *ciPipeline) shards(inputs func(i int) string) (all []*ciRunner) {
	for i := 1; i <= 12; i++ {
		all = append(all, p.runner(fmt.Sprint("BENCH_COMMAND=sh bench.sh ", i), inputs(i)))
	}
	for _, r := range all {
		require.NoError(p.t, r.Start())
	}
	return all
}

// gather decides on what some shards handed over.
func (p *ciPipeline) gather(status int, shards []*ciRunner) (summary string) {
	p.t.Helper()
	r := p.runner("BENCH_GATHER=true")
	require.NoError(p.t, os.Mkdir(filepath.Join(r.home, "shards"), 0o700))
	for _, shard := range shards {
		files, _ := filepath.Glob(filepath.Join(shard.home, "*.bl"))
		require.Len(p.t, files, 1)
		require.NoError(p.t, os.Link(files[0], filepath.Join(r.home, "shards", filepath.Base(files[0]))))
	}
	require.NoError(p.t, r.Start())
	return r.end(status)
}

func (p *ciProject) dataTip() string { return p.git("ls-remote", "origin", "benchledger-data") }
