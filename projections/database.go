package projections

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

// database is Pebble, tuned for a process that may live for 50 ms or for months.
type database struct {
	*pebble.DB
	corrupt atomic.Bool
}

func openDatabase(dir string) (_ *database, err error) {
	defer func() { // Pebble reports some damaged files by panicking
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	db := &database{}
	options := &pebble.Options{
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          64 << 20,
		MemTableSize:       16 << 20,
		DisableTableStats:  true,
		Logger:             quietLogger{},
		EventListener: &pebble.EventListener{
			DataCorruption: func(pebble.DataCorruptionInfo) { db.corrupt.Store(true) },
		},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	options.Experimental.ReadSamplingMultiplier = -1 // reads must not start compactions that Close would wait for
	if db.DB, err = pebble.Open(dir, options); err != nil {
		return nil, err
	}
	return db, nil
}

// checkEmpty fails if there are rows, which without a checkpoint mean nothing.
func (db *database) checkEmpty() error {
	it, err := db.NewIter(nil)
	if err != nil {
		return err
	}
	if it.First() {
		err = errors.New("the checkpoint is missing")
	}
	return errors.Join(err, it.Close())
}

// tidyAndClose flushes what was written, which the next process would otherwise
// have to replay before it could answer.
func (db *database) tidyAndClose(written int) error {
	var err error
	if written > 0 {
		err = db.Flush()
	}
	return errors.Join(err, db.Close())
}

type quietLogger struct{}

func (quietLogger) Infof(string, ...any)  {}
func (quietLogger) Errorf(string, ...any) {}

// Fatalf must not return, and must not exit a program that embeds us.
func (quietLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
