package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
)

func (l *Ledger) head(ctx context.Context) (journal.Head, error) {
	if err := l.sync(ctx); err != nil {
		return journal.Head{}, err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return journal.Head{}, ErrClosed
	}
	return l.journal.Head(), nil
}

// LogFilter narrows the log to whole batches.
type LogFilter struct {
	// After leaves out the batches that end at or before a position.
	After uint64
	AsOf  AsOf
	// Project, unless it is empty, leaves out the events of the others.
	Project string
}

// Log visits events in order, checking the hash chain as it
// goes. In a damaged log it visits what it can and then returns the damage.
func (l *Ledger) Log(ctx context.Context, f LogFilter, visit func(*events.Record) error) error {
	type extent struct {
		from, to    journal.Head
		first, last uint64
	}
	head, err := l.head(ctx)
	want := extent{to: head, first: 1, last: head.Position}
	if err == nil && (f.After != 0 || f.AsOf != AsOf{}) {
		want, err = query(ctx, l, f.AsOf, func(v *projections.View) (extent, error) {
			to, _ := v.MarkAfter(v.Position())
			last := v.Position()
			v.RewindTo(f.After)
			return extent{journal.Head(v.MarkBefore()), journal.Head(to), v.Position() + 1, last}, nil
		})
	}
	if err != nil {
		return err
	}
	if f.Project != "" {
		visit = onlyProject(f.Project, visit)
	}
	var decoder events.Decoder
	err = l.journal.Scan(ctx, want.from, want.to, func(c *journal.Commit) error {
		return l.records(ctx, c, &decoder, want.first, want.last, func(r *events.Record, _ *journal.Item) error {
			l.report("reading", r.Position-want.first+1, want.last-want.first+1)
			return visit(r)
		})
	})
	if d := l.Damage(); err == nil && d != nil {
		return d
	}
	return err
}

// onlyProject passes on one project's events. It holds each back until the next
// is known, so that the last of a batch can carry the number that were passed on.
func onlyProject(project string, write func(*events.Record) error) func(*events.Record) error {
	var held *events.Record
	var count int
	return func(r *events.Record) (err error) {
		ends := r.BatchSize > 0
		if r.Project == project {
			if held != nil {
				err = write(held)
			}
			kept := *r
			held, count = &kept, count+1
		}
		if ends && held != nil && err == nil {
			held.BatchSize = count
			err, held, count = write(held), nil, 0
		}
		return err
	}
}

// Verification is what [Ledger.Verify] found.
type Verification struct {
	OK bool `json:"ok"`
	// Events counts the events that were found sound, and Entries the log's entries.
	Events  uint64 `json:"events"`
	Entries uint64 `json:"entries"`
	// Head is the hash of the last entry, which covers all before it.
	Head   events.Digest `json:"head"`
	Damage *Damage       `json:"damage,omitzero"`
	// Mismatch says how the projections differ from a replay of the log.
	Mismatch string `json:"mismatch,omitzero"`
}

// VerifyOptions say how far [Ledger.Verify] goes.
type VerifyOptions struct {
	// Projections also replays the log and compares every row.
	Projections bool
}

// Verify reads the whole log. It checks the hash chain up to the last known
// head, every event, every batch's size and every run's tally. Damage is an
// answer, not an error.
func (l *Ledger) Verify(ctx context.Context, o VerifyOptions) (Verification, error) {
	head, err := l.head(ctx)
	if err != nil {
		return Verification{}, err
	}
	result := Verification{Entries: head.Sequence, Head: head.Hash}
	audit := auditor{tallies: map[[2]string]*events.Tally{}}
	var decoder events.Decoder
	err = l.journal.Scan(ctx, journal.Head{}, head, func(c *journal.Commit) error {
		return l.records(ctx, c, &decoder, 1, head.Position, func(r *events.Record, _ *journal.Item) error {
			if err := audit.check(r); err != nil {
				return l.journal.Report(&Damage{Position: r.Position, Sequence: c.Head.Sequence, Cause: err.Error()})
			}
			result.Events++
			l.report("verifying", r.Position, head.Position)
			return nil
		})
	})
	if errors.As(err, &result.Damage) {
		return result, nil
	}
	if result.Damage = l.Damage(); err == nil && result.Damage == nil && o.Projections {
		result.Mismatch, err = l.compareWithReplay(ctx)
	}
	result.OK = err == nil && result.Damage == nil && result.Mismatch == ""
	return result, err
}

// auditor recomputes, from the log alone, what events say about each other.
type auditor struct {
	inBatch int
	tallies map[[2]string]*events.Tally
	current *events.Tally
}

func (a *auditor) check(r *events.Record) error {
	if err := r.Validate(); err != nil {
		return err
	}
	if a.inBatch++; r.BatchSize != 0 {
		if r.BatchSize != a.inBatch {
			return fmt.Errorf("the batch has %d events, not the %d that it lists", a.inBatch, r.BatchSize)
		}
		a.inBatch = 0
	}
	var run string
	var stated *events.Tally
	switch e := r.Body.(type) {
	case *events.Result, *events.Context:
	case *events.PartOpened:
		run = e.Run
	case *events.RunStarted:
		run = e.Run
	case *events.CaseFinished:
		run = e.Run
	case *events.RunFinished:
		run, stated = e.Run, &e.Tally
	case *events.RunSealed:
		run, stated = e.Run, &e.Tally
	default:
		return nil
	}
	if key := [2]string{r.Project, run}; run != "" {
		if a.current = a.tallies[key]; a.current == nil {
			a.current = &events.Tally{}
			a.tallies[key] = a.current
		}
	}
	if a.current == nil {
		return errors.New("the event belongs to no run")
	}
	if stated != nil && *stated != *a.current {
		return fmt.Errorf("the %d events of run %s do not match the tally that closes it", a.current.Events, run)
	}
	a.current.Add(r.Leaf)
	return nil
}

// compareWithReplay folds the log into a scratch database, with writes held off.
func (l *Ledger) compareWithReplay(ctx context.Context) (mismatch string, err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return "", ErrClosed
	}
	if err := l.catchUp(ctx); errors.Is(err, projections.ErrDamaged) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	scratch := filepath.Join(l.folder.Path, "projections.replay")
	if err := os.RemoveAll(scratch); err != nil {
		return "", err
	}
	replay, err := projections.Open(scratch, registered...)
	defer func() { err = errors.Join(err, replay.Close(), os.RemoveAll(scratch)) }()
	if err != nil {
		return "", err
	}
	if l.journal.Head().Position > 0 {
		if err := l.fold(ctx, replay, l.journal.Head(), "replaying"); err != nil {
			return "", err
		}
	}
	if difference := l.worker.Compare(replay); difference != nil {
		return difference.Error(), nil
	}
	return "", nil
}

// Lag returns how many entries the log has beyond the last that the projections
// have folded. It waits for no write or rebuild, and fails if the log does not answer.
func (l *Ledger) Lag(ctx context.Context) (entries uint64, err error) {
	last, err := l.journal.Last(ctx)
	if err != nil {
		return 0, err
	}
	return last - min(last, l.worker.Checkpoint().Sequence), nil
}
