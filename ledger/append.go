package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
	"github.com/benchledger/benchledger/projections/runs"
)

// Receipt says what an append stored and what the ledger already held. Its fields are:
//
//	Runs                              []string // those that the request spoke of, in order
//	Events, Results                   int      // stored; results are events too
//	DuplicateEvents, DuplicateResults int      // already held
//	Position                          uint64   // the end of the batch that stored them, now or before
//	Refused                           []*events.InputError // results of an independent batch
//	Warnings                          []string // for the user
type Receipt = admission.Receipt

// Append stores batches and returns when they are durable and visible to
// queries. What the ledger already holds is passed over, so a request can be sent
// again at any time. If an event is refused, the error is an [*events.InputError]
// that wraps [ErrRefused], and none of the batches is stored.
//
// The exception is a request beyond the limits of one batch, such as the merge of
// a large ledger: it is stored in groups of whole batches, and an error leaves the
// groups before it in place.
func (l *Ledger) Append(ctx context.Context, batches ...*events.Batch) (Receipt, error) {
	var total uint64
	for _, b := range batches {
		if err := b.Close(); err != nil {
			return Receipt{}, err
		}
		total += uint64(b.Len())
	}
	r := &request{ctx: ctx, total: total}
	for len(batches) > 0 {
		n := fitting(batches, func(b *events.Batch) []*events.Batch { return []*events.Batch{b} })
		r.batches, batches = batches[:n], batches[n:]
		l.attempt(r, l.submit)
		if r.err != nil {
			break
		}
	}
	return r.receipt, r.err
}

// DryRun answers as [Ledger.Append] would for one batch, and stores nothing.
func (l *Ledger) DryRun(ctx context.Context, b *events.Batch) (Receipt, error) {
	return l.dryRun(ctx, b, func(*projections.View, *Receipt) error { return nil })
}

// dryRun lets look see the projections as they would be with a batch.
func (l *Ledger) dryRun(ctx context.Context, b *events.Batch, look func(*projections.View, *Receipt) error) (Receipt, error) {
	if err := b.Close(); err != nil {
		return Receipt{}, err
	}
	r := &request{ctx: ctx, batches: []*events.Batch{b}, total: uint64(b.Len()), dry: look}
	l.attempt(r, func(r *request) {
		l.writing.Lock()
		defer l.writing.Unlock()
		l.write([]*request{r})
	})
	return r.receipt, r.err
}

// attempt writes a request, and does so again if admission first needs to know which regressions are open.
func (l *Ledger) attempt(r *request, write func(*request)) {
	write(r)
	if !errors.Is(r.err, errNotJudged) {
		return
	}
	r.err, r.judged = l.judgeAll(r.ctx), true
	if r.err == nil {
		write(r)
	}
}

type request struct {
	ctx     context.Context
	batches []*events.Batch
	// done of total events are dealt with.
	done, total uint64
	// dry requests are never queued, and so never share a transaction.
	dry func(*projections.View, *Receipt) error

	// judged says that open regressions were brought up to date for it.
	judged bool

	answered bool
	receipt  Receipt
	err      error
}

// fitting returns how many items, one at least, stay within the limits of a batch together.
func fitting[T any](items []T, batchesOf func(T) []*events.Batch) int {
	var count, size int64
	for i, item := range items {
		for _, b := range batchesOf(item) {
			count, size = count+int64(b.Len()), size+int64(b.Size())
		}
		if i > 0 && (count > events.MaxBatchEvents || size > events.MaxBatchBytes) {
			return i
		}
	}
	return len(items)
}

// requestQueue lets requests that arrive during a write share the next entry and its fsync.
type requestQueue struct {
	mu      sync.Mutex
	waiting []*request
}

// maxGroup bounds the work that is done again when one request of a group is refused.
const maxGroup = 64

func (q *requestQueue) push(r *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, r)
}

func (q *requestQueue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := fitting(q.waiting[:min(len(q.waiting), maxGroup)], func(r *request) []*events.Batch { return r.batches })
	group := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	return group
}

func (l *Ledger) submit(r *request) {
	r.answered = false
	l.queue.push(r)
	l.writing.Lock()
	defer l.writing.Unlock()
	for !r.answered {
		l.write(l.queue.take())
	}
}

// write answers every request of a group.
func (l *Ledger) write(group []*request) {
	const tries = 3
	// A server outlives a panic, and the others of the group must not wait for ever.
	defer func() {
		for _, r := range group {
			if !r.answered {
				r.err, r.answered = errors.New("the write broke off; send it again"), true
				l.current.Store(false)
			}
		}
	}()
	for try := 1; len(group) > 0; {
		ctx := group[0].ctx
		if len(group) > 1 { // one caller giving up must not fail the others
			ctx = context.WithoutCancel(ctx)
		}
		culprit, err := l.writeInTurn(ctx, group)
		if culprit >= 0 {
			group[culprit].err, group[culprit].answered = err, true
			group = slices.Delete(group, culprit, culprit+1)
			continue
		}
		if errors.Is(err, projections.ErrDamaged) && try < tries {
			err = l.dropProjections(err)
			if err == nil {
				try++
				continue
			}
		}
		// The entry may be in the log all the same. Catching up shows it, and
		// admission then takes it for the duplicate that it is.
		if (errors.Is(err, journal.ErrMoved) || errors.Is(err, context.DeadlineExceeded)) && ctx.Err() == nil && try < tries {
			err = l.journal.Refresh(ctx)
			if err == nil {
				try++
				continue
			}
		}
		for _, r := range group {
			r.err, r.answered = err, true
		}
		return
	}
}

// tryWrite stores a group in one entry, or nothing. If one request is to blame
// for an error it returns that request's index, and otherwise -1.
func (l *Ledger) tryWrite(ctx context.Context, group []*request) (culprit int, err error) {
	if l.closed {
		return -1, ErrClosed
	}
	if d := l.Damage(); d != nil {
		return -1, d
	}
	if group[0].dry == nil {
		if err := l.resume(ctx); err != nil {
			return -1, err
		}
	}
	if err := l.catchUp(ctx); err != nil {
		return -1, err
	}
	tx, stored := l.worker.Begin(), l.worker.View()
	defer func() {
		if cause := recover(); cause != nil {
			tx.Discard() // or the projections would remember rows that were never stored
			panic(cause)
		}
	}()
	now := l.appendTime()
	session := &admission.Session{
		Tx: tx, Now: events.AtUnixNano(now), Author: l.options.Author,
		Documents: func(run *runs.Run, emit func(*events.Document) error) error {
			if run.LastPosition > stored.Position() { // begun by this very group
				return nil
			}
			return l.documents(ctx, stored, run)(emit)
		},
	}
	receipts, done := make([]Receipt, len(group)), make([]uint64, len(group))
	for i, r := range group {
		receipts[i], done[i] = r.receipt, r.done
		session.Progress = func(n int) {
			done[i] += uint64(n)
			l.options.Progress("appending", done[i], r.total)
		}
		session.NotJudged = nil
		if !r.judged {
			session.NotJudged = errNotJudged
		}
		err = r.ctx.Err()
		if err == nil {
			err = session.Admit(r.ctx, r.batches, &receipts[i])
		}
		if err != nil {
			tx.Discard()
			if errors.Is(err, projections.ErrDamaged) {
				return -1, err
			}
			return i, err
		}
	}
	if look := group[0].dry; look != nil {
		tx.Settle()
		_, err = projections.Metered(&tx.View, cost.Of(ctx), func() (none, error) { return none{}, look(&tx.View, &receipts[0]) })
		err = cmp.Or(tx.Err(), asInvalid(err))
		tx.Discard()
	} else {
		err = l.commit(ctx, tx, &session.Pack, now)
	}
	if err != nil {
		return -1, err
	}
	for i, r := range group {
		r.receipt, r.done = receipts[i], done[i]
	}
	return -1, nil
}

func (l *Ledger) commit(ctx context.Context, tx *projections.Tx, pack *journal.Pack, now int64) error {
	if pack.Len() == 0 {
		tx.Discard()
		return nil
	}
	if err := l.folder.Mark(); err != nil {
		tx.Discard()
		return err
	}
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() {
		defer func() {
			if cause := recover(); cause != nil { // a server outlives a panic
				tx.Fail(fmt.Errorf("%v", cause))
			}
		}()
		tx.CatchUp()
	})
	head, err := l.journal.Append(ctx, pack, now)
	meanwhile.Wait()
	if err != nil {
		tx.Discard()
		l.current.Store(false)
		return err
	}
	tx.Mark(projections.Mark(head))
	if tx.Commit() != nil { // the log has the events; the next query folds them again
		l.current.Store(false)
	}
	return nil
}

// MissingAncestry returns the commits whose parents the project would still not
// know if the chains were appended. A recorder sends the newest few commits, and
// asks its repository for more only from these.
func (l *Ledger) MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error) {
	sent := map[string]bool{}
	for _, chain := range chains {
		for _, commit := range chain.Commits {
			sent[commit] = true
		}
	}
	return query(ctx, l, AsOf{}, func(v *projections.View) (missing []string, _ error) {
		for _, chain := range chains {
			if sent[chain.Parent] {
				continue
			}
			if commit := ancestry.Frontier(v, project, chain.Parent); commit != "" && !sent[commit] && !slices.Contains(missing, commit) {
				missing = append(missing, commit)
			}
		}
		return missing, nil
	})
}

// resume readies a store whose disk has failed it for writing again, or says why
// it cannot be written yet. The caller holds l.writing.
func (l *Ledger) resume(ctx context.Context) error {
	if l.journal.Stopped() != nil {
		err := l.journal.Resume(ctx)
		if l.worker.Checkpoint().Position < l.journal.Head().Position {
			l.current.Store(false)
		}
		if err != nil {
			return err
		}
	}
	if l.worker.Unwritable() == nil {
		return nil
	}
	if err := folder.CheckWritable(l.folder.Path); err != nil {
		return err
	}
	l.views.Lock()
	defer l.views.Unlock()
	l.current.Store(false)
	if err := l.worker.Reopen(); err != nil {
		return err
	}
	return folder.Unwritable(l.folder.Path, l.worker.Unwritable())
}

// Writable returns why a write would be refused just now, or nil. The error is a
// [*Damage] or wraps [ErrUnwritable]. It waits for no write.
func (l *Ledger) Writable(ctx context.Context) error {
	if d := l.Damage(); d != nil {
		return d
	}
	stopped := l.journal.Stopped()
	if stopped != nil && l.writing.TryLock() {
		defer l.writing.Unlock()
		return l.resume(ctx)
	}
	if stopped != nil {
		return stopped
	}
	return folder.CheckRoom(l.folder.Path, 0)
}

// appendTime never goes back, whatever the clock does. The caller holds l.writing.
func (l *Ledger) appendTime() int64 {
	const tolerated = time.Minute // machines of one cluster differ by less
	now, last := l.options.Now().UnixNano(), l.journal.Head().Time
	behind := time.Duration(last - now)
	if behind > tolerated && !l.clockBehind {
		l.options.Notify(fmt.Sprintf("the clock is %s behind the log's last entry, of %s; new events are given that time until the clock has caught up",
			behind.Round(time.Second), time.Unix(0, last).UTC().Format(time.RFC3339)))
	}
	l.clockBehind = behind > tolerated
	return max(now, last)
}
