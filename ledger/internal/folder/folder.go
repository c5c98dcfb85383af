// Package folder owns the store's directory: its format version, its lock, its
// room on the disk and the small files beside the log.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// Format is the newest store format that this release reads and the one it writes.
const Format = 2

// Branches is the folder in which pull and push keep their cache. It may be there before the store is.
const Branches = "branches"

const (
	formatFile = "format"
	formatLine = "benchledger store format %d\n"
	lockFile   = "lock"
	ignoreFile = ".gitignore"
)

var formatAdvice = fmt.Sprintf("If no later release has used the store, write the line %q into it", strings.TrimSpace(fmt.Sprintf(formatLine, Format)))

// ErrNoStore means that the directory holds no store.
var ErrNoStore = errors.New("no ledger")

// Folder is a store directory, locked against other processes. JetStream takes
// no lock of its own, and two servers on one directory lose messages.
type Folder struct {
	Path string
	*Lock
	// marked says that the format file is known to name [Format].
	marked bool
}

// Open locks the store at path, making it first if create is set.
func Open(ctx context.Context, path string, create bool, p LockWait) (*Folder, error) {
	err := checkFormat(path)
	if errors.Is(err, ErrNoStore) && create {
		err = claim(path)
	}
	if err != nil {
		return nil, err
	}
	KeepPrivate(path)
	f := &Folder{Path: path}
	if f.Lock, err = Acquire(ctx, path, p); err != nil {
		return nil, fmt.Errorf("lock the ledger at %s: %w", path, err)
	}
	err = checkFormat(path)
	if errors.Is(err, ErrNoStore) && create {
		err = Unwritable(path, initialise(path))
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Mark gives an older store this release's format, which the caller does before it writes to the log.
// A store that is only read stays as it is.
func (f *Folder) Mark() error {
	if f.marked {
		return nil
	}
	file, line := filepath.Join(f.Path, formatFile), fmt.Sprintf(formatLine, Format)
	text, err := os.ReadFile(file)
	if err != nil || string(text) != line {
		err = WriteFile(file, []byte(line))
	}
	f.marked = err == nil
	return Unwritable(f.Path, err)
}

// Exists reports whether there is a store at path, sound or not.
func Exists(path string) bool { return !errors.Is(checkFormat(path), ErrNoStore) }

func checkFormat(path string) error {
	file := filepath.Join(path, formatFile)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		// The format file comes first, so only a store that has just been made lacks it at one look and has a log at the next.
		if _, err := os.Stat(filepath.Join(path, "log", "jetstream")); err == nil {
			if _, err := os.Stat(file); err != nil {
				return fmt.Errorf("%s is missing from a store that has a log. %s", file, formatAdvice)
			}
			return checkFormat(path)
		}
		return fmt.Errorf("%w at %s", ErrNoStore, path)
	}
	if err != nil {
		return err
	}
	var version int
	if _, err := fmt.Sscanf(string(text), formatLine, &version); err != nil || version < 1 {
		return fmt.Errorf("%s does not name a store format: it holds %.60q. %s", file, text, formatAdvice)
	}
	if version > Format {
		return fmt.Errorf("the ledger at %s has store format %d, and this benchledger reads up to format %d: upgrade benchledger", path, version, Format)
	}
	return nil
}

// claim makes the directory, and refuses one that holds someone else's files:
// a store hides all of its directory from git.
func claim(path string) error {
	if err := MakeDir(path); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	ours := []string{lockFile, formatFile + tempSuffix, ignoreFile, ignoreFile + tempSuffix, "lost+found", Branches}
	for _, entry := range entries {
		// Another process may have made the store since we last looked.
		if !slices.Contains(ours, entry.Name()) && checkFormat(path) != nil {
			return fmt.Errorf("%s holds %s but has no %q file, so it is not a ledger: choose a new or empty folder", path, entry.Name(), formatFile)
		}
	}
	return nil
}

func initialise(path string) error {
	ignore := filepath.Join(path, ignoreFile)
	if _, err := os.Stat(ignore); err != nil {
		if err := WriteFile(ignore, []byte("*\n")); err != nil {
			return err
		}
	}
	if err := WriteFile(filepath.Join(path, formatFile), fmt.Appendf(nil, formatLine, Format)); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(path))
}

// Lock keeps other processes out of a directory. The system releases it when its
// process ends, so none is ever stale.
type Lock struct{ file, dir *flock.Flock }

// LockWait says how to wait for a lock.
type LockWait struct {
	// Waiting is called once, after a second, and has returned before the wait ends.
	Waiting func()
	// Limit is when to give up.
	Limit time.Duration
}

// Acquire locks a directory's lock file and, where the system can, the directory
// itself. So someone who takes the file for stale and deletes it lets nobody in.
func Acquire(ctx context.Context, path string, p LockWait) (*Lock, error) {
	waiting, cancel := context.WithTimeout(ctx, p.Limit)
	defer cancel()
	told := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		defer close(told)
		p.Waiting()
	})
	defer func() {
		if !timer.Stop() {
			<-told
		}
	}()
	const poll = 3 * time.Millisecond
	l := &Lock{flock.New(filepath.Join(path, lockFile), flock.SetPermissions(FileMode)), flock.New(path, flock.SetFlag(os.O_RDONLY))}
	var held bool
	if runtime.GOOS != "windows" {
		held, _ = l.dir.TryLockContext(waiting, poll) // some network file systems lock only files
	}
	_, err := l.file.TryLockContext(waiting, poll)
	switch {
	case err == nil, held && waiting.Err() == nil: // the file cannot be made on a disk that takes no writes
		return l, nil
	case waiting.Err() != nil && ctx.Err() == nil:
		err = fmt.Errorf("another process has held it for %s; end that process, or let it finish. Deleting the lock file does not help: a lock ends with its process", p.Limit)
	}
	return nil, errors.Join(err, l.Close())
}

// Close releases the lock.
func (l *Lock) Close() error { return errors.Join(l.file.Close(), l.dir.Close()) }
