//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
)

// everythingPublic is all that an entrant can fetch: every page and what it links to, the log, the verdict events and a proof.
func (a *arena) everythingPublic(who string) string {
	pages := crawl(a.t, "contest", func(link string) string {
		status, _, text := fetchPage(a.t, http.MethodGet, a.url+"/"+strings.TrimPrefix(link, "./"), "", "Authorization", "Bearer "+a.tokens[who])
		require.Equal(a.t, http.StatusOK, status, "%s: %s", link, text)
		return text
	})
	for _, args := range [][]string{{"log"}, {"watch", "--from", "start", "--no-follow"}, {"contest", "show", "spring"}, {"contest", "submissions", "spring"}, {"prove", "--contest", "spring"}} {
		pages[strings.Join(args, " ")] = a.by(who, 0, args...).text
	}
	return fmt.Sprint(pages)
}

func (a *arena) privateFile(who, hash string) int {
	status, _, _ := fetchPage(a.t, http.MethodGet, a.url+"/api/v1/projects/default/private-files/"+hash, "", "Authorization", "Bearer "+a.tokens[who])
	return status
}

func TestAContestFromItsOpeningToItsProof(t *testing.T) {
	t.Parallel()
	a := newArena(t, "{ N = 1 }, { N = 2 }")
	assert.Contains(t, a.by("ci", 2, "contest", "open", "spring", "bundle", "--machine", "m").text, "admin token")
	opened := a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	code := a.submit("ann", a.solution("slow", 0.16, "$value", "")).at("archive")
	a.submit("bo", a.solution("quick", 0.01, "$value", ""))
	a.submit("<cy>", a.solution("narrow", 0.01, "$value", "[[coverage]]\nN = { max = 1 }\n"))
	a.submit("bo", a.solution("broken", 0.01, "$value", "[build]\ncommand = \"echo error: what-only-bo-sees; false\"\n"))
	a.judgeAll(0)

	standings := a.standings()
	assert.Equal(t, "bo,ann", standings.at("overall.*.implementation"), "an entry needs a rank at every point")
	assert.Equal(t, "true", standings.at("boards.1.ranked.0.older_code"))
	assert.Equal(t, "not-claimed", standings.at("boards.1.unranked.0.state"))

	t.Run("each has only their own rights", func(*testing.T) { a.checkRights(opened, code) })
	public := a.everythingPublic("ann")
	assert.NotContains(t, public, "what-only-")
	assert.NotContains(t, public, "<cy></")
	assert.Contains(t, a.everythingPublic("bo"), "what-only-bo-sees")
	a.by("operator", 0, "site", "site")
	found, err := shell(a.dir, "grep -rl what-only- site; ls site | grep -c '^entrant.*html'")
	require.NoError(t, err)
	assert.Equal(t, "3", found)
	assert.Contains(t, a.by("operator", 2, "contest", "publish", "spring").text, "still open")

	closed := a.by("operator", 0, "contest", "close", "spring")
	secret, err := hex.DecodeString(closed.at("seeds_secret"))
	require.NoError(t, err)
	for _, hidden := range []string{closed.at("seeds_secret"), base64.RawStdEncoding.EncodeToString(secret[:30]), closed.at("final_seeds.0")} {
		assert.NotContains(t, public, hidden)
	}
	assert.Contains(t, a.by("ann", 2, "submit", "quick", "--contest", "spring").text, "closed at")
	assert.Equal(t, "false", a.standings().at("final"))
	assert.Equal(t, "1,1,1", a.judgeAll(0).at("jobs.*.submission"), "the final entry is the last that builds")
	standings = a.standings()
	assert.Equal(t, "true bo,ann", standings.at("final")+" "+standings.at("overall.*.implementation"))
	assert.ElementsMatch(t, strings.Split(closed.at("final_seeds.*"), ","),
		strings.Split(a.by("ann", 0, "show", standings.at("boards.0.ranked.0.run")).at("points.0.cases.*.seed"), ","))

	position := a.by("operator", 0, "disqualify", "bo", "--contest", "spring", "--reason", "a table").at("position")
	assert.Equal(t, "ann", a.standings().at("overall.*.implementation"))
	a.checkProof()
	a.by("operator", 0, "revoke", position, "--reason", "it was none")
	assert.Equal(t, "bo,ann", a.standings().at("overall.*.implementation"))

	a.by("operator", 0, "contest", "publish", "spring")
	assert.Equal(t, http.StatusOK, a.privateFile("bo", code))
	assert.Equal(t, http.StatusForbidden, a.privateFile("bo", opened.at("archive")))
	a.by("operator", 0, "verify", "--projections")
}

func (a *arena) checkRights(opened answer, code string) {
	for hash, readers := range map[string]string{opened.at("seeds_commitment"): "operator", opened.at("archive"): "operator bench", code: "operator bench ann"} {
		for who := range a.tokens {
			assert.Equal(a.t, slices.Contains(strings.Fields(readers), who), a.privateFile(who, hash) == http.StatusOK, "%s reads what is for %s", who, readers)
		}
	}
	assert.Contains(a.t, a.by("bo", 2, "submit", "quick", "--contest", "spring", "--implementation", "ann").text, `submits as "bo"`)
	assert.Contains(a.t, a.by("bo", 2, "judge", "spring", "--wrap", "env").text, "role judge")
	assert.Contains(a.t, a.by("bench", 2, "submit", "quick", "--contest", "spring").text, "role entrant")
	a.by("ci", 2, "disqualify", "ann", "--contest", "spring", "--reason", "x")
	a.by("ci", 2, "contest", "close", "spring")
	a.by("ci", 2, "retract", a.standings().at("boards.0.ranked.0.run"), "--reason", "x")
	madeUp := a.write("run.jsonl", entry("ann", 1))
	assert.Contains(a.t, a.by("ann", 2, "append", madeUp).text, "role write")
	assert.Contains(a.t, a.by("ci", 2, "append", madeUp).text, "belongs to contest spring")
	borrowed := a.write("borrowed.jsonl", `{"type":"submission.received","contest":"spring","entrant":"ci","key":"k","archive":"`+code+`"}`)
	assert.Contains(a.t, a.by("ci", 2, "append", borrowed).text, "comes with its code")
}

// checkProof is a stranger, with no token and no store.
func (a *arena) checkProof() {
	key := a.by("ann", 0, "checkpoint", "--public-key").at("public_key")
	whole := a.by("ann", 0, "prove", "--contest", "spring").text
	stranger := &arena{workspace: newWorkspace(a.t)}
	checked := stranger.by("", 0, "verify", "--proof", stranger.write("whole", whole), "--key", key)
	assert.Equal(a.t, a.standings().at("overall"), checked.at("standings.overall"))
	assert.Equal(a.t, a.standings().at("boards"), checked.at("standings.boards"))
	stranger.by("", 3, "verify", "--proof", "whole")

	// Anyone can put a hash in the place of the disqualification, and the tree still has its root.
	var p proof.Proof
	require.NoError(a.t, json.Unmarshal([]byte(whole), &p))
	last := p.Events[len(p.Events)-1]
	require.True(a.t, bytes.Contains(last.Bytes, []byte("a table")))
	p.Events, p.Hashes = p.Events[:len(p.Events)-1], append(p.Hashes, events.Digest(tlog.RecordHash(last.Bytes)))
	forged, err := json.Marshal(&p)
	require.NoError(a.t, err)
	assert.Contains(a.t, stranger.by("", 1, "verify", "--proof", stranger.write("forged", string(forged)), "--key", key).at("problem"), "has not signed")
}

func TestAnEntrantWaitsForTheVerdict(t *testing.T) {
	t.Parallel()
	a := newArena(t, "{ N = 1 }")
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m", "--per-hour", "4")
	judge := a.commandBy("bench", "judge", "spring", "--wrap", "env")
	require.NoError(t, judge.Start())
	defer kill(judge)
	wait := func(status int, dir string) answer {
		return a.by("ann", status, "submit", dir, "--contest", "spring", "--wait")
	}
	assert.Equal(t, "passed", wait(0, a.solution("right", 0.01, "$value", "")).at("verdict"))
	assert.Contains(t, wait(3, a.solution("broken", 0.01, "", "[build]\ncommand = \"echo 'main.c:3: error'; false\"\n")).at("build_outputs.m"), "main.c:3: error")
	a.writeIn("untimed", "fherma.toml", "kind = \"solution\"\nspec = \"echo@1.0.0\"\n[runtime]\nrun = \"true\"\n")
	assert.Contains(t, wait(3, "untimed").at("build_outputs.m"), "fherma.toml: timing.run: is required")

	said, err := a.commandBy("ann", "submit", a.solution("wrong", 0.01, "00000000", ""), "--contest", "spring", "--wait").Output()
	require.EqualError(t, err, "exit status 1")
	replay := strings.TrimSpace(string(said[bytes.LastIndex(said, []byte("benchledger run")):]))
	for dir, status := range map[string]string{"wrong": "1", "right": "0"} {
		out, err := shell(a.dir, strings.NewReplacer("BUNDLE", "bundle", "SOLUTION", dir).Replace(replay)+" --store replays >&2 && echo 0 || echo $?")
		require.NoError(t, err)
		assert.True(t, strings.HasSuffix(out, "\n"+status), out)
	}
	assert.Contains(t, wait(2, "right").text, "the limit is 4 submissions an hour")
	a.writeIn("other", "fherma.toml", "kind = \"solution\"\nspec = \"sort@1.0.0\"\n[timing]\nrun = \"true\"\n")
	assert.Contains(t, a.by("bo", 2, "submit", "other", "--contest", "spring").text, "the contest is of echo@1.0.0")
}

func TestAMendedBundleJudgesAllAgain(t *testing.T) {
	t.Parallel()
	a := newArena(t, "{ N = 1 }")
	sound, err := os.ReadFile(filepath.Join(a.dir, "bundle", "oracle.sh"))
	require.NoError(t, err)
	a.writeIn("bundle", "oracle.sh", "echo what-only-the-operator-sees; false")
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	a.submit("ann", a.solution("right", 0.01, "$value", ""))
	assert.Equal(t, "bundle-failed", a.judgeAll(3).at("jobs.0.state"))
	assert.Equal(t, "1 not-run", a.standings().at("waiting")+" "+a.standings().at("boards.0.unranked.0.state"))
	assert.NotContains(t, a.everythingPublic("ann"), "what-only-")

	a.writeIn("bundle", "oracle.sh", string(sound))
	a.by("operator", 0, "contest", "rejudge", "spring", "bundle")
	a.by("operator", 0, "backup", "copy")
	a.judgeAll(0)
	assert.Equal(t, "ann", a.standings().at("overall.*.implementation"))

	// A restored ledger has the code, the bundle and the secret, so it can finish the contest.
	a.ask("restore", "copy", "--store", "restored")
	a.ask("contest", "close", "spring", "--store", "restored")
	assert.Equal(t, "2", a.ask("judge", "spring", "--until-idle", "--wrap", "env", "--store", "restored").at("jobs.length"))
	assert.Equal(t, "true", a.ask("standings", "--contest", "spring", "--store", "restored").at("final"))

	code := a.ask("contest", "submissions", "spring", "--store", "restored").at("submissions.0.archive")
	_, err = shell(a.dir, "rm $(find restored -name '"+code+"*')")
	require.NoError(t, err)
	local := &arena{workspace: a.workspace}
	assert.Equal(t, "ann", local.by("", 1, "verify", "--store", "restored").at("lost_private_files.0.entrant"))
	assert.Equal(t, "1", a.ask("restore", "copy", "--store", "restored").at("restored_private_files"))
	a.ask("verify", "--store", "restored")
}

func TestADeadlineClosesAContest(t *testing.T) {
	t.Parallel()
	a := newArena(t, "{ N = 1 }")
	assert.Contains(t, a.by("operator", 2, "contest", "open", "spring", "bundle", "--machine", "m", "--deadline", "2020-01-01").text, "has passed")
	deadline, err := time.Parse(time.RFC3339, a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m", "--deadline", "6s").at("deadline"))
	require.NoError(t, err)
	time.Sleep(time.Until(deadline) + time.Millisecond)
	assert.Contains(t, a.by("ann", 2, "submit", a.solution("late", 0.01, "$value", ""), "--contest", "spring").text, "by the ledger's clock")
	a.judgeAll(0)
	assert.Equal(t, "true", a.standings().at("closed"))
}

func TestAJudgeRefusesToWorkWithoutASandbox(t *testing.T) {
	t.Parallel()
	a := newArena(t, "{ N = 1 }")
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	judge := a.commandBy("bench", "judge", "spring", "--until-idle")
	judge.Env = append(judge.Env, "PATH="+t.TempDir())
	require.EqualError(t, judge.Run(), "exit status 2")
	assert.Regexp(t, "bubblewrap.*--wrap", judge.Stderr)
}
