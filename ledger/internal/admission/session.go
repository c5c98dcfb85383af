// Package admission decides what enters the log. Each event is checked against
// the state that the events before it made, and is then stored, passed over as
// a duplicate, or refused.
//
// Admitted events are folded at once into a transaction that is committed only
// after the log has them. So the state that rules are checked against is the
// projections themselves, and there is no second copy of it to keep in step.
package admission

import (
	"context"
	"errors"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// maxSkew is how far ahead of ours another machine's clock may be.
const maxSkew = 5 * time.Minute

// Receipt is the answer to a request.
type Receipt struct {
	// Runs lists the runs that the request spoke of, in order.
	Runs []string
	// Events and Results count what was stored; results are events too.
	Events, Results int
	// DuplicateEvents and DuplicateResults count what the ledger already held.
	DuplicateEvents, DuplicateResults int
	// Position is the end of the last batch stored. If nothing was, it is the
	// end of the batch that first stored what was sent.
	Position uint64
	// Refused holds the results of an independent batch that were not stored.
	Refused []*events.InputError
	// Warnings are for the user, such as that a run still lacks shards.
	Warnings []string
}

// Session admits the requests that will share one log entry. After an error it
// must be dropped, together with its transaction.
type Session struct {
	Tx     *projections.Tx
	Pack   journal.Pack
	Now    events.Time
	Author string
	// Documents emits the stored results of a run.
	Documents func(run *runs.Run, emit func(*events.Document) error) error
	// NotJudged, unless nil, is the error for a rule that needs open regressions to be up to date.
	NotJudged error
	// Progress is told how many more events have been dealt with.
	Progress func(events int)

	encoder events.Encoder
	caller  *Caller
	receipt *Receipt
	named   map[string]bool // in receipt.Runs
	batch   batchState
	judged  *judgedRun
	units   map[[2]string]string
	// knownUnit is the last of those: project, quantity and unit.
	knownUnit [3]string
}

type batchState struct {
	*events.Batch
	novelty novelty
	ids     idCheck
	// reusesID says that the log has ids that derive from the batch's, which another program chose.
	reusesID bool
	// redated says that the caller has been told that its times do not count.
	redated bool
	part    partState
	// measured lists the runs that the batch has parts of, and grown has those that gained results.
	measured       []runRef
	hasPart, grown map[runRef]bool
}

type runRef struct{ project, key string }

// Admit adds a request's batches to the transaction and the pack.
func (s *Session) Admit(ctx context.Context, batches []*events.Batch, receipt *Receipt) error {
	s.caller, s.receipt, s.named = CallerOf(ctx), receipt, map[string]bool{}
	for _, key := range receipt.Runs {
		s.named[key] = true
	}
	for _, b := range batches {
		if err := s.admitBatch(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) admitBatch(ctx context.Context, b *events.Batch) error {
	const stride = 1024
	s.batch = batchState{Batch: b, hasPart: map[runRef]bool{}, grown: map[runRef]bool{}}
	s.batch.reusesID = s.caller != nil && stemTaken(&s.Tx.View, b.ID())
	if first, seen := s.Tx.FindBatch(b.Digest()); seen {
		s.batch.novelty = s.noveltyOf(b)
		if s.batch.novelty != fresh {
			s.receipt.Position = max(s.receipt.Position, first)
		}
	}
	before, count := s.Pack.Len(), 0
	for d, err := range b.FleetingDrafts() {
		if err == nil {
			err = s.admit(d)
		}
		count++
		if count%stride == 0 && err == nil {
			s.Progress(stride)
			err = ctx.Err()
		}
		if failure := s.Tx.Err(); failure != nil {
			return failure
		}
		if err != nil {
			return err
		}
	}
	s.Progress(count % stride)
	if err := s.sealTheRest(); err != nil {
		return err
	}
	if s.Pack.Len() > before {
		s.Pack.EndBatch(b.Digest())
		s.Tx.EndBatch(b.Digest())
		s.receipt.Position = s.Tx.Position()
	}
	return s.Tx.Err()
}

func (s *Session) ahead(t events.Time) bool { return t.Std().After(s.Now.Std().Add(maxSkew)) }

// notBefore dates a fresh event so that it outranks one from a faster clock.
func (s *Session) notBefore(d *events.Draft, t events.Time) {
	if d.Time.IsZero() && t.Compare(s.Now) > 0 {
		d.Time = t
	}
}

func (s *Session) store(d *events.Draft) error {
	if err := s.checkOwner(d); err != nil {
		return err
	}
	if (d.Named || s.batch.reusesID) && !s.batch.ids.claim(&s.Tx.View, d.ID) {
		return refuse(d, "id %q already names another event", d.ID)
	}
	if d.Time.IsZero() {
		d.Time = s.Now
	}
	if d.Author == "" && s.caller != nil {
		d.Author = s.caller.Author
	} else if d.Author == "" {
		d.Author = s.Author
	}
	d.Position = s.Tx.Position() + 1
	encode := s.encoder.Encode
	if d.Body.Type() == events.TypeResultRecorded {
		encode = s.encoder.EncodeFleeting
	}
	if err := encode(&d.Record); err != nil {
		return err
	}
	s.Pack.Add(d.Leaf)
	s.Tx.Fold(&d.Record)
	s.receipt.Events++
	return nil
}

// duplicate passes over an event that the log has had since position, which is 0
// if an earlier event of the batch already said so.
func (s *Session) duplicate(position uint64) error {
	s.receipt.DuplicateEvents++
	if position > s.receipt.Position {
		s.receipt.Position = s.Tx.BatchEnd(position)
	}
	return nil
}

func (s *Session) mention(run string) {
	if !s.named[run] {
		s.named[run], s.receipt.Runs = true, append(s.receipt.Runs, run)
	}
}

// ErrRefused is wrapped by the error for an event that contradicts the ledger.
var ErrRefused = errors.New("refused")

func refuse(d *events.Draft, format string, args ...any) error {
	return d.Origin.Errorf("%s %w: "+format, append([]any{d.Body.Type(), ErrRefused}, args...)...)
}

// findRun returns the run that an event belongs to, which must be of the given kind unless that is empty.
func (s *Session) findRun(d *events.Draft, key string, kind runs.Kind) (runs.Run, error) {
	run, ok := runs.Find(&s.Tx.View, d.Project, key)
	if !ok {
		return run, refuse(d, "unknown run %q in project %s", key, d.Project)
	}
	if kind != "" && run.Kind != kind {
		return run, refuse(d, "run %s is a %s run, not a %s one", key, run.Kind, kind)
	}
	s.mention(key)
	return run, nil
}
