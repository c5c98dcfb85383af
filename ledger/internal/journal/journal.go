// Package journal is the append-only log. It stores events as opaque bytes, called leaves, and
// knows nothing of their meaning.
//
// # Writing
//
// The ledger adds whole batches of leaves to a [Pack], which compresses them into blocks (pack.go, block.go).
// [Journal.Append] puts the blocks in entries (entry.go). An entry is one JetStream message, and holds
// the hash of the entry before it. Each is published with the sequence number that it expects to
// follow, so two writers can never both succeed. Last, the new [Head] goes to the head file.
//
// # Reading
//
// [Journal.Scan] fetches entries in order, checks the hash chain, and gives the caller a [Commit] for
// each entry that made events visible. [Commit.Items] unpacks those events.
//
// # Where the stream is
//
// An embedded log has a NATS server in this process, on the files in the store's log folder
// (embedded.go). A clustered log is a replicated stream of an ordinary NATS cluster (cluster.go).
//
// # Damage
//
// JetStream hides damage: it skips bad records and forgets lost ones. So every read checks the chain,
// the head is also kept outside the stream, and the first [Damage] found stops all writes. JetStream
// also cuts a file at its first bad record, so each file is checked before JetStream reads it
// (jetstream_files.go). A log that is damaged, or on a disk that takes no writes, is read without JetStream:
// a [Survey] finds every intact entry in its files. Restoring and salvaging start from surveys too.
package journal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// ErrMoved means that the log has entries past the head. Call [Journal.Refresh].
var ErrMoved = errors.New("the log moved on during the write")

// Damage says where the log stops being trustworthy.
type Damage struct {
	// Position is the first event that cannot be read, and Sequence its entry.
	Position uint64 `json:"position"`
	Sequence uint64 `json:"entry"`
	Cause    string `json:"cause"`
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the log is damaged at position %d: %s", d.Position, d.Cause)
}

// Journal is an open log. Reads may run concurrently with anything; Head, Resume,
// Append, Refresh, Advance and Restore belong to one writer at a time.
type Journal struct {
	dir      string
	notify   func(message string)
	headFile headFile
	head     Head
	damage   atomic.Pointer[Damage]

	// mu is held for reading to use the stream or the files, and for writing to change between them.
	mu      sync.RWMutex
	stream  *stream
	checker *checker
	// files answers reads while there is no stream, and stopped says why there is none.
	files   *Survey
	stopped error

	// These are for a cluster, whose stream is never replaced.
	clustered bool
	turns     *turns
	appended  chan struct{}
}

func (j *Journal) path(name string) string { return filepath.Join(j.dir, name) }

// Open opens the log in a locked store directory. One that is damaged or cannot
// be written opens too, for reading: see [Journal.Damage] and [Journal.Resume].
// With a cluster, the log is there, and the directory has only its head.
func Open(ctx context.Context, dir string, c *Cluster, notify func(message string)) (*Journal, error) {
	j := &Journal{dir: dir, notify: notify, clustered: c != nil}
	j.headFile.path = j.path("head")
	known, _, err := j.headFile.read()
	if err != nil {
		return nil, err
	}
	if err := j.checkKind(c, known); err != nil {
		return nil, err
	}
	j.head = known
	if c == nil {
		err = j.start(ctx)
	} else {
		err = j.openCluster(ctx, c)
		if err == nil {
			err = j.inspect(ctx, known == Head{})
		}
	}
	if err != nil && j.Damage() == nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// inspect checks the entry at the saved head, or the whole chain up to it if anything is amiss, and
// then takes in entries that were stored but never acknowledged.
func (j *Journal) inspect(ctx context.Context, checkAll bool) error {
	if j.stream.handle == nil && j.head.Sequence == 0 {
		if err := errors.Join(j.stream.create(ctx), j.headFile.write(j.head)); err != nil {
			return err
		}
	}
	last, holes, err := j.stream.extent(ctx)
	if err != nil {
		return err
	}
	holds, err := j.Holds(ctx, j.head)
	if err != nil {
		return err
	}
	if checkAll || holes || last < j.head.Sequence || !holds {
		if err := j.Scan(ctx, Head{}, j.head, nil); err != nil {
			return err
		}
	}
	return j.Advance(ctx, last)
}

// Head returns the end of the log; in a damaged log, the last known end.
func (j *Journal) Head() Head { return j.head }

// Damage returns the first damage found since the log was opened, or nil.
func (j *Journal) Damage() *Damage { return j.damage.Load() }

// Report records damage, which stops writes, and returns it.
func (j *Journal) Report(d *Damage) error {
	j.damage.CompareAndSwap(nil, d)
	return d
}

// Refresh moves the head over entries that this Journal did not see acknowledged.
func (j *Journal) Refresh(ctx context.Context) error {
	last, err := j.Last(ctx)
	if err != nil {
		return err
	}
	return j.Advance(ctx, last)
}

// Advance moves the head up to a sequence number that the stream has.
func (j *Journal) Advance(ctx context.Context, last uint64) error {
	if last <= j.head.Sequence {
		return nil
	}
	var err error
	// After an error the head is still past the sound entries, which stay readable.
	if j.head, err = j.walk(ctx, j.head, last, nil); err != nil {
		return err
	}
	return j.saveHead()
}

func (j *Journal) saveHead() error { return folder.Unwritable(j.dir, j.headFile.write(j.head)) }

// Append makes a pack durable and returns the new head. at is the time of
// appending, which must not be before the head's. After an error the pack may
// still have been stored, whole: Refresh tells.
func (j *Journal) Append(ctx context.Context, p *Pack, at int64) (Head, error) {
	if d := j.Damage(); d != nil {
		return Head{}, d
	}
	p.endBlock()
	if !j.clustered {
		if err := folder.CheckRoom(j.dir, p.storedSize()); err != nil {
			return Head{}, err
		}
	}
	last := &entry{kind: packed, time: at, first: j.head.Position + 1, count: uint32(p.total)}
	if len(p.blocks) == 1 && len(p.blocks[0].data) <= maxBody {
		last.body = p.blocks[0].data
	} else {
		refs, err := j.appendFragments(ctx, p.blocks, at)
		if err != nil {
			return Head{}, err
		}
		last.kind, last.body = closing, refs
	}
	if err := j.publish(ctx, last); err != nil {
		return Head{}, err
	}
	return j.head, folder.Unwritable(j.dir, j.headFile.follow(j.head))
}

func (j *Journal) appendFragments(ctx context.Context, blocks []block, at int64) (refs []byte, err error) {
	for _, b := range blocks {
		for rest := b.data; len(rest) > 0; {
			n := min(len(rest), maxBody)
			e := &entry{kind: fragment, time: at, count: uint32(len(refs)/fragmentRefSize + 1), body: rest[:n]}
			if err := j.publish(ctx, e); err != nil {
				return nil, err
			}
			ref := fragmentRef{sequence: j.head.Sequence, hash: e.hash}
			rest = rest[n:]
			if len(rest) == 0 {
				ref.events = b.events
			}
			refs = ref.appendTo(refs)
		}
	}
	return refs, nil
}

func (j *Journal) publish(ctx context.Context, e *entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e.previous, e.sequence = j.head.Hash, j.head.Sequence+1
	if err := j.head.checkNext(e); err != nil {
		return fmt.Errorf("the new entry %w", err)
	}
	if err := j.put(ctx, e.marshal()); err != nil {
		return err
	}
	j.head = j.head.after(e)
	return nil
}

// Close stops the server.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.clustered {
		j.stream.close()
	} else {
		j.stopStream(j.Damage() != nil)
	}
	j.files, j.stopped = nil, ErrClosed
	return j.headFile.close()
}
