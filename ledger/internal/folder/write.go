package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"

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

// MakeDir makes a folder and those above it, durably: a loss of power that took one's name would take all below it.
func MakeDir(path string) error {
	parent := filepath.Dir(filepath.Clean(path))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return os.MkdirAll(path, DirMode) // which says if it is no folder
	}
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, DirMode); err != nil {
		return err
	}
	return atomicfile.SyncDir(parent)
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
		return SyncFile(path)
	})
}

// SyncFile makes durable what someone else wrote to a file.
func SyncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// ErrUnwritable is wrapped when a store's disk is full, read-only or failing.
var ErrUnwritable = errors.New("cannot be written")

// Unwritable says that a store cannot be written, and why. It returns nil for no cause.
func Unwritable(store string, cause error) error {
	if cause == nil || errors.Is(cause, ErrUnwritable) {
		return cause
	}
	return fmt.Errorf("the ledger at %s %w: %w", store, ErrUnwritable, cause)
}

// reserve is left free for the small files that opening and closing a store write.
const reserve = 1 << 20

// CheckRoom fails unless the disk has room for some more bytes. Refusing a write
// beforehand is much cheaper than recovering from half of one.
func CheckRoom(store string, need int64) error {
	usage, err := vfs.Default.GetDiskUsage(store)
	if err != nil || usage.TotalBytes == 0 || usage.AvailBytes >= uint64(need)+reserve {
		return nil //nolint:nilerr // a file system that does not say is left to fail the write
	}
	return Unwritable(store, fmt.Errorf("its disk is full (no space left: %d KiB are free, and %d KiB are needed); free some and try again",
		usage.AvailBytes>>10, (need+reserve)>>10))
}

// CheckWritable fails if the store's disk is full or takes no new file. The caller holds the lock.
func CheckWritable(store string) error {
	probe := filepath.Join(store, "probe"+tempSuffix)
	if err := CheckRoom(store, 0); err != nil {
		return err
	}
	err := os.WriteFile(probe, []byte{0}, FileMode)
	if removed := os.Remove(probe); err == nil {
		err = removed
	}
	if failure, ok := errors.AsType[*os.PathError](err); ok { // the probe's name would only puzzle
		err = failure.Err
	}
	return Unwritable(store, err)
}
