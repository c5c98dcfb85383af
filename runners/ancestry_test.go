package runners_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

// parents is the first parents that a ledger holds.
type parents map[string]string

func (p parents) add(chains []events.Chain) (commits int) {
	for _, chain := range chains {
		for i, commit := range chain.Commits {
			p[commit] = chain.Parent
			if i+1 < len(chain.Commits) {
				p[commit] = chain.Commits[i+1]
			}
		}
		commits += len(chain.Commits)
	}
	return commits
}

func (p parents) missing(_ context.Context, _ string, chains []events.Chain) (missing []string, _ error) {
	sent := parents{}
	sent.add(chains)
	for _, chain := range chains {
		commit := chain.Parent
		for parent, known := p[commit]; known; parent, known = p[commit] {
			commit = parent
		}
		if _, isSent := sent[commit]; commit != "" && !isSent {
			missing = append(missing, commit)
		}
	}
	return missing, nil
}

// effort is what one recording took.
type effort struct{ openings, commits, events int }

func (p parents) record(t *testing.T, opts runners.Options, text string) (e effort) {
	t.Helper()
	recording := read(t, opts, text)
	for more := true; more; e.openings++ {
		var err error
		more, err = recording.NeedsAncestry(t.Context(), p.missing)
		require.NoError(t, err)
		require.NoError(t, recording.ReadAncestry(t.Context()))
	}
	for i, event := range emitted(t, recording) {
		if declared, ok := event.Body.(*events.AncestryDeclared); ok {
			require.NoError(t, event.Validate())
			require.Equal(t, e.events, i, "ancestry comes first")
			if parent := declared.Chains[0].Parent; i > 0 {
				require.Contains(t, p, parent, "older commits come first")
			}
			e.commits, e.events = e.commits+p.add(declared.Chains), e.events+1
		}
	}
	return e
}

func ancestryOf(t *testing.T, opts runners.Options, text string) parents {
	t.Helper()
	p := parents{}
	p.record(t, opts, text)
	return p
}

func TestAncestryOfALongHistoryIsReadOnce(t *testing.T) {
	const commits = events.MaxAncestry + 10
	repo, ledger := gittest.New(t), parents{}
	repo.Grow(commits)
	opts := runners.Options{Dir: repo.Dir}
	assert.Equal(t, effort{openings: 3, commits: commits, events: 2}, ledger.record(t, opts, goOutput))
	assert.Len(t, ledger, commits)

	repo.Commit("a.go", "1")
	assert.Equal(t, effort{openings: 1, commits: 64, events: 1}, ledger.record(t, opts, goOutput))
	assert.Len(t, ledger, commits+1)
}

func TestAFullCloneFillsWhatShallowOnesLeft(t *testing.T) {
	repo, ledger := gittest.New(t), parents{}
	repo.Grow(300)
	record := func(flags ...string) effort {
		return ledger.record(t, runners.Options{Dir: repo.Clone(flags...).Dir}, goOutput)
	}
	assert.Equal(t, effort{1, 1, 1}, record("--depth=1"))
	assert.Equal(t, parents{repo.Git("rev-parse", "HEAD"): repo.Git("rev-parse", "HEAD~")}, ledger)

	assert.Equal(t, effort{2, 100, 1}, record("--depth=100"))
	repo.Commit("a.go", "1")
	assert.Equal(t, effort{1, 64, 1}, record("--depth=100"), "the gap is older than the clone's edge")
	assert.Equal(t, effort{1, 1, 1}, record("--depth=1"))

	assert.Equal(t, effort{2, 64 + 200, 1}, record())
	assert.Equal(t, ancestryOf(t, runners.Options{Dir: repo.Dir}, goOutput), ledger)
	assert.Len(t, ledger, 301)
}

func TestAncestryGoesOnPastAShallowBoundary(t *testing.T) {
	repo := gittest.New(t)
	repo.Grow(3)
	repo.Git("branch", "old", "HEAD~")
	clone := repo.Clone("--depth=1", "--no-single-branch")
	assert.Len(t, ancestryOf(t, runners.Options{Dir: clone.Dir}, goOutput), 2)
}

func TestAncestryIgnoresReplaceRefsAndGrafts(t *testing.T) {
	repo := gittest.New(t)
	a, _ := repo.Commit("a.go", "1")
	b, _ := repo.Commit("a.go", "2")
	c, _ := repo.Commit("a.go", "3")
	d, _ := repo.Commit("a.go", "4")
	repo.Git("replace", "--graft", d, a)
	repo.Write(".git/info/grafts", c+"\n")
	assert.Equal(t, parents{d: c, c: b, b: a, a: ""}, ancestryOf(t, runners.Options{Dir: repo.Dir}, goOutput))
}

func TestAncestryOfTheRevisionsThatFilesName(t *testing.T) {
	repo := gittest.New(t)
	a, _ := repo.Commit("a.go", "1")
	b, _ := repo.Commit("a.go", "2")
	opts, want := runners.Options{Dir: repo.Dir}, parents{b: a, a: ""}
	document := marshal(t, first(t, opts, goOutput))
	repo.Commit("a.go", "3")
	for _, text := range []string{
		document,
		"name,value,unit,revision\nx,1,s," + a + "\nx,1,s," + b[:9] + "\nx,1,s," + strings.Repeat("1", 40) + "\n",
		dataJS(`"a": [{"commit": {"id": "` + b + `"}, "date": 1, "benches": [{"name": "a", "value": 1, "unit": "s"}]}]`),
	} {
		assert.Equal(t, want, ancestryOf(t, opts, text))
	}
}

func TestAGapThatGitCannotFillEndsTheSearch(t *testing.T) {
	repo := gittest.New(t)
	repo.Grow(70)
	for _, foreign := range []string{"--all", strings.Repeat("1", 40)} {
		ledger := parents{repo.Git("rev-parse", "HEAD~64"): foreign}
		assert.Equal(t, 64, ledger.record(t, runners.Options{Dir: repo.Dir}, goOutput).commits)
	}
}
