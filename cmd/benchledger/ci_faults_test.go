//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inClone runs what a comment gave to paste.
func (p *ciProject) inClone(script string) {
	clone := filepath.Join(p.t.TempDir(), "mine")
	p.git("clone", "--quiet", p.remote, clone)
	cmd := exec.CommandContext(p.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = clone, append(hermetic(clone), "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", out)
}

// timings returns the Action's inputs for a file in which each benchmark takes so long.
func timings(t *testing.T, cost int, names ...string) []string {
	var text strings.Builder
	text.WriteString("name,value,unit\n")
	for _, name := range names {
		fmt.Fprintf(&text, "%[1]s,%[2]d,ns\n%[1]s,%[2]d.5,ns\n%[1]s,%[2]d,ns\n", name, cost)
	}
	return []string{"BENCH_COMMAND=", "BENCH_FILES=" + newWorkspace(t).write("times.csv", text.String())}
}

func TestAJobThatDidNotMeasureItsChangeNeverPasses(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("README", "hello")
	request := p.proposed(1, "team/codec")

	_, summary := request.run(2, "BENCH_COMMAND=false\nsh bench.sh\n")
	assert.Contains(t, summary, "exit status 1")
	request.run(2, "BENCH_FLAGS=--budget 1s\n--policy unheard-of\n")
	_, summary = request.run(2, append(timings(t, 100, "a"), "BENCH_FLAGS=--confirm always")...)
	assert.Contains(t, summary, "runs a command again")

	whole := filepath.Join(t.TempDir(), "whole.bl")
	request.run(0, "BENCH_COMMAND=sh bench.sh 1", "BENCH_FLAGS=--hand-over "+whole)
	_, summary = request.run(2, "BENCH_COMMAND=", "BENCH_FLAGS=--shards 2 "+whole)
	assert.Contains(t, summary, "--shard I/2")

	onTarget := p.pipeline(p.id("main"), "refs/heads/main", "pull_request_target",
		fmt.Sprintf(`,"pull_request":{"number":1,"head":{"ref":"topic","sha":%q},"base":{"ref":"main","sha":%q}}`, p.id("topic"), p.id("main")), writeToken)
	_, summary = onTarget.run(2)
	assert.Contains(t, summary, "and not its change")

	p.commit(configName, "[measure]\nbuild = 'exit 5'\n")
	_, summary = p.proposed(1, "team/codec").run(2)
	assert.Regexp(t, "build.*exit status 5", summary)
}

func TestAJobTellsOfADamagedBranchAndPublishesNothingElse(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.cache = filepath.Join(t.TempDir(), "store")
	p.inClone("git switch -q -c idea; git commit -q --allow-empty -m idea; echo BenchmarkMine 1 5 ns/op | benchledger record --project codec --store " + p.cache + " -")
	r := p.pushed().runner("BENCH_COMMAND=echo >>bench.sh; sh bench.sh 1", "BENCH_FLAGS=--confirm never")
	require.NoError(t, r.Start())
	_ = r.Wait() // it has no history to decide by
	p.inClone("benchledger pull; benchledger log >log; grep -q BenchmarkPart1 log; test $(grep -c BenchmarkMine log) = 0")

	p.cache = filepath.Join(r.home, "store")
	p.git("push", "--quiet", "origin", ":benchledger-data")
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("README", "hello")
	p.proposed(1, "team/codec").run(0, "BENCH_COMMAND=sh bench.sh 1")
	assert.Contains(t, p.service.bodies("1")[0], "Warning: branch benchledger-data of origin was deleted")
}

func TestWhatACommentGivesToPasteWorksWhateverTheNames(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	names := []string{"sort<char*>", "it's `a` $(b) @team", "left\u202eright"}
	for i := range 17 {
		names = append(names, fmt.Sprint(i, strings.Repeat("x", 180)))
	}
	inputs := func(cost int, more ...string) []string {
		return append(timings(t, cost, append(more, names...)...), "BENCH_FLAGS=--branch times")
	}
	p.pushed().run(3, inputs(100, "sort<char const*>")...)
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("README", "slower")
	_, summary := p.proposed(1, "team/codec").run(1, inputs(200, "sort<char const*>")...)
	assert.Contains(t, summary, "That leaves 1 more.")
	_, summary = p.proposed(1, "team/codec").run(1, inputs(200)...)
	p.commit(configName, pasted(t, summary, "toml"))
	p.proposed(1, "team/codec").run(0, append(inputs(200), "BENCH_FLAGS=--branch times --partial")...)
	_, summary = p.proposed(1, "team/codec").run(1, inputs(200, "sort<char const*>")...)
	assert.Contains(t, pasted(t, summary, "toml"), "const", "an entry accepts no other benchmark")

	p.git("switch", "--quiet", "main")
	p.commit("README", "lands")
	landed := p.pushed()
	partial := append(inputs(200), "BENCH_FLAGS=--branch times --partial")
	_, summary = landed.run(1, partial...)
	p.inClone(pasted(t, summary, "sh"))
	landed.run(0, partial...)
	assert.Empty(t, p.dataTip())
}

func TestEachFolderOfARepositoryHasItsOwnComment(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.git("switch", "--quiet", "--create", "topic")
	require.NoError(t, os.Mkdir(filepath.Join(p.dir, "lib"), 0o700))
	p.commit("lib/README", "hello")
	request := p.proposed(1, "team/codec")
	r := request.runner("BENCH_COMMAND=false")
	r.Dir = filepath.Join(r.dir, "lib")
	require.NoError(t, r.Start())
	r.end(2)
	request.run(0, "BENCH_COMMAND=sh bench.sh 1")
	all := p.service.bodies("1")
	require.Len(t, all, 2)
	assert.Contains(t, all[0], "Benchmarks of lib/: not checked")
}

func TestAJobGoesOnFromABranchOfFormatOne(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	fixture, err := filepath.Abs("../../testdata/format1/branch")
	require.NoError(t, err)
	p.inClone(`export GIT_AUTHOR_NAME=A GIT_AUTHOR_EMAIL=a@example.org GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.org
export GIT_AUTHOR_DATE=2026-01-05T10:00:00Z GIT_COMMITTER_DATE=2026-01-05T10:00:00Z
git switch -q --orphan old
for cost in 100 101 900 150; do git commit -q --allow-empty -m $cost; done
git switch -q --orphan benchledger-data
cp -R '` + fixture + `/runs' . && git add . && git commit -q -m runs
git push -q --force origin old:main benchledger-data`)
	p.git("fetch", "--quiet")
	p.git("reset", "--quiet", "--hard", "origin/main")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
	p.git("push", "--quiet", "origin", "main")

	r := p.pushed().runner("BENCH_FLAGS=-o json --machine rack --remote "+p.remote,
		"BENCH_FILES="+newWorkspace(t).write("new.txt", strings.Repeat("BenchmarkPart1 1000 150 ns/op\nBenchmarkPart2 1000 100 ns/op\n", 3)))
	r.git("remote", "set-url", "origin", "https://example.org/team/codec.git") // it is part of a series' identity, and is not asked
	require.NoError(t, r.Start())
	r.end(0)
	checked := answer{t, fmt.Sprint(r.Stdout)}
	assert.Equal(t, "gh-150", checked.at("open_regressions.*.run"), "and not the run that was retracted")
	p.git("fetch", "--quiet")
	assert.Regexp(t, `^A\tbatches/0000/000001-\w+\.bin\n$`, p.git("diff", "--name-status", "origin/benchledger-data~", "origin/benchledger-data"))
}

func TestAShardThatFailsAfterItsResultsRejects(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("README", "hello")
	request := p.proposed(1, "team/codec")
	shard := request.runner("BENCH_COMMAND=sh bench.sh 1; exit 7", "BENCH_SHARD=1/1", "BENCH_FLAGS=--confirm never")
	require.NoError(t, shard.Start())
	shard.end(0)
	assert.Contains(t, request.gather(1, []*ciRunner{shard}), "exit status 7")
}

func TestDeepeningRunsNoHookOfTheCheckout(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	p.git("switch", "--quiet", "--create", "topic")
	p.commit("README", "hello")
	hooks := newWorkspace(t)
	require.NoError(t, os.Chmod(hooks.write("reference-transaction", "#!/bin/sh\nenv >>\"$0.log\"\n"), 0o700))
	r := p.pipeline(p.id("topic"), "refs/heads/topic", "push", "", writeToken).runner("BENCH_COMMAND=sh bench.sh 1", "BENCH_FLAGS=--confirm never")
	r.git("config", "core.hooksPath", hooks.dir)
	require.NoError(t, r.Start())
	r.end(3)
	assert.Equal(t, p.id("main")+"\n", r.git("rev-parse", "origin/main"))
	assert.NoFileExists(t, filepath.Join(hooks.dir, "reference-transaction.log"))
}
