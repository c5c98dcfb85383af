package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// cloneSubmodules fills in below top the submodules of a tree's listing, from those of the checkout at
// home, whose objects they share. One whose commit is not there stays empty, as in a fresh clone.
func (s *Scratch) cloneSubmodules(ctx context.Context, home, top, listing string) error {
	git := func(dir string, args ...string) (string, error) {
		return output(relocated(s.stage.command(ctx, dir, args...)))
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		commit, isSubmodule := strings.CutPrefix(about, "160000 commit ")
		from, to := filepath.Join(home, path), filepath.Join(top, path)
		if _, err := os.Stat(filepath.Join(from, ".git")); !isSubmodule || err != nil || !filepath.IsLocal(path) {
			continue
		}
		inner, err := git(from, "ls-tree", "-r", "-z", commit)
		if err != nil {
			continue
		}
		if _, err := git(top, "clone", "--quiet", "--shared", "--no-checkout", "--", from, to); err != nil {
			return err
		}
		if _, err := git(to, "checkout", "--quiet", "--detach", commit); err != nil {
			return err
		}
		if err := s.cloneSubmodules(ctx, from, to, inner); err != nil {
			return err
		}
	}
	return nil
}
