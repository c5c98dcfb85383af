//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pasted(t *testing.T, markdown, language string) string {
	m := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(markdown)
	require.NotNil(t, m, markdown)
	return m[1]
}

func TestAProjectsLifeInCI(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	comment := func(request string) string {
		t.Helper()
		all := p.service.bodies(request)
		require.Len(t, all, 1)
		return all[0]
	}
	land := func() {
		p.git("switch", "--quiet", "main")
		p.git("merge", "--quiet", "--squash", "-")
		p.commit("landed", fmt.Sprint(p.pipelines))
	}

	t.Log("the first request has no history")
	p.git("switch", "--quiet", "--create", "first")
	p.commit("README", "hello")
	checked, summary := p.proposed(1, "team/codec").run(0)
	assert.Equal(t, "12", checked.at("confirmation.document.units.length"))
	assert.Contains(t, summary, "### Benchmarks: passed")
	assert.Contains(t, comment("1"), summary)
	assert.Empty(t, p.dataTip(), "a request publishes nothing")
	land()
	p.pushed().run(0)

	t.Log("twelve shards push at once")
	p.commit("README", "in shards")
	for _, r := range p.pushed().shards(func(i int) string { return fmt.Sprintf("BENCH_FLAGS=--confirm never --shard %d/12", i) }) {
		r.end(0, 3)
	}
	p.ask("pull")
	assert.Equal(t, "true", p.ask("show", "last").at("complete"))
	assert.Equal(t, "12", p.ask("show", "last").at("counts.results"))

	t.Log("a fork's shards are gathered, and a lost one never passes")
	p.git("switch", "--quiet", "--create", "fork")
	p.commit("README", "from afar")
	tip, fork := p.dataTip(), p.proposed(2, "stranger/codec")
	shards := fork.shards(func(i int) string { return fmt.Sprintf("BENCH_SHARD=%d/12", i) })
	for _, r := range shards {
		r.end(0)
	}
	summary = fork.gather(0, shards)
	assert.Contains(t, summary, "passed (12 within noise)")
	summary = fork.gather(3, shards[1:])
	assert.Contains(t, summary, `the run lacks shards \[1\] of 12`)
	summary = fork.gather(2, nil)
	assert.Contains(t, summary, "not checked")
	summary = p.pushed().gather(2, shards)
	assert.Contains(t, summary, "the files are of")
	assert.Empty(t, p.service.bodies("2"))
	assert.Equal(t, tip, p.dataTip())

	t.Log("a regression, a broken harness and the fix share one comment")
	p.git("switch", "--quiet", "--create", "topic", "main")
	p.commit("cost3", "130")
	p.proposed(3, "team/codec").run(1)
	assert.Contains(t, comment("3"), "### Benchmarks: rejected (1 regressed, 11 within noise)")
	assert.Regexp(t, `BenchmarkPart3 .*\+30.0%.*confirmed`, comment("3"))
	p.commit("broken", "")
	p.proposed(3, "team/codec").run(2)
	assert.Contains(t, comment("3"), "exit status 7")
	require.NoError(t, os.Remove(filepath.Join(p.dir, "broken")))
	p.commit("cost3", "100")
	p.proposed(3, "team/codec").run(0)
	assert.Contains(t, comment("3"), "passed")

	t.Log("what the comment gives to paste accepts a change, also after a squash merge")
	p.commit("cost4", "150")
	p.proposed(3, "team/codec").run(1, "GITHUB_TOKEN="+readToken, "UNDER_ANOTHER_NAME=")
	assert.Contains(t, comment("3"), "passed", "the token could not write, and the decision stood")
	p.proposed(3, "team/codec").run(1)
	p.commit(configName, "[measure]\n"+pasted(t, comment("3"), "toml"))
	p.proposed(3, "team/codec").run(0)
	land()
	checked, _ = p.pushed().run(0)
	assert.Equal(t, "[]", checked.at("open_regressions"))

	t.Log("a regression lands after unmeasured commits, and stays rejected when the job is run again")
	for i := range 20 {
		p.git("commit", "--quiet", "--allow-empty", "--message", fmt.Sprint("Skip CI ", i))
	}
	p.commit("cost5", "140")
	again := p.pushed()
	checked, summary = again.run(1)
	assert.Equal(t, p.id("main~21"), checked.at("confirmation.base"))
	again.run(1, "GITHUB_RUN_ATTEMPT=2")

	t.Log("the cache is lost")
	p.cache = ""
	p.commit("README", "later")
	checked, _ = p.pushed().run(0)
	assert.Equal(t, "BenchmarkPart5", checked.at("open_regressions.*.workload.name"))

	t.Log("a developer accepts it from a clone")
	p.inClone(pasted(t, summary, "sh"))
	again.run(0, "GITHUB_RUN_ATTEMPT=3")
	p.commit("README", "accepted")
	checked, _ = p.pushed().run(0)
	assert.Equal(t, "[]", checked.at("open_regressions"))
}

func TestCIOnGitLabWithFilesAsShards(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	job := func(status int, env []string, flags string) (answer, string) {
		p.pipelines++
		pipeline := &ciPipeline{ciProject: p, commit: p.id("HEAD"), ref: "refs/pipelines/1", env: append(env, "GITLAB_CI=true", "CI_DEFAULT_BRANCH=main",
			"CI_API_V4_URL="+p.service.URL+"/api/v4", fmt.Sprint("CI_PIPELINE_ID=", p.pipelines), "CI_COMMIT_SHA="+p.id("HEAD"), "CI_JOB_TOKEN=token-that-reads")}
		return pipeline.run(status, "BENCH_COMMAND=", "BENCH_FLAGS=-o json "+flags)
	}
	files := newWorkspace(t)
	shards := func(costs ...int) (paths string) {
		for i, cost := range costs {
			paths += " " + files.write(fmt.Sprint("shard", i), strings.Repeat(fmt.Sprintf("BenchmarkPart%d 1000 %d ns/op\n", i, cost), cost/20))
		}
		return "--shards 2" + paths
	}
	job(3, []string{"CI_COMMIT_BRANCH=main"}, shards(100, 100))
	p.git("switch", "--quiet", "--create", "topic")
	for range 20 {
		p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
	}
	p.commit("README", "slower")
	request := []string{
		"CI_MERGE_REQUEST_IID=1", "CI_MERGE_REQUEST_PROJECT_ID=7", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.id("main"), "GITLAB_TOKEN=" + writeToken,
	}
	job(1, request, shards(100, 200))
	job(3, request, shards(100, 0))
	job(3, request, shards(100))
	job(0, request, shards(100, 100))
	require.Len(t, p.service.bodies("1"), 1)

	checked, _ := job(1, []string{"CI_COMMIT_BRANCH=topic"}, shards(100, 200))
	assert.Equal(t, "false", checked.at("recorded"), "a branch is judged against its merge base, and not published")
}

func TestCIWithAServerServesAForkThatHasNoToken(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	served := newWorkspace(t)
	token := served.ask("token", "create", "ci", "--role", "write").at("token")
	_, url := served.serve()
	server := []string{"BENCHLEDGER_SERVER=" + url}
	p.commit("README", "second")
	p.pushed().run(2, server...)
	checked, _ := p.pushed().run(0, append(server, "BENCHLEDGER_TOKEN="+token)...)
	assert.Equal(t, "true", checked.at("recorded"))
	assert.Empty(t, p.dataTip())

	p.cache = ""
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("cost1", "150")
	_, summary := p.proposed(1, "stranger/codec").run(1, server...)
	assert.Contains(t, summary, "rejected")
}
