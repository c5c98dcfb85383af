// Package ledger is the Go API of benchledger: open a store, append events, ask
// questions of the present or the past, and audit the log.
//
// [Open] gives a [Ledger], which holds a store in this process. [Dial] gives a [Client] of a
// server. [Connect] gives whichever can reach a store just now. Both are an [API]; a function
// that needs less should take one of its parts, such as [Reader] or [Writer].
//
// # Writing
//
// The log is the only truth. [Ledger.Append] takes batches of events through four steps (append.go):
//
//  1. Admission checks each event against the projections, and passes over duplicates.
//  2. The admitted events are folded into a transaction of the projections, so later ones see them.
//  3. They are appended to the log, and synced. Appends that arrive together share this step.
//  4. The transaction is committed. It needs no sync: after a crash, it is folded again.
//
// So when Append returns, its events are on disk and every later query sees them.
//
// # Reading
//
// A query first folds whatever the log has beyond the projections (replay.go). It then reads a view
// of them at the moment that its [Scope] names. Projections that are missing, outdated or damaged are
// rebuilt from the log on the way. Each query is declared once, in queries.go.
//
// # Verdict events
//
// Judging a run costs too much for a write to wait for. Verdict events and open regressions are
// derived when [Ledger.Watch] or a query needs them, or when a server is idle (watch.go).
//
// # Auditing
//
// [Ledger.Verify], [Ledger.Checkpoint] and [Ledger.Prove] read the log itself. [Backup] copies it,
// [Restore] brings it back, and [Salvage] saves what is left when both are damaged.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// registered lists the projections. Each may read those above it.
var registered = []projections.Projection{
	admission.Projection,
	catalog.Projection,
	ancestry.Projection,
	corrections.Projection,
	runs.Projection,
	verdicts.Projection,
	contests.Projection,
	standings.Projection,
	series.Projection,
	history.Projection,
	regressions.Projection,
	feed.Projection,
	baselines.Projection,
}

// Format is the store format that this release writes, and the newest that it reads.
const Format = folder.Format

// Damage is the error that says where the log stops being trustworthy. A damaged
// ledger refuses writes. Its fields are:
//
//	Position uint64 // the first event that cannot be read
//	Sequence uint64 // that event's entry
//	Cause    string
type Damage = journal.Damage

// Options configure [Open]. The zero value opens an existing store quietly.
type Options struct {
	// Create makes the store if there is none.
	Create bool
	// Cluster, unless nil, keeps the log, and the store only this node's projections.
	Cluster *Cluster
	// Author goes on events that name none.
	Author string
	// Now is the clock; the default is time.Now.
	Now func() time.Time
	// SigningKey is the file with the key that signs checkpoints. The default is the store's own, which is made when first needed.
	SigningKey string
	// LockTimeout is how long to wait for another process to release the store. The default is ten minutes.
	LockTimeout time.Duration
	// Notify receives what a user should know although it is no error, such as
	// that another process holds the store.
	Notify func(message string)
	// Progress receives how many of a long task's events are done.
	Progress func(task string, done, total uint64)
}

// Ledger is an open store. It is safe for concurrent use, and keeps other
// processes waiting until it is closed.
type Ledger struct {
	queries
	options Options
	folder  *folder.Folder
	journal *journal.Journal
	worker  *projections.Worker

	// writing is held to append or fold, and is taken before views.
	writing sync.Mutex
	// views is held for reading by queries, and for writing to drop or close the projections.
	views  sync.RWMutex
	closed bool // written under both locks
	// current says that the projections have reached the head of the log.
	current atomic.Bool
	queue   requestQueue
	// clockBehind says that the user has been told so. It is under writing.
	clockBehind bool
	// deriving is held by the one subscriber that derives verdict events for all. It is taken first.
	deriving sync.Mutex
	// rebuiltToDerive says that deriving found the projections damaged, and has not caught up since. deriving guards it.
	rebuiltToDerive bool
	// keying is held to make the signing key.
	keying sync.Mutex
	// hadTokens remembers that a token was seen to exist.
	hadTokens atomic.Bool
	// lookups has a *lookup for each feed.Cursor at which subscribers wait.
	lookups sync.Map
	// failingRelays has each *relay.Stream whose last publishing failed.
	failingRelays sync.Map
	// stopFollowing ends the work that a node of a cluster does unasked.
	stopFollowing func()
}

func (o *Options) fillIn() {
	o.LockTimeout = cmp.Or(o.LockTimeout, 10*time.Minute)
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	if o.Progress == nil {
		o.Progress = func(string, uint64, uint64) {}
	}
}

func (o *Options) lockWait(dir string) folder.LockWait {
	return folder.LockWait{Limit: o.LockTimeout, Waiting: func() { o.Notify("waiting for another process to finish with " + dir) }}
}

// Open opens the store in dir, waiting while another process has it.
func Open(ctx context.Context, dir string, o Options) (*Ledger, error) {
	o.fillIn()
	f, err := folder.Open(ctx, dir, o.Create, o.lockWait(dir))
	if err != nil {
		return nil, err
	}
	l := &Ledger{options: o, folder: f, stopFollowing: func() {}}
	l.store = l
	var opening sync.WaitGroup
	var workerErr error
	opening.Go(func() { l.worker, workerErr = projections.Open(filepath.Join(dir, "projections"), registered...) })
	l.journal, err = journal.Open(ctx, dir, o.Cluster, o.Notify)
	opening.Wait()
	err = errors.Join(err, workerErr)
	if err == nil {
		err = l.matchCheckpoint(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	if o.Cluster != nil {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		var following sync.WaitGroup
		following.Go(func() { l.follow(ctx) })
		l.stopFollowing = func() {
			cancel()
			following.Wait()
		}
	}
	return l, nil
}

// Exists reports whether dir holds a store, without opening it.
func Exists(dir string) bool { return folder.Exists(dir) }

// Close waits for work in progress and releases the store.
func (l *Ledger) Close() error {
	l.stopFollowing()
	l.writing.Lock()
	defer l.writing.Unlock()
	l.views.Lock()
	defer l.views.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	var closing sync.WaitGroup
	var journalErr error
	if l.journal != nil {
		closing.Go(func() { journalErr = l.journal.Close() })
	}
	workerErr := l.worker.Close()
	closing.Wait()
	return errors.Join(journalErr, workerErr, l.folder.Close())
}

// Damage returns the damage found in the log so far, or nil. Queries still answer
// from projections that were complete before it happened.
func (l *Ledger) Damage() *Damage { return l.journal.Damage() }
