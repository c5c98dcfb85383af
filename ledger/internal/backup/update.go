package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// Source visits a log's entries after a sequence number.
type Source func(ctx context.Context, after uint64, visit func(raw []byte) error) error

// Update is what [Writer.Update] did.
type Update struct {
	Head journal.Head
	// Segments and Bytes count what was written, and Events the events that were new to the backup.
	Segments int
	Bytes    int64
	Events   uint64
	// Mended lists the faults that were found and made good.
	Mended []string
}

// Writer adds to a backup. It checks all of it the first time, and afterwards only if someone else has added or removed files.
type Writer struct {
	Dir      string
	LockWait folder.LockWait
	Progress func(journal.Head)
	// BeforeSegment, if set, is called when entries have been read and are about to be written.
	BeforeSegment func()

	folder *Folder
	// left is when the folder's list of files last changed, as of the last update.
	left time.Time
	done Update
}

// Update writes the entries that the backup lacks. After an error the backup is
// still sound, and holds what could be read.
func (w *Writer) Update(ctx context.Context, source Source) (_ Update, err error) {
	if err := claim(w.Dir); err != nil {
		return Update{}, err
	}
	folder.KeepPrivate(w.Dir)
	lock, err := folder.Acquire(ctx, w.Dir, w.LockWait)
	if err != nil {
		return Update{}, fmt.Errorf("lock the backup at %s: %w", w.Dir, err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	w.done = Update{}
	err = w.look(ctx)
	if err == nil {
		err = w.update(ctx, source)
		w.done.Head, w.left = w.folder.head, modified(w.Dir)
	}
	if err != nil {
		w.folder = nil
	}
	return w.done, err
}

// claim makes the folder, and refuses one that holds only other people's files.
func claim(dir string) error {
	if err := folder.MakeDir(dir); err != nil {
		return err
	}
	line, _ := (&Folder{dir: dir}).read(headFile)
	if _, sound := journal.ParseHead(line); sound {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return segmentName.MatchString(e.Name()) }) {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != "lock" && name != "lost+found" && !strings.HasSuffix(name, ".tmp") && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s holds %s and no backup: choose a new or empty folder", dir, name)
		}
	}
	return nil
}

func modified(dir string) time.Time {
	info, err := os.Stat(dir)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (w *Writer) look(ctx context.Context) (err error) {
	if f := w.folder; f != nil && modified(w.Dir).Equal(w.left) {
		if line, _ := f.read(headFile); string(line) == string(f.head.Line()) {
			return nil
		}
	}
	w.folder, err = Read(ctx, w.Dir)
	if errors.Is(err, errNone) {
		w.folder = &Folder{dir: w.Dir}
		return w.saveHead()
	}
	return err
}

var errEnough = errors.New("the gap is filled")

func (w *Writer) update(ctx context.Context, source Source) error {
	f := w.folder
	gaps, before := f.gaps(), f.head
	if len(gaps)+len(f.damaged) > 0 {
		// Confirm first that this is the same ledger, so that another cannot have sound files set aside.
		if err := w.copy(ctx, source, before, &before); err != nil {
			return err
		}
		if err := w.setAside(); err != nil {
			return err
		}
	}
	for _, gap := range gaps {
		if err := w.copy(ctx, source, gap.from, &gap.to); err != nil {
			return err
		}
		w.done.Mended = append(w.done.Mended, fmt.Sprintf("no sound segment had entries %d to %d", gap.from.Sequence+1, gap.to.Sequence))
	}
	err := w.copy(ctx, source, before, nil)
	w.done.Events = f.head.Position - before.Position
	return errors.Join(err, w.saveHead())
}

func (w *Writer) setAside() error {
	for _, fault := range w.folder.damaged {
		if strings.HasSuffix(fault.File, ".seg") {
			if err := os.Rename(fault.File, fault.File+asideSuffix); err != nil {
				return err
			}
		}
		w.done.Mended = append(w.done.Mended, fault.String())
	}
	w.folder.damaged = nil
	return nil
}

func (w *Writer) saveHead() error {
	f := w.folder
	if f.saved != nil && *f.saved == f.head {
		return nil
	}
	if err := folder.WriteFile(f.path(headFile), f.head.Line()); err != nil {
		return err
	}
	f.saved = new(f.head)
	return nil
}

// copy writes the entries after a head, up to another or to the log's end. It
// asks for the head's own entry too, which shows that the log is the same.
func (w *Writer) copy(ctx context.Context, source Source, from journal.Head, to *journal.Head) error {
	open, data, met := segment{from, from}, beginSegment(from), from.Sequence == 0
	if met && to != nil && *to == from {
		return nil
	}
	flush := func() (err error) {
		if open.to != open.from {
			err = w.write(open, endSegment(data, open.to))
			open.from, data = open.to, beginSegment(open.to)
		}
		return err
	}
	other := fmt.Errorf("%s is the backup of another ledger, or of another history of this one: choose a new folder", w.Dir)
	err := source(ctx, max(from.Sequence, 1)-1, func(raw []byte) error {
		if !met {
			met = from.Ends(raw)
			if !met {
				return other
			}
		} else {
			next, err := open.to.Next(raw)
			if err != nil {
				return err
			}
			if to != nil && next.Sequence == to.Sequence && next != *to {
				return other
			}
			open.to, data = next, append(data, raw...)
			w.Progress(next)
		}
		if to != nil && open.to == *to {
			return errEnough
		}
		if len(data) >= targetSize {
			return flush()
		}
		return nil
	})
	switch {
	case errors.Is(err, other):
		return err
	case errors.Is(err, errEnough):
		err = nil
	case err == nil && (!met || to != nil):
		return fmt.Errorf("%s goes up to position %d, and the ledger does not: it is another ledger's, or this one has lost events that 'benchledger restore' brings back", w.Dir, w.folder.head.Position)
	}
	return errors.Join(err, flush())
}

func (w *Writer) write(s segment, data []byte) error {
	f := w.folder
	if w.BeforeSegment != nil {
		w.BeforeSegment()
	}
	if err := folder.WriteFinal(f.path(s.name()), data); err != nil {
		return err
	}
	at, _ := slices.BinarySearchFunc(f.segments, s, func(a, b segment) int { return cmp.Compare(a.from.Sequence, b.from.Sequence) })
	f.segments = slices.Insert(f.segments, at, s)
	f.reach(s.to)
	w.done.Segments, w.done.Bytes = w.done.Segments+1, w.done.Bytes+int64(len(data))
	return nil
}
