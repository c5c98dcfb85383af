package runners_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

type placement struct {
	key   string
	time  time.Time
	state events.TreeState
	tree  string
}

func placed(t *testing.T, d *events.Document) placement {
	t.Helper()
	p := d.Provenance
	assert.Equal(t, p.SubjectDirty, p.BenchmarkDirty)
	assert.Equal(t, p.SubjectTree, p.BenchmarkTree)
	return placement{d.Revision.Key, d.Revision.NativeTime.Std(), p.SubjectDirty, p.SubjectTree}
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestRevisionFromTheCheckout(t *testing.T) {
	repo := gittest.New(t)
	at := func(revision string) placement {
		return placed(t, first(t, runners.Options{Dir: repo.Dir, Revision: revision, Time: fileTime}, goOutput))
	}
	assert.Equal(t, placement{digestOf(goOutput), fileTime, events.UnknownState, ""}, at(""), "no commits yet")

	old, oldTree := repo.Commit("a.go", "1")
	repo.Git("tag", "--annotate", "--message", "Release", "v1")
	id, tree := repo.Commit("a.go", "2")
	repo.Write("bench.txt", goOutput)
	assert.Equal(t, placement{id, gittest.CommitTime, events.Clean, tree}, at(""))

	repo.Write("a.go", "1")
	assert.Equal(t, placement{id, gittest.CommitTime, events.Dirty, oldTree}, at(""))
	assert.Equal(t, placement{id, gittest.CommitTime, events.Dirty, oldTree}, at("main"))
	assert.Equal(t, placement{old, gittest.CommitTime, events.Clean, oldTree}, at("v1"))
	assert.Equal(t, placement{"build%207", fileTime, events.Clean, digestOf("build%207")}, at("build 7"))

	repo.Git("remote", "add", "origin", "https://user:secret@example.org/codec.git")
	assert.Equal(t, events.Source{URI: "https://example.org/codec.git", Type: "git"}, first(t, runners.Options{Dir: repo.Dir}, goOutput).Source)
}

func TestRevisionWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	recording := read(t, runners.Options{}, goOutput)
	assert.Empty(t, recording.Warnings)
	assert.Equal(t, placement{digestOf(goOutput), fileTime, events.UnknownState, ""}, placed(t, documents(t, recording)[0]))

	recording = read(t, runners.Options{Revision: "v1"}, goOutput)
	d := documents(t, recording)[0]
	assert.Equal(t, placement{"v1", time.Time{}, events.Clean, digestOf("v1")}, placed(t, d))
	assert.Contains(t, d.Quality.Warnings[0], "stands-in")
	require.Len(t, recording.Warnings, 1)
	assert.Contains(t, recording.Warnings[0], "cannot be compared with others; give --time")
}

func TestARepositoryThatGitRefusesIsAWarning(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".git/config", "[broken")
	recording := read(t, runners.Options{Dir: repo.Dir}, goOutput)
	require.Len(t, recording.Warnings, 1)
	assert.Contains(t, recording.Warnings[0], "bad config")
}

func TestRevisionsNamedByAFile(t *testing.T) {
	repo := gittest.New(t)
	id, tree := repo.Commit("a.go", "1")
	repo.Git("branch", "deadbeef")
	repo.Write("a.go", "edited")
	table := "name,value,unit,revision,time\na,1,s," + id[:8] + ",2026-01-01\na,1,s,main,2026-01-02\na,1,s,deadbeef,2026-01-03\n"
	list := documents(t, read(t, runners.Options{Dir: repo.Dir}, table))
	assert.Equal(t, placement{id, gittest.CommitTime, events.Clean, tree}, placed(t, list[0]))
	assert.Equal(t, "main", list[1].Revision.Key)
	assert.Equal(t, "deadbeef", list[2].Revision.Key)
	assert.Equal(t, "2026-01-03T00:00:00Z", list[2].Revision.NativeTime.String())

	single := first(t, runners.Options{Dir: repo.Dir}, "name,value,unit,revision\na,1,s,"+id+"\n")
	assert.Equal(t, events.Dirty, single.Provenance.SubjectDirty)

	history := dataJS(`"a": [{"commit": {"id": "` + id + `"}, "date": 1, "benches": [{"name": "a", "value": 1, "unit": "s"}]}]`)
	assert.Equal(t, first(t, runners.Options{}, history), first(t, runners.Options{Dir: repo.Dir}, history))
}
