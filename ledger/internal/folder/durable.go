package folder

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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

// WriteFile replaces a file atomically and durably. The caller holds the lock.
func WriteFile(path string, data []byte) error {
	return writeThrough(path+tempSuffix, path, data, FileMode)
}

// WriteSecret is [WriteFile] for a file that only its owner may read.
func WriteSecret(path string, data []byte) error {
	return writeThrough(path+tempSuffix, path, data, 0o600)
}

// WriteFinal is [WriteFile] for a file that is never to change. What a crash
// leaves of one is taken away by the next in its folder.
func WriteFinal(path string, data []byte) error {
	temp := filepath.Join(filepath.Dir(path), "next"+tempSuffix)
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	return writeThrough(temp, path, data, 0o400)
}

func writeThrough(temp, path string, data []byte, mode os.FileMode) error {
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = os.Remove(f.Name()) // it may be what fills the disk
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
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
