package ledger_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, data, 0o666))
}

func remove(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		require.NoError(t, os.RemoveAll(path))
	}
}

// replace makes a folder a copy of another, with the files' times.
func replace(t *testing.T, dir, with string) {
	t.Helper()
	remove(t, dir)
	require.NoError(t, os.CopyFS(dir, os.DirFS(with)))
	for _, path := range files(t, with, "*") {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.NoError(t, os.Chtimes(dir+path[len(with):], info.ModTime(), info.ModTime()))
	}
}

// files lists the files under dir whose names match a glob.
func files(t *testing.T, dir, glob string) (paths []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(glob, filepath.Base(path)); err == nil && matches && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func flip(t *testing.T, path string, offset int) {
	t.Helper()
	data := read(t, path)
	data[offset] ^= 0x10
	write(t, path, data)
}

// rot flips a bit and leaves the file's time alone, as a failing disk does.
func rot(t *testing.T, path string, offset int) {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	flip(t, path, offset)
	require.NoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// cloned returns a closed store with a copy of the files of s.
func cloned(t *testing.T, s *Store) *Store {
	clone := s.In(t, Project)
	clone.Dir, clone.Notices, clone.Ledger = Scratch(t), &Notices{}, nil
	replace(t, clone.Dir, s.Dir)
	t.Cleanup(func() {
		if clone.Ledger != nil {
			clone.MustClose()
		}
	})
	return clone
}
