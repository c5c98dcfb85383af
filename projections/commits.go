package projections

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2"
)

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
