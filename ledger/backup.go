package ledger

import (
	"context"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/backup"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Entries visits the log's entries after the given number of them, as they are
// stored. It is what a backup copies. In a damaged log it visits what it can and
// then returns the damage.
func (l *Ledger) Entries(ctx context.Context, after uint64, visit func(entry []byte) error) error {
	head, err := l.head(ctx)
	if err != nil {
		return err
	}
	if after < head.Sequence {
		err = l.journal.Entries(ctx, after, head, visit)
	}
	if d := l.Damage(); d != nil && (err == nil || ProblemOf(err).Damage != nil) {
		return d
	}
	return err
}

// LogEnd says how far a log goes.
type LogEnd struct {
	Events  uint64 `json:"events"`
	Entries uint64 `json:"entries"`
	// Head is the hash of the last entry, which covers all before it.
	Head events.Digest `json:"head"`
}

func endOf(h journal.Head) LogEnd { return LogEnd{h.Position, h.Sequence, h.Hash} }

// BackedUp is what [Backup] did, and how far the backup now goes.
type BackedUp struct {
	LogEnd
	NewEvents   uint64 `json:"new_events"`
	NewSegments int    `json:"new_segments"`
	NewBytes    int64  `json:"new_bytes"`
	// Mended lists what was wrong with the backup, and has been written again.
	Mended []string `json:"mended"`
}

// Backup checks the backup in dir, which it makes if there is none, and adds what
// a ledger has beyond it. Writes go on meanwhile. Of the options it uses
// LockTimeout, Notify and Progress.
func Backup(ctx context.Context, from Auditor, dir string, o Options) (BackedUp, error) {
	done, err := backupWriter(dir, o).Update(ctx, from.Entries)
	return BackedUp{endOf(done.Head), done.Events, done.Segments, done.Bytes, done.Mended}, err
}

func backupWriter(dir string, o Options) *backup.Writer {
	o.fillIn()
	return &backup.Writer{Dir: dir, Patience: o.patience(dir), Progress: func(h journal.Head) { o.Progress("backing up", h.Position, 0) }}
}

// KeepBackup is [Backup] after each write, with at least a pause between two, until
// ctx ends, and then once more. report is told the outcome of each; one that fails is tried again.
func (l *Ledger) KeepBackup(ctx context.Context, dir string, pause time.Duration, report func(BackedUp, error)) {
	w := backupWriter(dir, Options{Notify: l.options.Notify})
	update := func(ctx context.Context) error {
		done, err := w.Update(ctx, l.Entries)
		if ctx.Err() == nil || err == nil {
			report(BackedUp{endOf(done.Head), done.Events, done.Segments, done.Bytes, done.Mended}, err)
		}
		return err
	}
	for ctx.Err() == nil {
		changed := l.worker.Changed()
		err := update(ctx)
		sleep(ctx, pause)
		if err == nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := update(last); err != nil && last.Err() != nil {
		report(BackedUp{}, err)
	}
}

// BackupFault is a file of a backup that is damaged, or entries that no file has.
// It has the strings File, which is empty in the second case, and Cause.
type BackupFault = backup.Fault

// BackupVerification is what [VerifyBackup] found.
type BackupVerification struct {
	OK bool `json:"ok"`
	LogEnd
	Segments int           `json:"segments"`
	Faults   []BackupFault `json:"faults"`
	// Lost lists the positions that none of its files has.
	Lost []Span `json:"lost"`
}

// VerifyBackup checks every file of a backup, and the hash chain through them. It needs no store.
func VerifyBackup(ctx context.Context, dir string) (BackupVerification, error) {
	v, _, err := readBackup(ctx, dir)
	return v, err
}

func readBackup(ctx context.Context, dir string) (BackupVerification, *journal.Survey, error) {
	f, err := backup.Read(ctx, dir)
	if err != nil {
		return BackupVerification{}, nil, err
	}
	s, faults, err := f.Survey(ctx)
	if err != nil {
		return BackupVerification{}, nil, err
	}
	lost, _ := s.Lost()
	return BackupVerification{len(faults) == 0, endOf(f.Head()), f.Segments(), faults, lost}, s, nil
}
