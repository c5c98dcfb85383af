package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
)

// Span is the positions from its field First to its field Last. Len counts them.
type Span = journal.Span

// Restored is what [Restore] did, and how far the log now goes.
type Restored struct {
	LogEnd
	// Restored counts the events that the ledger lacked.
	Restored uint64 `json:"restored"`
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
	// Rot shows only when it is read.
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
		err = l.resume(ctx)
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
	return done, l.refold(ctx)
}

// openUnserved fails at once if a server has the store, where [Open] would wait.
func openUnserved(ctx context.Context, dir string, o Options) (*Ledger, error) {
	opened, err := Connect(ctx, dir, o)
	if c, served := opened.(*Client); served {
		return nil, errors.Join(servedError(dir, c), c.Close())
	}
	l, _ := opened.(*Ledger)
	return l, err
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

// kinship tells whether a backup is of this log. Where the two share no entry, the projections remember the first.
func (l *Ledger) kinship(own, kept *journal.Survey) journal.Kinship {
	k := own.Kinship(kept)
	if k == journal.Unknown && l.worker.Err() == nil {
		first, _ := l.worker.View().MarkAfter(1)
		k = journal.NewSurvey(journal.Head(first)).Kinship(kept)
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
	// A chain that ends in the store's own head needs no other word.
	if (!both.Whole() || !own.Anchored()) && l.kinship(own, kept) == journal.Other {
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
