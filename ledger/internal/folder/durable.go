package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/events/atomicfile"
)

const tempSuffix = ".tmp"

// Stores and backups are their owner's alone.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// KeepPrivate takes away what others may do with a file or a folder. It does nothing
// where modes cannot be changed, as on a read-only disk.
func KeepPrivate(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&^DirMode != 0 {
		_ = os.Chmod(path, info.Mode().Perm()&DirMode)
	}
}

// WriteFile replaces a file atomically and durably, with one that only its owner may read. The caller holds the lock.
func WriteFile(path string, data []byte) error {
	return writeThrough(path+tempSuffix, path, data, FileMode)
}

// WriteFinal is [WriteFile] for a file that is never to change. What a crash
// leaves of one is taken away by the next in its folder.
func WriteFinal(path string, data []byte) error {
	return writeThrough(filepath.Join(filepath.Dir(path), "next"+tempSuffix), path, data, 0o400)
}

func writeThrough(temp, path string, data []byte, mode os.FileMode) error {
	if err := atomicfile.Replace(path, temp, data, mode); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(path))
}

// SyncTree makes a new folder and all in it durable and private.
func SyncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		KeepPrivate(path)
		if entry.IsDir() {
			return atomicfile.SyncDir(path)
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}
