package report

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// ExternalURL returns a URL from the ledger without its secrets if it is safe to link to, and otherwise "".
func ExternalURL(text string) string {
	u, err := url.Parse(events.SafeURL(text))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return ""
	}
	return u.String()
}

var commitPrefix = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// IsCommit reports whether a revision looks like the id of a commit, or the start of one.
func IsCommit(revision string) bool { return commitPrefix.MatchString(revision) }

// CommitURL returns a commit's page as GitHub, GitLab and Gitea have it, or "".
func CommitURL(repository, revision string) string {
	if u, err := url.Parse(events.SafeURL(repository)); err == nil && u.Scheme == "ssh" { // such hosts have their pages at the same path
		repository = (&url.URL{Scheme: "https", Host: u.Hostname(), Path: u.Path}).String()
	}
	repository = strings.TrimSuffix(strings.TrimSuffix(ExternalURL(repository), "/"), ".git")
	if repository == "" || !IsCommit(revision) {
		return ""
	}
	return repository + "/commit/" + revision
}
