package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// An embedded log is either served by JetStream or read from its files. This
// file changes between the two.

// ErrClosed is returned after [Journal.Close].
var ErrClosed = errors.New("the ledger is closed")

// start hands the log to JetStream if that is safe and possible, after mending it
// if all its entries are there. Otherwise it reads the files, and leaves them as they are.
func (j *Journal) start(ctx context.Context) error {
	cause := folder.CheckWritable(j.dir)
	if cause == nil {
		cause = j.startChecked(ctx)
	}
	if cause == nil || ctx.Err() != nil || errors.Is(cause, events.ErrNewer) {
		return cause
	}
	s, err := j.fallBackToFiles(ctx, cause)
	if err == nil && s.sound.Sequence > j.head.Sequence { // with entries that were stored but never acknowledged
		j.head = s.sound
	}
	return err
}

var errFilesDamaged = errors.New("the log's files are damaged")

func (j *Journal) startChecked(ctx context.Context) error {
	if err := j.finishSwap(); err != nil {
		return err
	}
	k, err := openChecker(j.path("log"), j.path("stamp"))
	if err != nil {
		return err
	}
	if k.opened != nil && j.head != (Head{}) {
		if err := j.startJetStream(ctx, k); !errors.Is(err, errFilesDamaged) {
			return err
		}
	}
	s, err := surveyBlocks(ctx, j.path("log"), j.head)
	if err != nil {
		return err
	}
	if !s.Whole() || j.endIsUnknown(s) {
		return errFilesDamaged
	}
	j.head = s.sound
	if len(s.bad) == 0 {
		// JetStream believes its index over the files.
		if err := os.RemoveAll(filepath.Join(blocksDir(j.path("log")), "index.db")); err != nil {
			return err
		}
		if err := j.startJetStream(ctx, k); !errors.Is(err, errFilesDamaged) {
			return errors.Join(err, j.saveHead())
		}
	}
	if err := j.replace(ctx, s, func(Head) {}); err != nil {
		return err
	}
	j.notify("the log's files were damaged around its entries, and have been written anew; no event is lost")
	return nil
}

// endIsUnknown reports whether the log ends in damage or was emptied, while no head file says how
// many entries were acknowledged.
func (j *Journal) endIsUnknown(s *Survey) bool {
	_, hasHead, _ := j.headFile.read()
	return !hasHead && (len(s.torn)+len(s.bad) > 0 || (s.last() == 0 && loadStamp(j.path("stamp")).hadEntries()))
}

// startJetStream starts JetStream, and returns errFilesDamaged, with it stopped again, unless it has all up to the head.
func (j *Journal) startJetStream(ctx context.Context, k *checker) error {
	s, err := openStream(ctx, j.path("log"), true)
	if err != nil {
		return err
	}
	if s.handle == nil && j.head.Sequence == 0 {
		// What a crash left of the stream would be in the way.
		err = os.RemoveAll(filepath.Dir(blocksDir(j.path("log"))))
		if err == nil {
			err = s.create(ctx)
		}
	}
	if err == nil {
		err = s.endsAt(ctx, j.head)
	}
	if err == nil {
		err = k.syncStart()
	}
	if err != nil {
		s.close()
		k.close(true)
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stream, j.checker, j.files, j.stopped = s, k, nil, nil
	return nil
}

func (s *stream) endsAt(ctx context.Context, h Head) error {
	last, holes, err := s.extent(ctx)
	if err != nil {
		return err
	}
	if holes || last != h.Sequence {
		return errFilesDamaged
	}
	if h.Sequence == 0 {
		return nil
	}
	raw, err := s.get(ctx, last, 0)
	if err == nil && !h.Ends(raw) {
		return errFilesDamaged
	}
	return err
}

// stopStream is called with mu held.
func (j *Journal) stopStream(suspect bool) {
	if j.stream != nil {
		j.stream.close()
		j.checker.close(suspect)
		j.stream, j.checker = nil, nil
	}
}

// fallBackToFiles stops JetStream, and answers reads from the files from then on.
func (j *Journal) fallBackToFiles(ctx context.Context, cause error) (*Survey, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.fallBackLocked(ctx, cause)
}

func (j *Journal) fallBackLocked(ctx context.Context, cause error) (*Survey, error) {
	j.stopStream(true)
	j.stopped = folder.Unwritable(j.dir, cause)
	known, _, err := j.headFile.read()
	if err != nil {
		return nil, err
	}
	s, err := surveyBlocks(context.WithoutCancel(ctx), j.path("log"), known)
	if err != nil {
		return nil, err
	}
	if at := s.sound; !s.Whole() {
		_ = j.damaged(at.Position+1, at.Sequence+1, errors.New(s.whyAbsent(at.Sequence+1)))
	} else if j.endIsUnknown(s) {
		_ = j.damaged(at.Position+1, at.Sequence+1, errors.New("is gone, cut short or corrupt, and without the head file nothing shows whether it was acknowledged"))
	}
	j.files = s
	if j.Damage() != nil && known != (Head{}) { // without a head file, the stamp must stay: it shows that the log had entries
		_ = os.Remove(j.path("stamp")) // on a disk that takes no writes, nothing starts anyway
	}
	return s, nil
}

// Stopped returns why the log takes no writes just now, or nil.
func (j *Journal) Stopped() error {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.stopped
}

// Resume makes a log that stopped taking writes take them again, if the cause is gone. The head may move.
func (j *Journal) Resume(ctx context.Context) error {
	if stopped := j.Stopped(); stopped == nil || errors.Is(stopped, ErrClosed) {
		return stopped
	}
	if d := j.Damage(); d != nil {
		return d
	}
	if err := errors.Join(folder.CheckWritable(j.dir), j.headFile.close()); err != nil {
		return err
	}
	if err := j.start(ctx); err != nil {
		return err
	}
	if d := j.Damage(); d != nil {
		return d
	}
	return j.Stopped()
}

// use calls one of two functions, whichever has the log, for the entry with a sequence number.
func (j *Journal) use(ctx context.Context, sequence uint64, live func(*stream) error, files func(*Survey) error) error {
	j.mu.RLock()
	if j.checker != nil && sequence > 0 && !j.checker.isSound(sequence) {
		j.mu.RUnlock()
		if err := j.recheck(ctx, sequence); err != nil {
			return err
		}
		j.mu.RLock()
	}
	defer j.mu.RUnlock()
	switch {
	case j.stream != nil:
		return live(j.stream)
	case j.files != nil:
		return files(j.files)
	}
	return j.stopped
}

// recheck checks a block again while no write is under way, and falls back to the files if it is still unsound.
func (j *Journal) recheck(ctx context.Context, sequence uint64) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.checker != nil && !j.checker.isSound(sequence) {
		_, err = j.fallBackLocked(ctx, errFilesDamaged)
	}
	return err
}

func (j *Journal) get(ctx context.Context, sequence uint64) (raw []byte, err error) {
	err = j.use(ctx, sequence, func(s *stream) (err error) {
		raw, err = s.get(ctx, sequence, replicaTimeout)
		return err
	}, func(s *Survey) (err error) {
		raw, err = s.get(ctx, sequence)
		return err
	})
	return raw, err
}

// whyAbsent says why an entry cannot be read, in words that follow "entry N".
func (j *Journal) whyAbsent(ctx context.Context, sequence uint64) (cause string, err error) {
	err = j.use(ctx, 0, func(s *stream) error {
		last, _, err := s.extent(ctx)
		cause = gap
		if s.handle == nil {
			cause = "and all after it are out of reach: the cluster has no stream " + s.name
		} else if sequence > last {
			cause = lostTail
		}
		return err
	}, func(s *Survey) error {
		cause = s.whyAbsent(sequence)
		return nil
	})
	return cause, err
}

// Last returns the sequence number of the stream's last entry, which may be past
// the head. It is 0 while the log takes no writes.
func (j *Journal) Last(ctx context.Context) (last uint64, err error) {
	err = j.use(ctx, 0, func(s *stream) (err error) {
		last, _, err = s.extent(ctx)
		return err
	}, func(*Survey) error { return nil })
	return last, err
}

// put publishes the entry that follows the head. JetStream takes no write after
// one has failed, so it is stopped until [Journal.Resume].
func (j *Journal) put(ctx context.Context, raw []byte) error {
	var failure error
	err := j.use(ctx, j.head.Sequence, func(s *stream) error {
		failure = s.publish(ctx, raw, j.head.Sequence)
		if failure == nil && !j.clustered {
			failure = j.checker.syncNewBlock()
		}
		return failure
	}, func(*Survey) error {
		if d := j.Damage(); d != nil {
			return d
		}
		return fmt.Errorf("%w: %w", ErrMoved, j.stopped) // the caller resumes, and tries again
	})
	if failure == nil || j.clustered || errors.Is(failure, ErrMoved) {
		return err
	}
	_, err = j.fallBackToFiles(ctx, failure)
	return errors.Join(j.Stopped(), err)
}

// finishSwap completes or clears away what a crash left of [Journal.replace].
func (j *Journal) finishSwap() error {
	_, log := os.Stat(j.path("log"))
	if _, staged := os.Stat(j.path(stagedLog)); staged == nil {
		if log == nil {
			if err := os.Rename(j.path("log"), j.path(oldLog)); err != nil {
				return err
			}
		}
		if err := errors.Join(os.Rename(j.path(stagedLog), j.path("log")), atomicfile.SyncDir(j.dir)); err != nil {
			return err
		}
	} else if !errors.Is(staged, fs.ErrNotExist) {
		return staged
	}
	return errors.Join(os.RemoveAll(j.path(oldLog)), os.RemoveAll(j.path(stagingLog)))
}
