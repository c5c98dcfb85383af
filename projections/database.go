package projections

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// database is Pebble, tuned for a process that may live for 50 ms or for months.
type database struct {
	*pebble.DB
	files   *failsafe
	corrupt atomic.Bool
	// failed says that background work met an error, such as a full disk, and is being retried.
	failed atomic.Bool
}

// How many layers of level 0 make Pebble compact it, times two.
const (
	usualThreshold = 8
	eagerThreshold = 1
)

func openDatabase(disk vfs.FS, dir string, threshold int) (_ *database, err error) {
	defer func() { // Pebble reports some damaged files by panicking
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	db := &database{files: newFailsafe(disk, dir)}
	options := &pebble.Options{
		FormatMajorVersion: pebble.FormatTableFormatV6,
		FS:                 db.files,
		Merger:             adding,
		CacheSize:          64 << 20,
		MemTableSize:       16 << 20,
		// Every write touches rows all over the key space, so compacting level 0
		// rewrites all of the level below it. A small one keeps that short enough
		// for a command to wait for.
		LBaseMaxBytes:         1 << 20,
		L0CompactionThreshold: threshold,
		L0StopWritesThreshold: 3 * usualThreshold,
		DisableTableStats:     true,
		Logger:                quietLogger{},
		EventListener: &pebble.EventListener{
			BackgroundError: func(error) { db.failed.Store(true) },
			DataCorruption:  func(pebble.DataCorruptionInfo) { db.corrupt.Store(true) },
		},
	}
	for level := range options.TargetFileSizes {
		options.TargetFileSizes[level] = 1 << 20
	}
	options.Levels[0].BlockSize = 16 << 10 // a dozen tiles, which are read in a row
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

// closeAfter closes the database after some bytes were written to it. The writer
// tidies up, so that the next command, which may be a small one, need not.
func (db *database) closeAfter(written int, dir string) error {
	const bulk = 2 << 20
	if written == 0 || db.files.failure() != nil {
		return db.Close()
	}
	err := db.settle()
	if err == nil && written >= bulk {
		db.placeFirstFiles()
	}
	if err := errors.Join(err, db.Close()); err != nil || written < bulk || db.failed.Load() || db.files.failure() != nil {
		return err
	}
	// Opening again empties level 0 and deletes the write-ahead logs kept for reuse.
	again, err := openDatabase(db.files.FS, dir, eagerThreshold)
	if err != nil {
		return err
	}
	return errors.Join(again.settle(), again.Close())
}

// placeFirstFiles moves a new database's files below level 0 one by one. Left to
// itself, Pebble would take them together and so rewrite them.
func (db *database) placeFirstFiles() {
	if m := db.Metrics(); m.Total().TablesCount == m.Levels[0].TablesCount && !db.failed.Load() {
		_ = db.Compact(context.Background(), nil, []byte{0xff}, true) // it only tidies, as the next compaction will
	}
}

// settle flushes, and lets the compactions that follow end.
func (db *database) settle() error {
	flushed, err := db.AsyncFlush()
	// Two quiet looks in a row, since one compaction starts a moment after another ends.
	for quiet := 0; quiet < 2 && err == nil && !db.failed.Load(); {
		time.Sleep(200 * time.Microsecond)
		select {
		case <-flushed:
			quiet++
			if db.Metrics().Compact.NumInProgress > 0 {
				quiet = 0
			}
		default:
		}
	}
	return err
}

type quietLogger struct{}

func (quietLogger) Infof(string, ...any)  {}
func (quietLogger) Errorf(string, ...any) {}

// Fatalf must not return, and must not exit a program that embeds us.
func (quietLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// commitCount shows that no commit is missing before the last. Pebble opens without
// a word when a write-ahead log is gone or its manifest is cut short, and the
// checkpoint may then be ahead of the rows. So each commit adds one to a sum, and
// sets what the sum should be.
type commitCount struct {
	sum, expected Key
	commits       uint64
}

func newCommitCount(name string) commitCount {
	return commitCount{sum: commitCounts.Key().Text(name).Text("sum"), expected: commitCounts.Key().Text(name).Text("expected")}
}

var commitCounts = OutboxTable("commits")

func (c *commitCount) commit(batch *pebble.Batch) error {
	err := errors.Join(batch.Merge(c.sum, []byte{1}, nil), batch.Set(c.expected, binary.AppendUvarint(nil, c.commits+1), nil))
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	if err == nil {
		c.commits++
	}
	return err
}

func (c *commitCount) load(db *database) error {
	var numbers [2]uint64
	for i, key := range []Key{c.sum, c.expected} {
		value, closer, err := db.Get(key)
		if err == nil {
			numbers[i], _ = binary.Uvarint(value)
			err = closer.Close()
		}
		if err != nil && !errors.Is(err, pebble.ErrNotFound) {
			return err
		}
	}
	c.commits = numbers[1]
	if numbers[0] != c.commits {
		return fmt.Errorf("they hold %d of their %d commits", numbers[0], c.commits)
	}
	return nil
}

var adding = &pebble.Merger{Name: "benchledger.add", Merge: func(_, value []byte) (pebble.ValueMerger, error) {
	total := new(sum)
	return total, total.MergeNewer(value)
}}

type sum uint64

func (s *sum) MergeNewer(value []byte) error {
	n, _ := binary.Uvarint(value)
	*s += sum(n)
	return nil
}

func (s *sum) MergeOlder(value []byte) error { return s.MergeNewer(value) }

func (s *sum) Finish(bool) ([]byte, io.Closer, error) {
	return binary.AppendUvarint(nil, uint64(*s)), nil, nil
}
