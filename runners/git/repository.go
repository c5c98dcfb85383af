// Package git asks the git program for the facts that place a result in a
// project's history. It never changes the repository that it reads, except to
// list the temporary worktrees of a [Scratch] there for as long as they exist.
// A [Mirror] reads and adds to a branch of a remote, in a repository of its own.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
)

// ErrNoRepository says that a folder is in no checkout, or that git is not installed.
var ErrNoRepository = errors.New("not in a git checkout")

// Repository is a checkout.
type Repository struct {
	// Root is the checkout's top folder.
	Root string
	// Name is the name of the repository's folder: in a linked worktree, the main one's.
	Name string

	// gitDir belongs to this worktree, and commonDir to all of them.
	gitDir, commonDir string
	shallow           bool
}

// Open finds the checkout that holds dir, with one git process. An empty dir is
// the current folder. The error is [ErrNoRepository] if there is none; any other
// means that git refused to read it, as when another user owns it.
func Open(ctx context.Context, dir string) (*Repository, error) {
	out, err := output(command(ctx, dir, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository"))
	if err != nil {
		if errors.Is(err, exec.ErrNotFound) || strings.Contains(err.Error(), "not a git repository") ||
			strings.Contains(err.Error(), "must be run in a work tree") {
			return nil, ErrNoRepository
		}
		return nil, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 4 {
		return nil, fmt.Errorf("git rev-parse: expected four lines, got %q", out)
	}
	r := &Repository{Root: filepath.Clean(paths[0]), gitDir: filepath.Clean(paths[1]), commonDir: filepath.Clean(paths[2])}
	r.Name, r.shallow = filepath.Base(r.Root), paths[3] == "true"
	if !filepath.IsAbs(r.commonDir) { // only a main worktree's is given as a relative path
		r.commonDir = r.gitDir
	}
	if r.commonDir != r.gitDir {
		r.Name = mainName(r.commonDir)
	}
	return r, nil
}

// Shared returns the folder that all of the repository's worktrees have in common, which is usually .git.
func (r *Repository) Shared() string { return r.commonDir }

// Worktrees returns the top of each of the repository's checkouts, the main one first.
func (r *Repository) Worktrees(ctx context.Context) (tops []string, err error) {
	if _, err := os.Stat(filepath.Join(r.commonDir, "worktrees")); err == nil { // most have none, and are spared a process
		out, err := output(command(ctx, r.Root, "worktree", "list", "--porcelain"))
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(out, "\n") {
			if top, ok := strings.CutPrefix(line, "worktree "); ok {
				tops = append(tops, filepath.Clean(top))
			}
		}
	}
	if !slices.Contains(tops, r.Root) {
		tops = append(tops, r.Root)
	}
	return tops, nil
}

// mainName names a repository after NAME/.git, NAME/.bare or NAME.git.
func mainName(commonDir string) string {
	name := filepath.Base(commonDir)
	if name == ".git" || name == ".bare" {
		return filepath.Base(filepath.Dir(commonDir))
	}
	return strings.TrimSuffix(name, ".git")
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	// Messages are matched in English. The rest stops git from refreshing the
	// index, a partial clone from fetching a revision that it lacks, and replace
	// refs and grafts from showing a history that other clones do not have.
	cmd.Env = append(child.WithoutCredentials(os.Environ()), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=")
	return cmd
}

// output runs cmd and returns what it printed, without the last newline.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint := strings.Join(strings.Fields(string(exit.Stderr)), " ") // its later lines have git's advice
		err = fmt.Errorf("%.2000s (%w)", events.SafeText(complaint), err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(cmd.Args, " "), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// lookup is [output] for a command that exits 1 when it finds nothing.
func lookup(cmd *exec.Cmd) (string, error) {
	out, err := output(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}

// Subfolder returns the path from the checkout's top to dir, a folder in it.
func (r *Repository) Subfolder(ctx context.Context, dir string) (string, error) {
	prefix, err := output(command(ctx, dir, "rev-parse", "--show-prefix"))
	return filepath.FromSlash(prefix), err
}
