package git

import (
	"context"
	"errors"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Source returns the URI of the remote "origin", else of the first remote, else
// of the repository's own folder. It never holds credentials.
func (r *Repository) Source(ctx context.Context) (string, error) {
	out, err := output(command(ctx, r.Root, "config", "--get-regexp", `^remote\..*\.url$`))
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) { // 1 is "no match"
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
	// A password may hold "@" or "/", so all up to the last "@" goes.
	urlRemote = regexp.MustCompile(`^(?:\w+::)?([a-zA-Z][\w+.-]*://)(?:[^/?#][^?#]*@|[^/]*@)?([^?#]*)`)
	scpRemote = regexp.MustCompile(`^(?:[^/]*@)?([^/\\:]{2,}):/?(.*)$`)
)

func (r *Repository) remoteURI(remote string) string {
	if m := urlRemote.FindStringSubmatch(remote); m != nil {
		return m[1] + m[2]
	}
	if m := scpRemote.FindStringSubmatch(remote); m != nil {
		return "ssh://" + m[1] + "/" + m[2]
	}
	if !filepath.IsAbs(remote) {
		remote = filepath.Join(r.Root, remote)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(remote), "/")}).String()
}
