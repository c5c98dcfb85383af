package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// stage is an index and an object store in a temporary folder. They take what
// git would otherwise write to the repository's own.
type stage struct {
	repo *Repository
	dir  string
}

func (r *Repository) newStage(dir string) (*stage, error) {
	s := &stage{r, dir}
	return s, errors.Join(
		os.MkdirAll(filepath.Join(s.objects(), "info"), 0o700),
		os.WriteFile(filepath.Join(s.objects(), "info", "alternates"), []byte(filepath.Join(r.commonDir, "objects")+"\n"), 0o600),
	)
}

func (s *stage) index() string   { return filepath.Join(s.dir, "index") }
func (s *stage) objects() string { return filepath.Join(s.dir, "objects") }

// command runs no hooks, since the stage's folder has none.
func (s *stage) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.hooksPath=" + s.dir}
	return command(ctx, dir, append(settings, args...)...)
}

func (s *stage) run(cmd *exec.Cmd) (string, error) {
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+s.index(), "GIT_OBJECT_DIRECTORY="+s.objects())
	return output(cmd)
}

// writeTree returns the tree of the checkout's files that a flag of 'git add' selects.
func (s *stage) writeTree(ctx context.Context, flag string) (string, error) {
	if err := copyIndex(s.index(), filepath.Join(s.repo.gitDir, "index")); err != nil {
		return "", err
	}
	if _, err := s.run(s.command(ctx, s.repo.Root, "add", flag)); err != nil {
		return "", err
	}
	return s.run(s.command(ctx, s.repo.Root, "write-tree"))
}

// copyIndex keeps the index's time, by which git tells which entries to distrust.
func copyIndex(to, from string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
