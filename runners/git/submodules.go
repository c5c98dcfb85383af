package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// copySubmodules writes below top the files of a tree's submodules, from the copies that the checkout
// at home has. One whose commit is not there stays empty, as in a fresh clone.
func (s *Scratch) copySubmodules(ctx context.Context, home, top, listing string) error {
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		commit, isSubmodule := strings.CutPrefix(about, "160000 commit ")
		from, to := filepath.Join(home, path), filepath.Join(top, path)
		if _, err := os.Stat(filepath.Join(from, ".git")); !isSubmodule || err != nil || !filepath.IsLocal(path) {
			continue
		}
		inner, err := output(relocated(command(ctx, from, "ls-tree", "-r", "-z", commit)))
		if err != nil {
			continue
		}
		index := filepath.Join(s.dir, "submodule-index")
		read := relocated(s.stage.command(ctx, from, "--work-tree="+to, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit))
		read.Env = append(read.Env, "GIT_INDEX_FILE="+index)
		if _, err := output(read); err != nil {
			return err
		}
		if err := os.Remove(index); err != nil {
			return err
		}
		if err := s.copySubmodules(ctx, from, to, inner); err != nil {
			return err
		}
	}
	return nil
}
