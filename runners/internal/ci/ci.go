// Package ci recognises a continuous-integration job by its environment variables.
package ci

import (
	"os"
	"strings"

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
