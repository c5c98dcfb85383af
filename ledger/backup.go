package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/internal/backup"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
)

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
	// NewFiles counts contests' private files.
	NewFiles int `json:"new_private_files,omitzero"`
	// Mended lists what was wrong with the backup, and has been written again.
	Mended []string `json:"mended"`
}

// Backup checks the backup in dir, which it makes if there is none, and adds what
// a ledger has beyond it. Writes go on meanwhile. Of the options it uses
// LockTimeout, Notify and Progress.
func Backup(ctx context.Context, from Auditor, dir string, o Options) (BackedUp, error) {
	return updateBackup(ctx, backupWriter(dir, o), from, map[events.Digest]bool{})
}

func updateBackup(ctx context.Context, w *backup.Writer, from Auditor, soundFiles map[events.Digest]bool) (BackedUp, error) {
	// Files go in before the events that name them, so that a backup which is cut short still restores.
	early := 0
	w.BeforeSegment = func() {
		copied, _ := backUpFiles(ctx, from, w.Dir, soundFiles) // the last call reports what is still lacking
		early += copied
	}
	log, err := w.Update(ctx, from.Entries)
	done := BackedUp{LogEnd: endOf(log.Head), NewEvents: log.Events, NewSegments: log.Segments, NewBytes: log.Bytes, Mended: log.Mended}
	if err == nil {
		done.NewFiles, err = backUpFiles(ctx, from, w.Dir, soundFiles)
	}
	done.NewFiles += early
	return done, err
}

func backupWriter(dir string, o Options) *backup.Writer {
	o.fillIn()
	return &backup.Writer{Dir: dir, LockWait: o.lockWait(dir), Progress: func(h journal.Head) { o.Progress("backing up", h.Position, 0) }}
}

// KeepBackup is [Backup] after each write, with at least a pause between two, until
// ctx ends, and then once more. report is told the outcome of each; one that fails is tried again.
func (l *Ledger) KeepBackup(ctx context.Context, dir string, pause time.Duration, report func(BackedUp, error)) {
	w, soundFiles := backupWriter(dir, Options{Notify: l.options.Notify}), map[events.Digest]bool{}
	update := func(ctx context.Context) error {
		done, err := updateBackup(ctx, w, l, soundFiles)
		if ctx.Err() == nil || err == nil {
			report(done, err)
		}
		return err
	}
	for ctx.Err() == nil {
		changed := l.worker.Changed()
		err := update(ctx)
		sleep(ctx, pause)
		if err == nil {
			await(ctx, changed)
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
	if err != nil {
		return v, err
	}
	faults, err := damagedFiles(dir)
	v.OK, v.Faults = v.OK && faults == nil, append(v.Faults, faults...)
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

// Span is the positions from its field First to its field Last. Len counts them.
type Span = journal.Span

// Restored is what [Restore] did, and how far the log now goes.
type Restored struct {
	LogEnd
	// Restored counts the events that the ledger lacked.
	Restored uint64 `json:"restored"`
	// Files counts the private files that it lacked.
	Files int `json:"restored_private_files,omitzero"`
	// Mended says that the log was damaged, and is whole again.
	Mended bool `json:"mended"`
	// EndUnknown says that nothing shows where the damaged log ended, so later events may be lost.
	EndUnknown bool `json:"end_unknown"`
}

// Restore gives the ledger in dir, byte for byte, what a backup has and it lacks.
// The ledger may be new, behind the backup, or damaged: it is then mended if the two
// have every entry between them. No entry that it has is ever dropped. With
// o.Cluster the log is that cluster's.
func Restore(ctx context.Context, backupDir, dir string, o Options) (_ Restored, err error) {
	v, kept, err := readBackup(ctx, backupDir)
	if err != nil {
		return Restored{}, err
	}
	var unsound error
	if !v.OK {
		unsound = fmt.Errorf("the backup is damaged: %s. 'benchledger backup %s' mends it from a sound ledger, and 'benchledger salvage NEW --backup %[2]s' saves what is left of it", v.Faults[0], backupDir)
		if !Exists(dir) {
			return Restored{}, unsound
		}
	}
	o.Create = true
	l, err := openUnserved(ctx, dir, o)
	if err != nil {
		return Restored{}, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	l.writing.Lock()
	defer l.writing.Unlock()
	// Damage is found only by reading.
	before := l.journal.Head()
	if err := l.journal.Scan(ctx, journal.Head{}, before, nil); err != nil && l.Damage() == nil {
		return Restored{}, err
	}
	progress := func(h journal.Head) { l.options.Progress("restoring", h.Position, max(v.Events, before.Position)) }
	var done Restored
	switch {
	case l.Damage() != nil:
		done, err = l.mend(ctx, kept, progress)
	case unsound != nil:
		err = unsound
	default:
		err = cmp.Or(l.resume(ctx), l.folder.Mark())
		if err == nil {
			err = l.journal.Extend(ctx, kept, progress)
		}
		done.Restored = l.journal.Head().Position - before.Position
	}
	if errors.Is(err, journal.ErrOtherLog) {
		err = fmt.Errorf("%s is not a backup of the ledger at %s: %w. Restore it into a new store; 'benchledger log | benchledger append -' merges two ledgers", backupDir, dir, err)
	}
	if err != nil {
		return Restored{}, err
	}
	done.LogEnd = endOf(l.journal.Head())
	if err := l.refold(ctx); err != nil {
		return done, err
	}
	var lacking []contests.File
	done.Files, _, err = l.restoreFiles(ctx, filesIn(backupDir))
	if err == nil {
		lacking, err = l.lostFiles(ctx)
	}
	if err == nil && lacking != nil {
		err = fmt.Errorf("the log is restored, but neither the store nor the backup has %s, such as %s of contest %s",
			figure.Count(len(lacking), "private file"), lacking[0].Hash, lacking[0].Contest)
	}
	return done, err
}

func (l *Ledger) refold(ctx context.Context) error {
	l.current.Store(false)
	if err := l.matchCheckpoint(ctx); err != nil {
		return err
	}
	if err := l.catchUp(ctx); !errors.Is(err, projections.ErrDamaged) {
		return err
	}
	if err := l.dropProjections(nil); err != nil {
		return err
	}
	return l.catchUp(ctx)
}

// survey looks for all that is left of the log. The projections may know of more than the head does.
func (l *Ledger) survey(ctx context.Context, head journal.Head) (*journal.Survey, error) {
	return l.journal.Survey(ctx, head, journal.Head(l.worker.Checkpoint()))
}

// matchBackup tells whether a backup is of this log. Where the two share no entry, the projections remember the first.
func (l *Ledger) matchBackup(own, kept *journal.Survey) journal.Match {
	k := own.Match(kept)
	if k == journal.MatchUnknown && l.worker.Err() == nil {
		first, _ := l.worker.View().MarkAfter(1)
		k = journal.NewSurvey(journal.Head(first)).Match(kept)
	}
	return k
}

func (l *Ledger) mend(ctx context.Context, kept *journal.Survey, progress func(journal.Head)) (done Restored, err error) {
	if l.options.Cluster != nil {
		return done, fmt.Errorf("%w. A cluster's log cannot be mended in place: restore or salvage into a new one, with a new store and --nats-ledger NAME", l.Damage())
	}
	own, err := l.survey(ctx, l.journal.Head())
	if err != nil {
		return done, err
	}
	both := own.With(kept)
	// A whole chain that ends in the store's own head already proves that the backup is of this log.
	if (!both.Whole() || !own.Anchored()) && l.matchBackup(own, kept) == journal.OtherLog {
		return done, journal.ErrOtherLog
	}
	if !both.Whole() {
		lacking := fmt.Sprint("entry ", both.Sound().Sequence+1)
		if lost, _ := both.Lost(); len(lost) > 0 {
			lacking = "positions " + listSpans(lost)
		}
		return done, fmt.Errorf("neither the store nor the backup has %s, so nothing was changed; 'benchledger salvage NEW --backup DIR' saves the rest", lacking)
	}
	lost, end := own.Lost()
	done = Restored{Restored: max(both.Sound().Position, end) - end, Mended: true, EndUnknown: own.EndUnknown}
	for _, span := range lost {
		done.Restored += span.Len()
	}
	if err := l.folder.Mark(); err != nil {
		return done, err
	}
	return done, l.journal.Mend(ctx, both, progress)
}

func listSpans(spans []Span) string {
	const shown = 10
	var words []string
	for _, s := range spans[:min(len(spans), shown)] {
		words = append(words, s.String())
	}
	if len(spans) > shown {
		words = append(words, fmt.Sprintf("and %d more stretches", len(spans)-shown))
	}
	return strings.Join(words, ", ")
}
