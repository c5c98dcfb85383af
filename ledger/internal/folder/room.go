package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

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
