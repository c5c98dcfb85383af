package bundle

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/benchledger/benchledger/runners/git"
)

// home returns a hash that tells a folder from others of its name. Within a checkout it is
// the same in every clone, so that a CI job or a worktree continues an implementation.
func home(ctx context.Context, dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if repo, err := git.Open(ctx, dir); err == nil { // one that git cannot read is as good as none
		source, sourceErr := repo.Source(ctx)
		if within, err := filepath.Rel(repo.Root, dir); err == nil && sourceErr == nil {
			dir = source + "\x00" + filepath.ToSlash(within)
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))
}
