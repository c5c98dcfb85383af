package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WorkingTree returns the tree id of the tracked files as they are on disk, and
// whether they differ from head, the commit at HEAD. Untracked files do not count.
func (r *Repository) WorkingTree(ctx context.Context, head Commit) (tree string, dirty bool, err error) {
	status, err := output(command(ctx, r.Root, "status", "--porcelain=v2", "--untracked-files=no", "--no-renames"))
	if err != nil || status == "" {
		return head.Tree, false, err
	}
	if tree, err = r.writeTree(ctx); err != nil {
		return "", false, err
	}
	return tree, tree != head.Tree || hasEditedSubmodule(status), nil
}

// hasEditedSubmodule finds the one change that a tree id does not show.
func hasEditedSubmodule(status string) bool {
	for line := range strings.Lines(status) {
		if f := strings.Fields(line); len(f) > 2 && (strings.HasPrefix(f[2], "S.M") || strings.HasPrefix(f[2], "SCM")) {
			return true
		}
	}
	return false
}

// writeTree stages the tracked files in a scratch index and object store.
func (r *Repository) writeTree(ctx context.Context) (tree string, err error) {
	scratch, err := os.MkdirTemp("", "benchledger-tree-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	index, objects := filepath.Join(scratch, "index"), filepath.Join(scratch, "objects")
	if err := errors.Join(
		copyIndex(index, filepath.Join(r.gitDir, "index")),
		os.MkdirAll(filepath.Join(objects, "info"), 0o700),
		os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(filepath.Join(r.commonDir, "objects")+"\n"), 0o600),
	); err != nil {
		return "", err
	}
	run := func(args ...string) (string, error) {
		settings := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.hooksPath=" + scratch}
		cmd := command(ctx, r.Root, append(settings, args...)...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects)
		return output(cmd)
	}
	if _, err := run("add", "--update"); err != nil {
		return "", err
	}
	return run("write-tree")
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
