package runners_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
	"github.com/benchledger/benchledger/runners/internal/gittest"
)

// placementOf returns the last run's placement, and checks that its seal agrees.
func placementOf(t *testing.T, opts runners.Options, text string) (p events.Placement) {
	t.Helper()
	for _, e := range emitted(t, read(t, opts, text)) {
		if c, ok := e.Body.(*events.Context); ok {
			p = c.Placement
		} else if sealed, ok := e.Body.(*events.RunSealed); ok && p.Base != nil {
			assert.Equal(t, p.Base.Revision, sealed.Base)
		}
	}
	return p
}

func placeIn(t *testing.T, repo gittest.Checkout, base string, variables ...string) events.Placement {
	t.Helper()
	return placementOf(t, runners.Options{Dir: repo.Dir, Base: base, Getenv: env(variables...)}, goOutput)
}

var onTrunk = events.Placement{Branch: "main", Trunk: true}

// against is the branch topic, proposed for main. The clone has the base.
func against(base string) events.Placement {
	return events.Placement{Branch: "topic", Base: &events.Base{Revision: base, Time: events.At(gittest.CommitTime), Branch: "main", Trunk: true}}
}

// againstUnfetched is like against, where the clone lacks the base.
func againstUnfetched(base string) events.Placement {
	p := against(base)
	p.Base.Time = events.Time{}
	return p
}

// forked is on topic, which left main at fork. Both have moved on, main to tip.
type forked struct {
	gittest.Checkout
	fork, tip, head string
}

func newForked(t *testing.T) forked {
	f := forked{Checkout: gittest.New(t)}
	f.fork, _ = f.Commit("a.go", "1")
	f.tip, _ = f.Commit("a.go", "2")
	f.Git("checkout", "--quiet", "-b", "topic", f.fork)
	f.Commit("b.go", "1")
	f.head, _ = f.Commit("b.go", "2")
	return f
}

// testMerge makes the merge commit that a provider would, on the branch merge.
func (f forked) testMerge() string {
	f.Git("checkout", "--quiet", "-b", "merge", "main")
	f.Git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
	f.Git("checkout", "--quiet", "main") // what clones take as the default branch
	return f.Git("rev-parse", "merge")
}

func (f forked) detached(branch string, flags ...string) gittest.Checkout {
	clone := f.Clone(append(flags, "--branch", branch)...)
	clone.Git("checkout", "--quiet", "--detach")
	return clone
}

func TestBaseFollowsMergesRebasesAndForcePushes(t *testing.T) {
	f := newForked(t)
	assert.Equal(t, events.Placement{Branch: "topic"}, placeIn(t, f.Checkout, ""))
	assert.Equal(t, against(f.fork), placeIn(t, f.Checkout, "main"))
	assert.Equal(t, keys(read(t, runners.Options{Dir: f.Dir}, goOutput)), keys(read(t, runners.Options{Dir: f.Dir, Base: "main"}, goOutput)))
	assert.Equal(t, &events.Base{Revision: f.fork, Time: events.At(gittest.CommitTime)}, placeIn(t, f.Checkout, f.tip).Base)

	f.Git("merge", "--quiet", "--no-edit", "main")
	merge := f.Git("rev-parse", "HEAD")
	assert.Equal(t, against(f.tip), placeIn(t, f.Checkout, "main"))
	assert.NotContains(t, ancestryOf(t, runners.Options{Dir: f.Dir}, goOutput), f.tip, "first parents only")
	ledger := ancestryOf(t, runners.Options{Dir: f.Dir, Base: "main"}, goOutput)
	assert.Subset(t, ledger, parents{merge: f.head, f.tip: f.fork})

	clone := f.Clone()
	f.Git("reset", "--quiet", "--hard", f.head)
	f.Git("rebase", "--quiet", "main")
	clone.Git("fetch", "--quiet", "--force")
	clone.Git("reset", "--quiet", "--hard", "origin/topic")
	clone.Git("remote", "set-head", "origin", "main")
	for _, ref := range []string{"main", "origin/main", "origin/HEAD", "refs/remotes/origin/main"} {
		assert.Equal(t, against(f.tip), placeIn(t, clone, ref), ref)
	}
	ledger.record(t, runners.Options{Dir: clone.Dir}, goOutput)
	assert.Subset(t, ledger, parents{merge: f.head, f.Git("rev-parse", "HEAD~"): f.tip})

	f.Git("checkout", "--quiet", "main")
	assert.Equal(t, onTrunk, placeIn(t, f.Checkout, "topic"), "the merge base is the revision")
}

func TestBranchAndTrunk(t *testing.T) {
	f := newForked(t)
	assert.Equal(t, events.Placement{Branch: "side"}, placeIn(t, f.Worktree("side"), ""))
	assert.Equal(t, events.Placement{Branch: "master"}, placeIn(t, f.Worktree("master"), ""))
	assert.Equal(t, events.Placement{Branch: "topic", Trunk: true}, placeIn(t, f.Clone(), ""), "origin/HEAD")
	assert.Equal(t, events.Placement{Branch: "topic"}, placementOf(t, runners.Options{Dir: f.Dir, Revision: f.head}, goOutput))
	assert.Zero(t, placementOf(t, runners.Options{Dir: f.Dir, Revision: "main"}, goOutput))
	assert.Zero(t, placementOf(t, runners.Options{Dir: f.Dir}, "name,value,unit,revision\nx,1,s,"+f.head+"\n"))
	assert.Equal(t, events.Placement{Trunk: true}, placementOf(t, runners.Options{Dir: f.Dir}, dataJS(`"a": [`+entry(1, 1)+`]`)))

	f.Git("checkout", "--quiet", "--detach")
	assert.Zero(t, placeIn(t, f.Checkout, ""))
	assert.Equal(t, against(f.fork).Base, placeIn(t, f.Checkout, "main").Base)
	assert.Equal(t, onTrunk, placeIn(t, f.Checkout, "", "GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/main", "GITHUB_SHA="+f.head))
	assert.Zero(t, placeIn(t, f.Checkout, "", "GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/main", "GITHUB_SHA="+f.tip), "another commit")
	assert.Zero(t, placeIn(t, f.Checkout, "", "GITHUB_ACTIONS=true", "GITHUB_REF=refs/tags/v1"))
	assert.Equal(t, events.Placement{Branch: "dev", Trunk: true}, placeIn(t, f.Checkout, "", "GITLAB_CI=true", "CI_COMMIT_BRANCH=dev", "CI_DEFAULT_BRANCH=dev"))
	assert.Equal(t, onTrunk, placeIn(t, f.Checkout, "", "JENKINS_URL=x", "GIT_BRANCH=origin/main"))

	f.Git("branch", "--move", "main", "old")
	assert.True(t, placeIn(t, f.Checkout, "", "CIRCLECI=true", "CIRCLE_BRANCH=master").Trunk)
}

func TestBadBases(t *testing.T) {
	f := newForked(t)
	refused := func(repo gittest.Checkout, base, text, message string) {
		_, err := tryRead(t, runners.Options{Dir: repo.Dir, Base: base}, text)
		assert.ErrorContains(t, err, message)
	}
	refused(f.Checkout, "mian", goOutput, `--base: "mian": git knows no such revision`)
	refused(f.Checkout, "--upload-pack=x", goOutput, "no such revision")
	refused(f.Checkout, "main", "name,value,unit,revision\nx,1,s,a\nx,1,s,b\n", "--base is for one revision")
	refused(f.Clone("--depth=1", "--no-single-branch"), f.tip, goOutput, "git fetch --unshallow")

	f.Git("update-ref", "refs/heads/--all", f.tip)
	assert.Equal(t, "--all", placeIn(t, f.Checkout, "--all").Base.Branch)
	f.Git("checkout", "--quiet", "--orphan", "pages")
	f.Commit("index.html", "")
	refused(f.Checkout, "main", goOutput, "unrelated")
}

func TestBaseInAShallowClone(t *testing.T) {
	clone := newForked(t).Clone("--depth=1", "--no-single-branch")
	clone.Git("remote", "set-head", "origin", "main")
	assert.Equal(t, againstUnfetched(""), placeIn(t, clone, "main"))
	warnings := read(t, runners.Options{Dir: clone.Dir, Base: "main"}, goOutput).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "fetch-depth: 0")
}

func TestBaseWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	opts := runners.Options{Revision: "build 8", Base: "build 7"}
	assert.Equal(t, events.Placement{Base: &events.Base{Revision: "build%207"}}, placementOf(t, opts, goOutput))
	assert.Empty(t, ancestryOf(t, opts, goOutput))
}

func TestGitHubPullRequests(t *testing.T) {
	f := newForked(t)
	merge := f.testMerge()
	payload := filepath.Join(t.TempDir(), "event.json")
	require.NoError(t, os.WriteFile(payload, []byte(`{"repository": {"default_branch": "main"},
		"pull_request": {"head": {"sha": "`+f.head+`"}, "base": {"sha": "`+f.tip+`"}}}`), 0o600))
	job := func(overrides ...string) []string {
		return append(overrides, "GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH="+payload, "GITHUB_SHA="+merge,
			"GITHUB_REF=refs/pull/1/merge", "GITHUB_HEAD_REF=topic", "GITHUB_BASE_REF=main")
	}
	shallow, full := f.detached("merge", "--depth=1"), f.detached("merge")
	assert.Equal(t, against(f.tip), placeIn(t, full, "", job()...))
	assert.Equal(t, againstUnfetched(f.tip), placeIn(t, shallow, "", job()...))
	assert.Equal(t, againstUnfetched(f.tip), placeIn(t, shallow, "", job("GITHUB_EVENT_PATH=")...))
	assert.Equal(t, parents{merge: f.tip}, ancestryOf(t, runners.Options{Dir: shallow.Dir, Getenv: env(job()...)}, goOutput))
	for _, name := range []string{"main", "origin/main", f.tip} {
		assert.Equal(t, againstUnfetched(f.tip), placeIn(t, shallow, name, job()...), "--base %s names what the clone lacks", name)
	}
	assert.False(t, placeIn(t, shallow, "", job("GITHUB_HEAD_REF=main")...).Trunk, "a fork's main")

	assert.Equal(t, against(f.fork), placeIn(t, f.detached("topic"), "", job()...), "the head is checked out")
	assert.Equal(t, againstUnfetched(""), placeIn(t, f.detached("topic", "--depth=1"), "", job()...))
	assert.Equal(t, onTrunk, placeIn(t, f.detached("main", "--depth=1"), "", job()...), "the target is checked out")
	target := job("GITHUB_REF=refs/heads/main", "GITHUB_SHA="+f.tip)
	assert.Equal(t, onTrunk, placeIn(t, f.detached("main"), "", target...), "pull_request_target")
	assert.Equal(t, against(f.tip), placeIn(t, full, "", target...), "pull_request_target with the merge commit")

	queue := "gh-readonly-queue/main/pr-1-" + f.tip
	want := againstUnfetched(f.tip)
	want.Branch = queue
	assert.Equal(t, want, placeIn(t, shallow, "", "GITHUB_ACTIONS=true", "GITHUB_SHA="+merge, "GITHUB_REF=refs/heads/"+queue))

	f.Git("checkout", "--quiet", "topic")
	f.Git("merge", "--quiet", "--no-edit", "main")
	assert.Equal(t, against(f.tip), placeIn(t, f.detached("topic"), "", job()...), "a head that is itself a merge")
}

func TestGitLabMergeRequests(t *testing.T) {
	f := newForked(t)
	merge := f.testMerge()
	job := func(kind, commit string) []string {
		return []string{
			"GITLAB_CI=true", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_SHA=" + commit, "CI_MERGE_REQUEST_EVENT_TYPE=" + kind,
			"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + f.fork,
		}
	}
	assert.Equal(t, againstUnfetched(f.fork), placeIn(t, f.detached("topic", "--depth=1"), "", job("detached", f.head)...))
	assert.Equal(t, againstUnfetched(f.fork), placeIn(t, f.detached("topic", "--depth=1", "--no-single-branch"), "main", job("detached", f.head)...))
	for _, kind := range []string{"merged_result", "merge_train"} {
		assert.Equal(t, against(f.tip), placeIn(t, f.detached("merge", "--depth=20"), "", job(kind, merge)...))
	}
}

func TestAPullRequestIsNeverTheDefaultBranch(t *testing.T) {
	f := newForked(t)
	f.Git("checkout", "--quiet", "main")
	fork := f.Clone() // its own main has the change
	fork.Git("reset", "--quiet", "--hard", f.head)
	payload := filepath.Join(t.TempDir(), "event.json")
	require.NoError(t, os.WriteFile(payload, []byte(`{"repository": {"default_branch": "main"},
		"workflow_run": {"event": "pull_request", "head_branch": "main", "head_sha": "`+f.head+`", "pull_requests": []}}`), 0o600))
	relayed := []string{"GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH=" + payload, "GITHUB_SHA=" + f.tip, "GITHUB_REF=refs/heads/main"}
	want := against(f.fork)
	want.Branch = "main"
	for _, job := range [][]string{
		{"JENKINS_URL=x", "CHANGE_ID=1", "CHANGE_BRANCH=main", "CHANGE_TARGET=main", "GIT_COMMIT=" + f.head},
		{"JENKINS_URL=x", "ghprbPullId=1", "ghprbSourceBranch=main", "ghprbTargetBranch=main"},
		{"TF_BUILD=True", "SYSTEM_PULLREQUEST_SOURCEBRANCH=main", "SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main", "BUILD_SOURCEVERSION=" + f.head},
		{"BUILDKITE=true", "BUILDKITE_PULL_REQUEST=1", "BUILDKITE_BRANCH=main", "BUILDKITE_COMMIT=HEAD", "BUILDKITE_PULL_REQUEST_BASE_BRANCH=main"},
		relayed,
	} {
		assert.Equal(t, want, placeIn(t, fork, "", job...), job)
	}
	assert.Equal(t, events.Placement{Branch: "main"}, placeIn(t, fork, "", "CIRCLECI=true", "CIRCLE_BRANCH=main", "CIRCLE_PR_NUMBER=1", "CIRCLE_SHA1="+f.head))
	assert.False(t, placeIn(t, f.Checkout, "", relayed...).Trunk, "the results may be an artifact of the request's job")
	assert.Equal(t, onTrunk, placeIn(t, f.Checkout, "", "BUILDKITE=true", "BUILDKITE_PULL_REQUEST=false", "BUILDKITE_BRANCH=main"))
}
