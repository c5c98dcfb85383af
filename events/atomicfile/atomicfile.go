// Package atomicfile replaces a file so that a reader, or a crash, finds the old content or the new,
// whole. Unlike github.com/google/renameio, it works on Windows. It is under events since that
// is what both the ledger and the runners may import.
package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
)

// Replace writes data to temp, which is in the same folder as path, syncs it and renames it to path.
// Whatever an earlier crash left at temp is dropped. The new name is durable after [SyncDir].
func Replace(path, temp string, data []byte, mode fs.FileMode) error {
	if err := os.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return Write(path, temp, mode, func(file *os.File) error {
		_ = file.Chmod(mode) // it only undoes the umask, and some file systems have no modes
		_, err := file.Write(data)
		return err
	})
}

// Write is [Replace] for content that comes in pieces. temp must not exist, and the umask applies.
func Write(path, temp string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = cmp.Or(fill(file), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // it may be what fills the disk
	}
	return err
}

// SyncDir makes a directory's entries durable, where the system allows it.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
