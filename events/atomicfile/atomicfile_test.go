package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events/atomicfile"
)

func TestReplaceLeavesOnlyTheFile(t *testing.T) {
	dir := t.TempDir()
	path, temp := filepath.Join(dir, "file"), filepath.Join(dir, "file.tmp")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.WriteFile(temp, []byte("left by a crash"), 0o400))

	require.NoError(t, atomicfile.Replace(path, temp, []byte("new"), 0o600))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "new", string(data))
	assert.NoFileExists(t, temp)

	assert.Error(t, atomicfile.Replace(dir, temp, []byte("new"), 0o600), "a folder cannot be replaced")
	assert.NoFileExists(t, temp)
}
