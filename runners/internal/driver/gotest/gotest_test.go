//go:build unix

package gotest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver"
)

func TestCodeOfTheCheckoutIsRefused(t *testing.T) {
	home, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(home, link))
	top := filepath.Join(home, ".git", "tree")
	for dir, refused := range map[string]bool{top + "/a": false, home + "/cache/a": false, "": false, home + "/a": true, link + "/a": true} {
		_, err := Driver.Whole(t.Context(), &driver.Tree{
			Argv: []string{"go", "test", "-bench", "."}, Top: top, Dir: top, HomeTop: home, HomeDir: home,
			Run: func(_ context.Context, c driver.Command) ([]byte, error) {
				if c.Argv[1] == "env" {
					return []byte("/go\n" + home + "/cache\n"), nil
				}
				return []byte(dir + "\ta\n"), nil
			},
		})
		assert.Equal(t, refused, err != nil, "%s: %v", dir, err)
	}
}
