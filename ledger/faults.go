package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// resume readies a store whose disk has failed it for writing again, or says why
// it cannot be written yet. The caller holds l.writing.
func (l *Ledger) resume(ctx context.Context) error {
	if l.journal.Stopped() != nil {
		err := l.journal.Resume(ctx)
		if l.worker.Checkpoint().Position < l.journal.Head().Position {
			l.current.Store(false)
		}
		if err != nil {
			return err
		}
	}
	if l.worker.Unwritable() == nil {
		return nil
	}
	if err := folder.CheckWritable(l.folder.Path); err != nil {
		return err
	}
	l.views.Lock()
	defer l.views.Unlock()
	l.current.Store(false)
	if err := l.worker.Reopen(); err != nil {
		return err
	}
	return folder.Unwritable(l.folder.Path, l.worker.Unwritable())
}

// Writable returns why a write would be refused just now, or nil. The error is a
// [*Damage] or wraps [ErrUnwritable]. It waits for no write.
func (l *Ledger) Writable(ctx context.Context) error {
	if d := l.Damage(); d != nil {
		return d
	}
	stopped := l.journal.Stopped()
	if stopped != nil && l.writing.TryLock() {
		defer l.writing.Unlock()
		return l.resume(ctx)
	}
	if stopped != nil {
		return stopped
	}
	return folder.CheckRoom(l.folder.Path, 0)
}

// appendTime never goes back, whatever the clock does. The caller holds l.writing.
func (l *Ledger) appendTime() int64 {
	const tolerated = time.Minute // machines of one cluster differ by less
	now, last := l.options.Now().UnixNano(), l.journal.Head().Time
	behind := time.Duration(last - now)
	if behind > tolerated && !l.clockBehind {
		l.options.Notify(fmt.Sprintf("the clock is %s behind the log's last entry, of %s; new events are given that time until the clock has caught up",
			behind.Round(time.Second), time.Unix(0, last).UTC().Format(time.RFC3339)))
	}
	l.clockBehind = behind > tolerated
	return max(now, last)
}
