// Package forge is what a CI job has to do with GitHub or GitLab: its tokens, its summary, and one comment on its request.
package forge

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Job is the CI job that this process is part of. Elsewhere it is zero.
type Job struct {
	// URL is the job's page, and Summary the file that becomes its summary.
	URL, Summary string
	// Upstream and Project are set in a fork's pipeline on GitLab. They are the URL and the name of the repository that the request is for.
	Upstream, Project string

	// sequence grows from one pipeline to the next.
	sequence uint64
	// server gets login when git talks to it.
	server, login string
	// thread is nil unless there is a request. silenced says why it can have no comment.
	thread   *thread
	silenced string
}

// Detect reads the environment.
func Detect(getenv func(string) string) *Job {
	switch {
	case getenv("GITHUB_ACTIONS") == "true":
		return gitHub(getenv)
	case getenv("GITLAB_CI") == "true":
		return gitLab(getenv)
	}
	return &Job{}
}

func gitHub(getenv func(string) string) *Job {
	type branch struct {
		Repo struct {
			Name string `json:"full_name"`
		} `json:"repo"`
	}
	var event struct {
		Number      int `json:"number"`
		PullRequest struct {
			Number int    `json:"number"`
			Head   branch `json:"head"`
		} `json:"pull_request"`
	}
	if text, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(text, &event) // without it, there is no comment
	}
	token, repository := cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN")), getenv("GITHUB_REPOSITORY")
	j := &Job{Summary: getenv("GITHUB_STEP_SUMMARY"), server: cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com"), login: login("x-access-token", token)}
	j.URL = j.server + "/" + repository + "/actions/runs/" + getenv("GITHUB_RUN_ID")
	j.sequence, _ = strconv.ParseUint(getenv("GITHUB_RUN_ID"), 10, 64)
	number := cmp.Or(event.PullRequest.Number, event.Number)
	if number == 0 {
		return j
	}
	api := strings.TrimSuffix(cmp.Or(getenv("GITHUB_API_URL"), "https://api.github.com"), "/")
	issues := api + "/repos/" + repository + "/issues/"
	j.thread = &thread{
		api: api, list: issues + strconv.Itoa(number) + "/comments", one: issues + "comments/", edit: http.MethodPatch,
		header: http.Header{"Authorization": {"Bearer " + token}, "Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}},
		cure:   "give the job the permission pull-requests: write",
	}
	if head := event.PullRequest.Head.Repo.Name; head != "" && head != repository && getenv("GITHUB_EVENT_NAME") == "pull_request" {
		j.silenced = "a fork's job may not write one"
	} else if token == "" {
		j.silenced = "GITHUB_TOKEN is not set"
	}
	return j
}

func gitLab(getenv func(string) string) *Job {
	token := getenv("GITLAB_TOKEN")
	j := &Job{URL: getenv("CI_JOB_URL"), server: getenv("CI_SERVER_URL"), login: cmp.Or(login("oauth2", token), login("gitlab-ci-token", getenv("CI_JOB_TOKEN")))}
	j.sequence, _ = strconv.ParseUint(getenv("CI_PIPELINE_ID"), 10, 64)
	number := getenv("CI_MERGE_REQUEST_IID")
	if number == "" {
		return j
	}
	if target := getenv("CI_MERGE_REQUEST_PROJECT_URL"); target != "" && target != getenv("CI_PROJECT_URL") {
		j.Upstream, j.Project = target+".git", path.Base(target)
	}
	api := strings.TrimSuffix(getenv("CI_API_V4_URL"), "/")
	notes := api + "/projects/" + url.PathEscape(cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID"))) + "/merge_requests/" + url.PathEscape(number) + "/notes"
	j.thread = &thread{
		api: api, list: notes, one: notes + "/", edit: http.MethodPut,
		header: http.Header{"Private-Token": {token}}, cure: "GITLAB_TOKEN needs the scope api, and the role Reporter or higher",
	}
	if token == "" { // a job's own token may read notes, but not write them
		j.silenced = "GITLAB_TOKEN is not set"
	}
	return j
}

func login(user, token string) string {
	if token == "" {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + token))
}

// gitLogin returns the variables that log git in to the service, and to no other host. count is how many settings the environment already has.
func (j *Job) gitLogin(count int) (env []string) {
	if j.login == "" || j.server == "" {
		return nil
	}
	for i, value := range []string{"", "Authorization: Basic " + j.login} { // the empty one drops the checkout's, since two are refused
		n := strconv.Itoa(count + i)
		env = append(env, "GIT_CONFIG_KEY_"+n+"=http."+strings.TrimSuffix(j.server, "/")+"/.extraheader", "GIT_CONFIG_VALUE_"+n+"="+value)
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count+2))
}
