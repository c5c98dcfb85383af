package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Lock keeps other processes out of a directory. The system releases it when its
// process ends, so none is ever stale.
type Lock struct{ file, dir *flock.Flock }

// Patience says how to wait for a lock.
type Patience struct {
	// Waiting is called once, after a second, and has returned before the wait ends.
	Waiting func()
	// Limit is when to give up.
	Limit time.Duration
}

// Acquire locks a directory's lock file and, where the system can, the directory
// itself. So someone who takes the file for stale and deletes it lets nobody in.
func Acquire(ctx context.Context, path string, p Patience) (*Lock, error) {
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
