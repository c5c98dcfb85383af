package ci

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

// FuzzTrigger takes text for GitHub's event and for a job's variables. A request must never be taken for a push, whatever else is said.
func FuzzTrigger(f *testing.F) {
	f.Add(`{"pull_request":{"head":{"ref":"a","sha":"1"},"base":{"ref":"main"}}}`, "GITHUB_ACTIONS=true GITHUB_REF=refs/pull/1/merge")
	f.Add(`{"workflow_run":{"event":"pull_request","pull_requests":[{"base":{"ref":"b"}}]}}`, "GITHUB_ACTIONS=true GITHUB_REF=refs/heads/main")
	f.Add(`{"merge_group":`, "GITHUB_ACTIONS=true GITHUB_BASE_REF=main GITHUB_SERVER_URL=https://a:b@host")
	f.Add("", "GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_JOB_URL=https://host/1?token=a")
	f.Add("", "JENKINS_URL=j CHANGE_ID=1 GIT_BRANCH=origin/a")
	path := filepath.Join(f.TempDir(), "event.json")
	f.Fuzz(func(t *testing.T, event, variables string) {
		require.NoError(t, os.WriteFile(path, []byte(event), 0o600))
		env := map[string]string{}
		for pair := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		env["GITHUB_EVENT_PATH"] = path
		getenv := func(name string) string { return env[name] }
		job := Detect(getenv)
		require.NotContains(t, job.URI, "?")
		var said gitHubEvent
		wellFormed := json.Unmarshal([]byte(event), &said) == nil
		isRequest := map[string]bool{
			GitHub:  env["GITHUB_BASE_REF"] != "" || (wellFormed && (said.PullRequest.Base.Ref != "" || said.WorkflowRun.Event == "pull_request")),
			gitLab:  env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] != "",
			jenkins: env["CHANGE_ID"] != "",
		}
		require.True(t, job.Trigger(getenv).Request != nil || !isRequest[job.Provider])
	})
}
