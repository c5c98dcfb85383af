package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const (
	scratchPrefix = "benchledger-worktrees-"
	scratchLock   = "in-use.lock"
)

// Scratch is a temporary folder of linked worktrees. They have detached heads
// and run no hooks, so the user's checkout, index and refs stay as they are.
type Scratch struct {
	repo *Repository
	dir  string
	// lock is held for as long as this process lives, which tells others not to prune.
	lock  *flock.Flock
	stage *stage
}

// NewScratch makes a Scratch, and removes those that killed processes left behind.
func (r *Repository) NewScratch() (*Scratch, error) {
	r.prune()
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	s := &Scratch{repo: r, dir: dir, lock: flock.New(filepath.Join(dir, scratchLock))}
	err = s.lock.Lock()
	if err == nil {
		s.stage, err = r.newStage(dir)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Snapshot returns the tree of the user's files as they are on disk, with the
// untracked ones that are not ignored. Only this Scratch can check it out.
func (s *Scratch) Snapshot(ctx context.Context) (string, error) {
	status, err := s.repo.status(ctx)
	if err == nil && hasEditedSubmodule(status) {
		err = errors.New("a submodule has uncommitted changes, which a worktree would lack; commit them there")
	}
	if err != nil {
		return "", err
	}
	return s.stage.writeTree(ctx, "--all")
}

// Add makes a worktree at a commit, with the files of a tree and of its submodules, and returns its top folder.
func (s *Scratch) Add(ctx context.Context, name string, commit Commit, tree string) (string, error) {
	ctx = context.WithoutCancel(ctx) // a git that is killed here leaves half a worktree
	top, err := s.add(ctx, name, commit, tree)
	if _, none := os.Stat(filepath.Join(top, ".gitmodules")); err != nil || none != nil {
		return top, err
	}
	listing, err := s.stage.run(s.stage.command(ctx, s.repo.Root, "ls-tree", "-r", "-z", tree))
	if err != nil {
		return top, err
	}
	return top, s.cloneSubmodules(ctx, s.repo.Root, top, listing)
}

func (s *Scratch) add(ctx context.Context, name string, commit Commit, tree string) (string, error) {
	top := filepath.Join(s.dir, name, s.repo.Name)
	add := s.stage.command(ctx, s.repo.Root, "--git-dir="+s.repo.gitDir, "worktree", "add", "--quiet", "--detach", top, commit.ID)
	add.Env = append(WithoutLocation(add.Env), "GIT_NO_LAZY_FETCH=0") // a partial clone has to fetch the files
	if _, err := output(add); err != nil || tree == commit.Tree {
		return top, err
	}
	// The worktree's own index must not name objects that the repository lacks.
	gitDir, err := output(relocated(command(ctx, top, "rev-parse", "--absolute-git-dir")))
	if err != nil {
		return top, err
	}
	if err := copyIndex(s.stage.index(), filepath.Join(gitDir, "index")); err != nil {
		return top, err
	}
	_, err = s.stage.run(relocated(s.stage.command(ctx, top, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)))
	return top, err
}

func relocated(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = WithoutLocation(cmd.Env)
	return cmd
}

// WithoutLocation drops the variables that point git at the user's checkout, as
// they do inside a hook, from an environment that is meant for another worktree.
func WithoutLocation(env []string) []string {
	return slices.DeleteFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_PREFIX"
	})
}

// Close removes the worktrees.
func (s *Scratch) Close() error {
	return errors.Join(s.lock.Close(), s.repo.removeScratch(s.dir))
}

// scratchWorktrees maps git's record of each worktree of a Scratch to the
// folder of that Scratch. 'git worktree prune' would also take the user's.
func (r *Repository) scratchWorktrees() map[string]string {
	found, records := map[string]string{}, filepath.Join(r.commonDir, "worktrees")
	entries, _ := os.ReadDir(records) // there may be none
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		link, err := os.ReadFile(filepath.Join(record, "gitdir"))
		path := strings.TrimSpace(string(link)) // SCRATCH/NAME/REPOSITORY/.git
		if !filepath.IsAbs(path) {
			path = filepath.Join(record, path)
		}
		if dir := filepath.Join(path, "..", "..", ".."); err == nil && strings.HasPrefix(filepath.Base(dir), scratchPrefix) {
			found[record] = dir
		}
	}
	return found
}

// prune does what it can: a leftover is no reason not to measure.
func (r *Repository) prune() {
	for record, dir := range r.scratchWorktrees() {
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(record)
			continue
		}
		lock := flock.New(filepath.Join(dir, scratchLock), flock.SetFlag(os.O_RDWR)) // a folder without one is not ours
		if free, _ := lock.TryLock(); free && lock.Close() == nil {
			_ = r.removeScratch(dir)
		}
	}
}

func (r *Repository) removeScratch(dir string) error {
	err := os.RemoveAll(dir)
	if err != nil { // builds leave read-only folders, as Go's module cache does
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		err = os.RemoveAll(dir)
	}
	for record, owner := range r.scratchWorktrees() {
		if filepath.Base(owner) == filepath.Base(dir) { // git resolves symbolic links above it
			err = errors.Join(err, os.RemoveAll(record))
		}
	}
	_ = os.Remove(filepath.Join(r.commonDir, "worktrees")) // only if it is empty, as git does
	return err
}
