// Package ci recognises a continuous-integration job by its environment variables.
package ci

import (
	"cmp"
	"os"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
)

// GitHub is the provider name of GitHub Actions.
const GitHub = "github-actions"

const (
	gitLab    = "gitlab-ci"
	azure     = "azure-pipelines"
	circle    = "circleci"
	buildkite = "buildkite"
	jenkins   = "jenkins"
)

// Job is the CI job that this process is part of. It is zero outside CI.
type Job struct {
	Provider string
	// Hosted says that the provider, not the user, chose the hardware.
	Hosted bool
	// Pipeline is shared by the jobs that one trigger started, and by their
	// retries. ID is this attempt at this job.
	Pipeline, ID string
	URI          string
}

// The fields of each Job here are templates over the environment.
var providers = []struct {
	marker string
	job    Job
	hosted func(getenv func(string) string) bool
}{
	{"GITHUB_ACTIONS", Job{
		Provider: GitHub, Pipeline: "$GITHUB_RUN_ID", ID: "$GITHUB_RUN_ID/$GITHUB_RUN_ATTEMPT/$GITHUB_JOB",
		URI: "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID",
	}, func(getenv func(string) string) bool { return getenv("RUNNER_ENVIRONMENT") != "self-hosted" }},
	{"GITLAB_CI", Job{Provider: gitLab, Pipeline: "$CI_PIPELINE_ID", ID: "$CI_JOB_ID", URI: "$CI_JOB_URL"},
		func(getenv func(string) string) bool {
			return strings.Contains(getenv("CI_RUNNER_DESCRIPTION"), "runners-manager.gitlab.com")
		}},
	{"TF_BUILD", Job{Provider: azure, Pipeline: "$BUILD_BUILDID", ID: "$BUILD_BUILDID/$SYSTEM_JOBID/$SYSTEM_JOBATTEMPT"},
		func(getenv func(string) string) bool { return getenv("AGENT_ISSELFHOSTED") == "0" }},
	{"CIRCLECI", Job{Provider: circle, Pipeline: "$CIRCLE_WORKFLOW_WORKSPACE_ID", ID: "$CIRCLE_WORKFLOW_JOB_ID", URI: "$CIRCLE_BUILD_URL"}, nil},
	{"BUILDKITE", Job{Provider: buildkite, Pipeline: "$BUILDKITE_BUILD_ID", ID: "$BUILDKITE_JOB_ID", URI: "$BUILDKITE_BUILD_URL"}, nil},
	{"JENKINS_URL", Job{Provider: jenkins, Pipeline: "$BUILD_TAG", ID: "$BUILD_TAG", URI: "$BUILD_URL"}, nil},
}

// Detect returns the current job.
func Detect(getenv func(string) string) Job {
	for _, p := range providers {
		if marker := getenv(p.marker); marker == "" || marker == "false" {
			continue
		}
		job := Job{
			Provider: p.job.Provider, Hosted: p.hosted != nil && p.hosted(getenv),
			Pipeline: os.Expand(p.job.Pipeline, getenv), ID: os.Expand(p.job.ID, getenv),
		}
		if uri := os.Expand(p.job.URI, getenv); strings.HasPrefix(uri, "http") {
			job.URI = events.SafeURL(uri)
		}
		return job
	}
	return Job{}
}

// Trigger is what a job was started for. Whatever the provider does not say is empty.
type Trigger struct {
	// Commit is what the job checks out unless told otherwise.
	Commit string
	// Branch is empty for a tag.
	Branch        string
	DefaultBranch string
	// Request is set for a pull request, a merge request, or an entry of a merge queue.
	Request *Request
}

// Request is a change that is proposed for another branch.
type Request struct {
	// Branch and Head are the change's own branch and newest commit.
	Branch, Head string
	// Target is the branch that it is proposed for, and TargetTip a recent commit of that.
	Target, TargetTip string
	// MergeBase is that of Head and the target.
	MergeBase string
	// Merged says that the trigger's commit joins the change to the target.
	Merged bool
	// OnTarget says that the trigger's commit does not hold the change.
	OnTarget bool
	// Relayed says that the job follows the change's own job, so whatever it has checked out, the results may be the change's.
	Relayed bool
}

// Trigger reads the job's trigger from its environment.
func (j Job) Trigger(getenv func(string) string) Trigger {
	switch j.Provider {
	case GitHub:
		return gitHubTrigger(getenv)
	case gitLab:
		return gitLabTrigger(getenv)
	case azure:
		return azureTrigger(getenv)
	case circle:
		t := Trigger{Commit: getenv("CIRCLE_SHA1"), Branch: getenv("CIRCLE_BRANCH")}
		if cmp.Or(getenv("CIRCLE_PR_NUMBER"), getenv("CIRCLE_PULL_REQUEST")) != "" { // it does not name the target
			t.Request = &Request{Branch: t.Branch, Head: t.Commit}
		}
		return t
	case buildkite:
		return buildkiteTrigger(getenv)
	case jenkins:
		return jenkinsTrigger(getenv)
	}
	return Trigger{}
}

func azureTrigger(getenv func(string) string) Trigger {
	request := func(name string) string { return strings.TrimPrefix(getenv("SYSTEM_PULLREQUEST_"+name), "refs/heads/") }
	t := Trigger{Commit: getenv("BUILD_SOURCEVERSION"), Branch: cmp.Or(request("SOURCEBRANCH"), branchOf(getenv("BUILD_SOURCEBRANCH")))}
	if request("SOURCEBRANCH") != "" || getenv("BUILD_REASON") == "PullRequest" {
		t.Request = &Request{Branch: t.Branch, Head: request("SOURCECOMMITID"), Target: request("TARGETBRANCH"), Merged: true}
	}
	return t
}

func buildkiteTrigger(getenv func(string) string) Trigger {
	t := Trigger{Branch: getenv("BUILDKITE_BRANCH"), DefaultBranch: getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH")}
	if number := getenv("BUILDKITE_PULL_REQUEST"); number != "" && number != "false" {
		t.Request = &Request{Branch: t.Branch, Target: cmp.Or(getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH"), t.DefaultBranch)}
		if commit := getenv("BUILDKITE_COMMIT"); commit != "HEAD" {
			t.Commit, t.Request.Head = commit, commit
		}
	}
	return t
}

// jenkinsTrigger knows multibranch pipelines, and the plugins for GitHub's and GitLab's requests.
func jenkinsTrigger(getenv func(string) string) Trigger {
	branch := cmp.Or(getenv("CHANGE_BRANCH"), getenv("BRANCH_NAME"), strings.TrimPrefix(getenv("GIT_BRANCH"), "origin/"))
	t := Trigger{Commit: getenv("GIT_COMMIT"), Branch: branch}
	if cmp.Or(getenv("CHANGE_ID"), getenv("CHANGE_TARGET"), getenv("CHANGE_BRANCH"), getenv("ghprbPullId"), getenv("gitlabMergeRequestIid")) != "" {
		t.Request = &Request{
			Branch: cmp.Or(getenv("ghprbSourceBranch"), getenv("gitlabSourceBranch"), branch), Head: t.Commit,
			Target: cmp.Or(getenv("CHANGE_TARGET"), getenv("ghprbTargetBranch"), getenv("gitlabTargetBranch")),
		}
	}
	return t
}

func branchOf(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// queueBranch names a merge queue's target, and the commit that the entry was put on.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/(.+)/pr-\d+-([0-9a-f]{40,64})$`)

type gitHubEvent struct {
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	PullRequest struct {
		Head gitHubRef `json:"head"`
		Base gitHubRef `json:"base"`
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	WorkflowRun struct {
		Event      string `json:"event"`
		HeadBranch string `json:"head_branch"`
		HeadSHA    string `json:"head_sha"`
		// PullRequests is empty for a fork's.
		PullRequests []struct {
			Base gitHubRef `json:"base"`
		} `json:"pull_requests"`
	} `json:"workflow_run"`
}

type gitHubRef struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
}

func gitHubTrigger(getenv func(string) string) Trigger {
	var event gitHubEvent
	// A container may lack the file, and the variables say most of it.
	if text, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(text, &event)
	}
	t := Trigger{Commit: getenv("GITHUB_SHA"), Branch: branchOf(getenv("GITHUB_REF")), DefaultBranch: event.Repository.DefaultBranch}
	pull, group := &event.PullRequest, &event.MergeGroup
	if m := queueBranch.FindStringSubmatch(t.Branch); m != nil && group.BaseSHA == "" {
		group.BaseRef, group.BaseSHA = "refs/heads/"+m[1], m[2]
	}
	if target := cmp.Or(getenv("GITHUB_BASE_REF"), pull.Base.Ref); target != "" {
		// The ref is a branch for pull_request_target, and once the request is merged.
		t.Request = &Request{
			Branch: cmp.Or(getenv("GITHUB_HEAD_REF"), pull.Head.Ref), Head: pull.Head.SHA,
			Target: target, TargetTip: pull.Base.SHA, Merged: t.Branch == "", OnTarget: t.Branch != "",
		}
	} else if group.BaseSHA != "" {
		t.Request = &Request{Branch: t.Branch, Head: t.Commit, Target: branchOf(group.BaseRef), MergeBase: group.BaseSHA}
	} else if run := &event.WorkflowRun; strings.HasPrefix(run.Event, "pull_request") || run.Event == "merge_group" {
		t.Request = &Request{Branch: run.HeadBranch, Head: run.HeadSHA, Target: cmp.Or(t.DefaultBranch, t.Branch), OnTarget: true, Relayed: true}
		if len(run.PullRequests) > 0 {
			t.Request.Target = cmp.Or(run.PullRequests[0].Base.Ref, t.Request.Target)
		}
	}
	return t
}

func gitLabTrigger(getenv func(string) string) Trigger {
	t := Trigger{Commit: getenv("CI_COMMIT_SHA"), Branch: getenv("CI_COMMIT_BRANCH"), DefaultBranch: getenv("CI_DEFAULT_BRANCH")}
	request := func(name string) string { return getenv("CI_MERGE_REQUEST_" + name) }
	if target := request("TARGET_BRANCH_NAME"); target != "" {
		kind := request("EVENT_TYPE")
		t.Request = &Request{
			Branch: request("SOURCE_BRANCH_NAME"), Head: request("SOURCE_BRANCH_SHA"), Target: target, TargetTip: request("TARGET_BRANCH_SHA"),
			MergeBase: request("DIFF_BASE_SHA"), Merged: kind == "merged_result" || kind == "merge_train",
		}
		if !t.Request.Merged {
			t.Request.Head = t.Commit
		}
	}
	return t
}
