//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
)

func (a *arena) startJudge() *exec.Cmd {
	judge := a.commandBy("bench", "judge", "spring", "--until-idle", "--wrap", "env")
	require.NoError(a.t, judge.Start())
	a.t.Cleanup(func() { kill(judge) })
	return judge
}

// awaitQueue returns once at most so many jobs wait.
func (a *arena) awaitQueue(most int) {
	client, err := ledger.Dial(a.t.Context(), a.url, ledger.DialOptions{Token: a.tokens["ann"]})
	require.NoError(a.t, err)
	require.Eventually(a.t, func() bool {
		queue, err := client.Queue(a.t.Context(), ledger.Scope{Project: "default"}, "spring")
		return err == nil && len(queue) <= most
	}, 2*time.Minute, 50*time.Millisecond)
	require.NoError(a.t, client.Close())
}

// judgedOnce holds the log to one run and one report for each submission.
func (a *arena) judgedOnce(submissions int) {
	log := a.by("ann", 0, "log").text
	for _, kind := range []string{"submission.received", "run.started", "run.finished", "job.reported"} {
		assert.Equal(a.t, submissions, strings.Count(log, `"type":"`+kind+`"`), kind)
	}
	assert.Equal(a.t, strings.Repeat(",passed", submissions)[1:], a.by("ann", 0, "contest", "submissions", "spring").at("submissions.*.verdict"))
	a.by("operator", 0, "verify", "--projections")
}

func TestKilledJudgesAndServersJudgeEachSubmissionOnce(t *testing.T) {
	t.Parallel()
	const submissions = 50
	address := freeAddresses(t, 1)[0]
	a := newArena(t, "{ N = 1 }", "--listen", address)
	restart := func() {
		kill(a.server)
		a.server, _ = a.serve("--listen", address)
	}
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range submissions {
		dir := a.solution("code", 0.01, "$value", "# "+strconv.Itoa(i)+"\n")
		submit := a.commandBy("operator", "submit", dir, "--contest", "spring", "--implementation", fmt.Sprint("entrant-", i%10))
		require.NoError(t, submit.Start())
		if i%17 == 8 {
			time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
			restart()
		}
		require.NoError(t, submit.Wait(), "%s", submit.Stderr)
	}
	judges := []*exec.Cmd{a.startJudge(), a.startJudge()}
	// The last kills are of judges alone, so their jobs must come back by themselves.
	for round, left := 0, submissions-3; left > 10; round, left = round+1, left-5 {
		a.awaitQueue(left)
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		if round == 1 || round == 4 {
			restart()
			continue
		}
		kill(judges[round%2])
		judges[round%2] = a.startJudge()
	}
	for _, judge := range judges {
		require.NoError(t, judge.Wait(), "%s", judge.Stderr)
	}
	a.judgedOnce(submissions)
}

func TestJudgesShareAClustersQueue(t *testing.T) {
	t.Parallel()
	url := newWorkspace(t).natsCluster().url("ledger:one")
	a := newArena(t, "{ N = 1 }", "--nats", url)
	other := *a
	_, other.url = a.serve("--store", "other", "--nats", url)
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	dir := a.solution("code", 0.01, "$value", "")
	large := make([]byte, 1<<20+100) // more than a message holds
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	a.writeIn(dir, "table", string(large))
	for _, who := range []string{"ann", "bo", "<cy>", "ann"} {
		a.submit(who, dir)
	}
	for _, judge := range []*exec.Cmd{a.startJudge(), other.startJudge()} {
		require.NoError(t, judge.Wait(), "%s", judge.Stderr)
		assert.NotContains(t, fmt.Sprint(judge.Stderr), "warning")
	}
	other.judgedOnce(4)
}
