package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Commit is what git knows of a revision.
type Commit struct {
	ID, Tree string
	// Time is the committer's.
	Time time.Time
	// Parents are the true ones, even where a shallow clone lacks them.
	Parents []string
}

// firstParent is empty for a root.
func (c Commit) firstParent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// Commits resolves revision names, such as ids, tags and HEAD, with one git
// process. A name that is unknown, ambiguous or no commit is left out.
func (r *Repository) Commits(ctx context.Context, names ...string) (map[string]Commit, error) {
	var asked []string
	var request strings.Builder
	for _, name := range names {
		if name != "" && !strings.ContainsFunc(name, unicode.IsControl) {
			asked = append(asked, name)
			request.WriteString(name + "^{commit}\n")
		}
	}
	if len(asked) == 0 {
		return map[string]Commit{}, nil
	}
	cmd := command(ctx, r.Root, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(request.String())
	out, err := output(cmd)
	if err != nil {
		return nil, err
	}
	commits := make(map[string]Commit, len(asked))
	for _, name := range asked {
		var header string
		header, out, _ = strings.Cut(out, "\n")
		id, sizeText, _ := strings.Cut(header, " commit ")
		size, err := strconv.Atoi(sizeText)
		if err != nil { // "NAME missing" or "NAME ambiguous"
			continue
		}
		if size > len(out) {
			return nil, fmt.Errorf("git cat-file: commit %s is cut short", id)
		}
		commits[name] = parseCommit(id, out[:size])
		out = strings.TrimPrefix(out[size:], "\n")
	}
	return commits, nil
}

// File returns what a commit has at the path of a file in the checkout. It is empty if there is no such file.
func (r *Repository) File(ctx context.Context, commit Commit, path string) (string, error) {
	cmd := command(ctx, filepath.Dir(path), "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	cmd.Stdin = strings.NewReader(commit.ID + ":./" + filepath.Base(path) + "\n")
	out, err := output(cmd)
	if text, found := strings.CutPrefix(out, "blob\n"); found {
		return text, err
	}
	return "", err
}

func parseCommit(id, object string) Commit {
	commit := Commit{ID: id}
	headers, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		case "committer": // NAME <EMAIL> SECONDS ZONE
			text, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
			if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
				commit.Time = time.Unix(seconds, 0).UTC()
			}
		}
	}
	return commit
}
