package runners

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/git"
	"github.com/benchledger/benchledger/runners/internal/child"
)

// describeCommits gives each context of harness output its commit's subject and author, since a server that
// sends alerts has no repository to ask. Nothing is judged by them, so a failure is only a warning.
func (r *recorder) describeCommits(ctx context.Context, repo *git.Repository, commits map[string]git.Commit) {
	contexts := map[string][]*events.Context{}
	for _, p := range r.parts {
		for _, s := range p.sections {
			if commit, known := commits[s.context.Revision.Key]; known && !p.opened.Keyed {
				contexts[commit.ID] = append(contexts[commit.ID], s.context)
			}
		}
	}
	if len(contexts) == 0 {
		return
	}
	cmd := exec.CommandContext(ctx, "git", "--no-replace-objects", "rev-list", "--no-walk", "--stdin", "--encoding=UTF-8", "--format=%x00%H%x00%s%x00%an%x00")
	cmd.Dir, cmd.Env = repo.Root, append(child.WithoutCredentials(os.Environ()), "GIT_NO_LAZY_FETCH=1")
	cmd.Stdin = strings.NewReader(strings.Join(slices.Collect(maps.Keys(contexts)), "\n") + "\n")
	out, err := cmd.Output()
	if err != nil {
		r.warnf("going on without the commit's subject and author: git rev-list: %v", err)
		return
	}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 4; fields = fields[4:] {
		for _, c := range contexts[fields[1]] {
			c.Commit = &events.Commit{Subject: commitText(fields[2]), Author: commitText(fields[3])}
		}
	}
}

// commitText is cut last, so that no part of a URL's password is left.
func commitText(text string) string {
	text = events.SafeText(strings.ToValidUTF8(text, "\uFFFD"))
	return strings.ToValidUTF8(text[:min(len(text), events.MaxCommitTextBytes)], "")
}
