package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// A new log is written to stagingLog, is renamed to stagedLog once it is whole and
// durable, and then takes the place of the old one.
const (
	stagingLog = "log.staging"
	stagedLog  = "log.staged"
	oldLog     = "log.old"
	// damagedDir keeps the files of an old log that were at fault, for whoever wants to know why.
	damagedDir = "damaged"
)

// Survey looks for every entry of the log, which is known to have reached its head and another, if that is later.
func (j *Journal) Survey(ctx context.Context, head, also Head) (*Survey, error) {
	if also.Sequence > head.Sequence {
		head = also
	}
	if !j.clustered {
		s, err := surveyBlocks(ctx, j.path("log"), head)
		if err == nil {
			s.EndUnknown = j.endIsUnknown(s)
		}
		return s, err
	}
	last, err := j.Last(ctx)
	if err != nil {
		return nil, err
	}
	s := NewSurvey(head)
	for sequence := uint64(1); sequence <= last; sequence++ {
		// Enough tries to reach each replica, without seconds for each entry of a long gap.
		raw, err := j.stream.get(ctx, sequence, 100*time.Millisecond)
		if err == nil {
			err = s.add(raw, func(ctx context.Context) ([]byte, error) { return j.get(ctx, sequence) })
		}
		if err != nil {
			return nil, err
		}
	}
	s.choose()
	return s, nil
}

// ErrOtherLog means that two logs have different entries under one number.
var ErrOtherLog = errors.New("it holds another history")

// Extend appends, byte for byte, the entries that a survey has unbroken past the head.
func (j *Journal) Extend(ctx context.Context, s *Survey, progress func(Head)) error {
	if j.head.Sequence >= s.sound.Sequence {
		holds, err := j.Holds(ctx, s.sound)
		if err == nil && !holds {
			err = ErrOtherLog
		}
		return err
	}
	if !s.holds(j.head) {
		return ErrOtherLog
	}
	if j.head.Sequence == 0 && !j.clustered { // so that it gets all of them or none
		return j.replace(ctx, s, progress)
	}
	err := s.copyTo(ctx, &j.head, func(raw []byte) error { return j.put(ctx, raw) }, progress)
	return errors.Join(err, j.saveHead())
}

// Mend replaces a damaged embedded log by a whole survey.
func (j *Journal) Mend(ctx context.Context, s *Survey, progress func(Head)) error {
	if err := folder.CheckWritable(j.dir); err != nil {
		return err
	}
	if err := j.replace(ctx, s, progress); err != nil {
		return err
	}
	j.damage.Store(nil)
	return nil
}

// copyTo moves a head along the unbroken entries, as put takes each.
func (s *Survey) copyTo(ctx context.Context, head *Head, put func(raw []byte) error, progress func(Head)) error {
	for head.Sequence < s.sound.Sequence {
		raw, err := s.need(ctx, head.Sequence+1)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		next, err := head.Next(raw)
		if err == nil {
			err = put(raw)
		}
		if err != nil {
			return err
		}
		*head = next
		progress(next)
	}
	return nil
}

// replace makes the log the unbroken entries of a survey, and starts JetStream on it.
func (j *Journal) replace(ctx context.Context, s *Survey, progress func(Head)) error {
	if err := j.stage(ctx, s, progress); err != nil {
		return errors.Join(err, os.RemoveAll(j.path(stagingLog)))
	}
	j.mu.Lock()
	j.stopStream(true)
	j.files, j.stopped = nil, errFilesDamaged
	err := errors.Join(j.keepDamagedFiles(s), os.RemoveAll(j.path(oldLog)))
	if err == nil {
		err = errors.Join(os.Rename(j.path(stagingLog), j.path(stagedLog)), j.finishSwap())
	}
	j.mu.Unlock()
	if err != nil {
		return err
	}
	j.head = s.sound
	return errors.Join(j.saveHead(), j.startJetStream(ctx, &checker{logDir: j.path("log"), stampFile: j.path("stamp")}))
}

func (j *Journal) stage(ctx context.Context, s *Survey, progress func(Head)) error {
	dir := j.path(stagingLog)
	if err := errors.Join(os.RemoveAll(dir), folder.CheckRoom(j.dir, s.size)); err != nil {
		return err
	}
	staged, err := openStream(ctx, dir, false)
	if err != nil {
		return err
	}
	var head Head
	err = staged.create(ctx)
	if err == nil {
		err = s.copyTo(ctx, &head, func(raw []byte) error { return staged.publish(ctx, raw, head.Sequence) }, progress)
	}
	staged.close()
	if err != nil {
		return err
	}
	if err := folder.SyncTree(dir); err != nil {
		return err
	}
	written, err := surveyBlocks(ctx, dir, head)
	if err == nil && !written.Whole() {
		err = fmt.Errorf("the new log in %s does not read back whole", dir)
	}
	return err
}

func (j *Journal) keepDamagedFiles(s *Survey) error {
	for _, path := range slices.Concat(s.bad, s.torn) {
		data, _ := os.ReadFile(path) // as much as can be read
		kept := filepath.Join(j.path(damagedDir), fmt.Sprint("at-entry-", s.sound.Sequence, "-", filepath.Base(path)))
		if err := errors.Join(folder.MakeDir(filepath.Dir(kept)), folder.WriteFile(kept, data)); err != nil {
			return err
		}
	}
	return nil
}
