package ci_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/ci"
)

func TestDetect(t *testing.T) {
	for want, env := range map[ci.Job]map[string]string{
		{}: {"CI": "true", "GITHUB_ACTIONS": "false"},
		{Provider: ci.GitHub, Hosted: true, Pipeline: "7", ID: "7/2/bench", URI: "https://example.org/a/b/actions/runs/7"}: {
			"GITHUB_ACTIONS": "true", "RUNNER_ENVIRONMENT": "github-hosted", "GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": "2",
			"GITHUB_JOB": "bench", "GITHUB_SERVER_URL": "https://example.org", "GITHUB_REPOSITORY": "a/b",
		},
		{Provider: "gitlab-ci", Pipeline: "7", ID: "8"}:   {"GITLAB_CI": "true", "CI_PIPELINE_ID": "7", "CI_JOB_ID": "8", "CI_RUNNER_DESCRIPTION": "lab"},
		{Provider: "gitlab-ci", Hosted: true}:             {"GITLAB_CI": "true", "CI_RUNNER_DESCRIPTION": "1.saas-linux-small-amd64.runners-manager.gitlab.com/default"},
		{Provider: "jenkins", Pipeline: "j-1", ID: "j-1"}: {"JENKINS_URL": "https://example.org", "BUILD_TAG": "j-1"},
	} {
		assert.Equal(t, want, ci.Detect(func(name string) string { return env[name] }))
	}
}
