package workflow_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners/git"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// remote is a bare repository.
type remote struct {
	*testing.T
	dir string
}

func newRemote(t *testing.T) *remote {
	t.Parallel()
	r := &remote{t, t.TempDir()}
	r.git(r.dir, "init", "--bare", "-b", "data")
	return r
}

func (r *remote) git(dir string, args ...string) string {
	cmd := exec.CommandContext(r.Context(), "git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (r *remote) files() []string {
	return strings.Fields(r.git(r.dir, "ls-tree", "-r", "--name-only", "data"))
}

// edit commits a file as another program would. change gets its content, if it has any.
func (r *remote) edit(path string, change func([]byte) []byte) {
	clone := r.TempDir()
	r.git(clone, "clone", "-q", r.dir, ".")
	file := filepath.Join(clone, path)
	old, _ := os.ReadFile(file)
	require.NoError(r, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(r, os.WriteFile(file, change(old), 0o600))
	r.git(clone, "add", ".")
	r.git(clone, "commit", "-m", "edit")
	r.git(clone, "push", "origin", "HEAD:data")
}

// peer is a store that pulls and pushes.
type peer struct {
	*Store
	branch workflow.Branch
}

func (r *remote) peer() *peer {
	p := &peer{Store: NewStore(r.T)}
	p.branch = workflow.Branch{Remote: git.Remote{Name: r.dir, Branch: "data"}, Store: p.Dir, Project: Project}
	p.reach(p.Ledger)
	return p
}

func (p *peer) reach(l ledger.API) {
	p.branch.WithLedger = func(ctx context.Context, use func(context.Context, ledger.API) error) error { return use(ctx, l) }
}

func (p *peer) pull() workflow.Pulled {
	pulled, err := workflow.Pull(Background, &p.branch)
	require.NoError(p.T, err)
	return pulled
}

func (p *peer) push() workflow.Pushed { return p.pushWith(workflow.PushOptions{}) }

func (p *peer) pushWith(o workflow.PushOptions) workflow.Pushed {
	pushed, err := workflow.Push(Background, &p.branch, o)
	require.NoError(p.T, err)
	return pushed
}

func commitRun(n int) Measured { return CommitRun(fmt.Sprint("c", n), n, OnMain, float64(n)) }

// publish pushes runs one by one.
func (p *peer) publish(numbers ...int) *peer {
	for _, n := range numbers {
		p.Add(commitRun(n))
		require.Equal(p.T, []string{fmt.Sprint("c", n)}, p.push().Runs)
	}
	return p
}

// ids lists the log's, whatever their order.
func (p *peer) ids() []events.ID {
	return slices.Sorted(slices.Values(Each(p.Records(), func(r events.Record) events.ID { return r.ID })))
}

// newcomer has pulled a branch on which nothing is wrong.
func (r *remote) newcomer() *peer {
	p := r.peer()
	require.Empty(r, p.pull().Warnings)
	return p
}

func TestTwelvePushesAtOnceOnlyAddFiles(t *testing.T) {
	r := newRemote(t)
	var all sync.WaitGroup
	var peers []*peer
	for i := 1; i <= 12; i++ {
		shard := commitRun(1).With(Timed(fmt.Sprint("b", i), 1))
		shard.Shard = Shard(i, 12)
		peers = append(peers, r.peer())
		peers[i-1].Add(shard.Part())
	}
	for _, p := range peers {
		all.Go(func() {
			pushed, err := workflow.Push(t.Context(), &p.branch, workflow.PushOptions{})
			assert.NoError(t, err)
			assert.Equal(t, 3, pushed.Events)
		})
	}
	all.Wait()
	run := r.newcomer().MustRun("c1")
	assert.Equal(t, 12, run.Counts.Results)
	assert.Empty(t, run.MissingShards())
	assert.Len(t, r.files(), 12)
	assert.Equal(t, "12", r.git(r.dir, "rev-list", "--count", "data"))
	assert.Empty(t, r.git(r.dir, "log", "--format=%h", "--diff-filter=a", "data"), "commits that do other than add")
}

func TestOnlyWhatIsNewTravels(t *testing.T) {
	r := newRemote(t)
	a := r.peer().publish(1, 2)
	b := r.newcomer()
	a.publish(3)
	assert.Equal(t, 1, b.pull().Files)
	assert.Zero(t, b.pull().Files)
	assert.Zero(t, b.push().Files)
	b.publish(4)
	assert.Equal(t, []string{"c4"}, a.pull().Runs)
	assert.Equal(t, a.ids(), b.ids())
}

func TestADamagedFileIsNamedAndPutBack(t *testing.T) {
	r := newRemote(t)
	a := r.peer().publish(1, 2, 3)
	cut := r.files()[1]
	r.edit(cut, func(data []byte) []byte { return data[:len(data)-1] })

	b := r.peer()
	for range 2 {
		pulled := b.pull()
		assert.False(t, pulled.Whole())
		require.Len(t, pulled.Unread, 1)
		assert.Contains(t, pulled.Warnings[0], cut+": it is cut short")
	}
	assert.Len(t, b.MustRuns(), 2)
	b.publish(4)
	assert.Equal(t, []string{cut}, a.pull().Lost)
	assert.Equal(t, []string{"c2"}, a.push().Runs)
	b.pull()
	assert.Equal(t, a.ids(), b.ids())
}

func TestAFailedPushPublishesNothingAndLosesNothing(t *testing.T) {
	r := newRemote(t)
	a := r.peer().publish(1)
	a.Add(commitRun(2))
	a.Add(commitRun(3))
	a.reach(cutLog{a.Ledger})
	_, err := workflow.Push(t.Context(), &a.branch, workflow.PushOptions{})
	require.ErrorIs(t, err, os.ErrClosed)

	a.reach(a.Ledger)
	r.git(r.dir, "config", "receive.maxInputSize", "100")
	_, err = workflow.Push(t.Context(), &a.branch, workflow.PushOptions{})
	require.ErrorContains(t, err, "was refused")
	assert.Len(t, r.files(), 1)

	r.git(r.dir, "config", "--unset", "receive.maxInputSize")
	assert.Equal(t, []string{"c2", "c3"}, a.push().Runs)
}

// cutLog fails in the midst of the run c3, as a lost connection would.
type cutLog struct{ ledger.API }

func (c cutLog) Log(ctx context.Context, f ledger.LogFilter, visit func(*events.Record) error) error {
	return c.API.Log(ctx, f, func(r *events.Record) error {
		if part, ok := r.Body.(*events.PartOpened); ok && part.Run == "c3" && f.After < r.Position {
			return os.ErrClosed
		}
		return visit(r)
	})
}

func TestARewrittenOrDeletedBranchLosesNothing(t *testing.T) {
	r := newRemote(t)
	a := r.peer().publish(1, 2)
	for _, harm := range [][]string{{"update-ref", "refs/heads/data", "data~"}, {"update-ref", "-d", "refs/heads/data"}} {
		r.git(r.dir, harm...)
		for range 2 {
			pulled := a.pull()
			assert.False(t, pulled.Whole())
			assert.Contains(t, pulled.Warnings[0], "it lacks")
		}
		assert.Contains(t, a.pushWith(workflow.PushOptions{Only: "other"}).Pulled.Warnings[0], "has not put all")
		assert.NotEmpty(t, a.pull().Lost)
		assert.Contains(t, a.push().Pulled.Warnings[0], "has put their events back")
		assert.Empty(t, a.pull().Warnings)
		assert.Equal(t, a.ids(), r.newcomer().ids())
	}
	r.git(r.dir, "update-ref", "refs/heads/data", r.git(r.dir, "commit-tree", "-m", "squash", "data^{tree}"))
	pulled := a.pull()
	assert.True(t, pulled.Whole())
	assert.Contains(t, pulled.Warnings[0], "was rewritten, but still has every event")
}

func TestTheCacheIsSafeToLoseOrToBeStale(t *testing.T) {
	r := newRemote(t)
	a := r.peer().publish(1)
	cache, stale := a.Path("branches"), t.TempDir()
	require.NoError(t, os.CopyFS(stale, os.DirFS(cache)))
	spoil := func(pattern string) error {
		files, err := filepath.Glob(filepath.Join(cache, "*", pattern))
		require.NotEmpty(t, files)
		for _, file := range files {
			require.NoError(t, os.Remove(file))
			require.NoError(t, os.WriteFile(file, []byte("{"), 0o600))
		}
		return err
	}
	for i, harm := range []func() error{
		func() error { return spoil("notes.json") },
		func() error { return spoil("git/objects/??/*") },
		func() error { return os.RemoveAll(cache) },
		func() error { return errors.Join(os.RemoveAll(cache), os.CopyFS(cache, os.DirFS(stale))) },
	} {
		require.NoError(t, harm())
		a.publish(2 + i)
	}
	assert.Len(t, r.files(), 5)

	// The notes of one ledger say nothing of another, even if that is as long.
	b := r.peer()
	for n := 6; n <= 10; n++ {
		b.Add(commitRun(n))
	}
	b.branch.Store = a.Dir
	pushed := b.push()
	assert.Len(t, pushed.Pulled.Runs, 5)
	assert.Len(t, pushed.Runs, 5)
	assert.Equal(t, b.ids(), r.newcomer().ids())
}

func TestFilesOfJSONLinesAreReadAsTheyAre(t *testing.T) {
	r, old := newRemote(t), NewStore(t)
	write := func(name, lines string) { r.edit("runs/"+name+".jsonl", func([]byte) []byte { return []byte(lines) }) }
	since := func(add any) string {
		before := old.MustLog()
		old.Add(add)
		return strings.TrimPrefix(old.MustLog(), before)
	}
	write("2", since(commitRun(1)))
	write("1", since(Retract("c1"))) // by a clock that was behind
	a := r.newcomer()
	assert.NotNil(t, a.MustRun("c1").Retraction)
	assert.Zero(t, a.push().Files)
	a.publish(2)

	lines := since(commitRun(3)) + since(commitRun(4))
	write("3", lines[:strings.LastIndex(strings.TrimSpace(lines), "\n")+1])
	pulled := a.pull()
	require.Len(t, pulled.Unread, 1)
	assert.Contains(t, pulled.Unread[0].Cause, "runs/3.jsonl")
	assert.Len(t, a.MustRuns(), 2)
}

func TestCorrectionsTravelThoughPositionsDiffer(t *testing.T) {
	r := newRemote(t)
	a, b := r.peer().publish(1, 2), r.peer()
	b.Add(commitRun(3))
	b.push()
	a.pull()
	inForce := func(p *peer) (types []events.Type) {
		all, err := p.Corrections(Background, p.Scope)
		require.NoError(t, err)
		for _, c := range all {
			if c.Revoked == nil {
				types = append(types, c.Type)
			}
		}
		return slices.Sorted(slices.Values(types))
	}
	settle := func(want ...events.Type) {
		t.Helper()
		assert.Empty(t, slices.Concat(a.push().Kept, b.push().Kept))
		assert.Empty(t, a.pull().Warnings)
		for _, p := range []*peer{a, b, r.newcomer()} {
			assert.Equal(t, want, inForce(p))
		}
	}
	revoke := func(p *peer, what events.Type) {
		for _, record := range p.Records() {
			if record.Body.Type() == what {
				p.Add(p.Revoke(record.Position))
			}
		}
	}
	b.Add(&events.ChangeAccepted{Selection: b.Choose("c2", "")})
	a.Add(Retract("c1"))
	settle(events.TypeChangeAccepted, events.TypeRunRetracted)
	revoke(b, events.TypeRunRetracted)
	settle(events.TypeChangeAccepted)

	// Both say the same at once.
	revoke(a, events.TypeChangeAccepted)
	revoke(b, events.TypeChangeAccepted)
	settle()
	a.Add(Retract("c3"))
	b.Add(Retract("c3"))
	a.push()
	b.push()
	a.pull()
	revoke(a, events.TypeRunRetracted)
	settle()
}

func TestWhatContradictsTheBranchIsKeptBack(t *testing.T) {
	r := newRemote(t)
	r.peer().publish(1)
	b := r.peer()
	b.Add(commitRun(1).With(Timed("other", 5)))
	b.Add(Retract("c1"))
	b.Add(commitRun(2))
	pushed := b.push()
	assert.True(t, pushed.Refused())
	assert.Equal(t, []string{"c2"}, pushed.Runs)
	assert.Nil(t, r.newcomer().MustRun("c1").Retraction)
}

// twoSides is the paired run "duel".
func twoSides() []events.Event {
	all := UsualDuel(events.Variants).Events()
	all[0].Body.(*events.PartOpened).Pairing = &events.Pairing{Profile: events.Variants, Varying: "provenance.labels.side", Baseline: "a"}
	return all
}

func TestARunIsPublishedWithTheRoundsThatConfirmIt(t *testing.T) {
	a := newRemote(t).peer()
	a.Add(twoSides(), commitRun(2), &events.RunConfirmed{RunNote: events.RunNote{Run: "c2"}, By: "duel", Base: "c1", Failures: []string{"it crashed"}})
	assert.Equal(t, []string{"duel", "c2"}, a.push().Runs)
	sides, err := a.CompareRun(Background, a.Scope, "duel", comparator.RunOptions{})
	require.NoError(t, err)
	assert.Equal(t, "c2", sides.Confirms)
}

func TestNothingPrivateIsPublished(t *testing.T) {
	r := newRemote(t)
	r.peer().publish(1)
	dev := r.peer()
	dev.In(t, "secret").Add(Lineage("", "s1"), commitRun(1))
	dev.branch.Project, dev.branch.Adopt = "secret", true // the name of the clone's folder
	assert.Equal(t, Project, dev.pull().Project)

	dirty := commitRun(2)
	dirty.Tree = events.Dirty
	dev.Add(dirty)
	dev.Add(CommitRun("topic", 3, OnTopic, 1))
	dev.Add(Retract("topic"))
	dev.Add(dev.Revoke(uint64(len(dev.Records()))))
	dev.Add(twoSides())
	dev.Add(commitRun(4))
	token, err := dev.CreateToken(Background, Writer("ci"))
	require.NoError(t, err)

	pushed := dev.push()
	assert.False(t, pushed.Refused())
	assert.Len(t, pushed.Kept, 6)
	public := r.newcomer()
	assert.Len(t, public.MustRuns(), 2)
	for _, word := range []string{"secret", "topic", "c2\"", "duel", token.Secret} {
		assert.NotContains(t, public.MustLog(), word)
	}
	assert.Len(t, r.files(), 2)

	assert.Equal(t, []string{"c2", "topic", "duel"}, dev.pushWith(workflow.PushOptions{All: true}).Runs)
	assert.NotContains(t, r.newcomer().MustLog(), "secret")
}

func TestALoginInTheRemotesAddressIsKeptNowhere(t *testing.T) {
	r := newRemote(t)
	a, address := r.peer(), "https://ci:hunter2@example.invalid/data.git"
	config := filepath.Join(t.TempDir(), "config")
	r.git(r.dir, "config", "--file", config, "url."+r.dir+".insteadOf", address)
	a.branch.Name, a.branch.Env = address, []string{"GIT_CONFIG_GLOBAL=" + config}
	a.publish(1)
	r.git(r.dir, "update-ref", "-d", "refs/heads/data")
	assert.NotContains(t, a.pull().Warnings[0], "hunter2")
	require.NoError(t, filepath.WalkDir(a.Path("branches"), func(path string, _ os.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		assert.NotContains(t, path+string(text), "hunter2")
		return err
	}))
}

func TestAServersLedgerPullsAndPushes(t *testing.T) {
	r := newRemote(t)
	a, served := r.peer().publish(1), r.peer()
	served.In(t, "other").Add(commitRun(9))
	served.Add(commitRun(2))
	served.branch.Store = t.TempDir()
	clients := Team(t, served.Store, Writer("ci"), ledger.Grant{Name: "admin", Role: ledger.RoleAdmin})
	served.reach(clients[0])
	_, err := workflow.Pull(t.Context(), &served.branch)
	require.ErrorContains(t, err, "takes an admin token")
	served.reach(clients[1])
	only := workflow.PushOptions{Only: Project}
	pushed := served.pushWith(only)
	assert.Empty(t, pushed.Pulled.Warnings)
	assert.Equal(t, []string{"c1"}, pushed.Pulled.Runs)
	assert.Equal(t, []string{"c2"}, pushed.Runs)
	assert.Equal(t, []string{"c2"}, a.pull().Runs)
	require.NoError(t, os.RemoveAll(served.branch.Store))
	assert.Zero(t, served.pushWith(only).Files)
}
