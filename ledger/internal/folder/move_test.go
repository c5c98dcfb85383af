package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMovingAcrossDisksKeepsEveryFile(t *testing.T) {
	dir := t.TempDir()
	from, to := filepath.Join(dir, "from"), filepath.Join(dir, "to")
	require.NoError(t, os.MkdirAll(filepath.Join(from, "log", "empty"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(from, "log", "1.blk"), []byte("entries"), 0o644))
	require.NoError(t, moveAcrossDisks(from, to))

	text, err := os.ReadFile(filepath.Join(to, "log", "1.blk"))
	require.NoError(t, err)
	assert.Equal(t, "entries", string(text))
	assert.DirExists(t, filepath.Join(to, "log", "empty"))
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{to}, left)
}
