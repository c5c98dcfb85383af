package git

import (
	"context"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Source returns the URI of the remote "origin", else of the first remote, else
// of the repository's own folder. It never holds credentials.
func (r *Repository) Source(ctx context.Context) (string, error) {
	out, err := lookup(command(ctx, r.Root, "config", "--get-regexp", `^remote\..*\.url$`))
	if err != nil {
		return "", err
	}
	var remote string
	for line := range strings.SplitSeq(out, "\n") {
		if key, value, _ := strings.Cut(line, " "); remote == "" || key == "remote.origin.url" {
			remote = value
		}
	}
	if remote == "" {
		remote = strings.TrimSuffix(r.commonDir, string(filepath.Separator)+".git")
	}
	return r.remoteURI(remote), nil
}

var (
	// A remote's URL may follow the name of the helper that fetches it.
	urlRemote = regexp.MustCompile(`(?s)^(?:\w+::)?([a-zA-Z][\w+.-]*://.*)`)
	scpRemote = regexp.MustCompile(`^(?:[^/]*@|[^/.].*@)?[^/\\:]{2,}:`)
)

func (r *Repository) remoteURI(remote string) string {
	if m := urlRemote.FindStringSubmatch(remote); m != nil {
		return events.SafeURL(m[1])
	}
	if scpRemote.MatchString(remote) {
		host, path, _ := strings.Cut(events.SafeURL(remote), ":")
		return "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	if !filepath.IsAbs(remote) {
		remote = filepath.Join(r.Root, remote)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(remote), "/")}).String()
}
