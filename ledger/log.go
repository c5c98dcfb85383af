package ledger

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/feed"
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

// Lag returns how many of the log's last entries are not yet folded, or have no verdicts yet.
// It waits for no write or rebuild, and fails if the log does not answer.
func (l *Ledger) Lag(ctx context.Context) (entries uint64, err error) {
	last, err := l.journal.Last(ctx)
	if err != nil {
		return 0, err
	}
	return last - min(last, l.judgedEntries()), nil
}

// judgedEntries returns how many entries are folded and judged: none while the projections are being replaced.
func (l *Ledger) judgedEntries() uint64 {
	if !l.views.TryRLock() {
		return 0
	}
	defer l.views.RUnlock()
	if l.closed || l.worker.Err() != nil {
		return 0
	}
	v := l.worker.View()
	v.RewindTo(feed.Progress(v))
	return v.MarkBefore().Sequence
}

// Entries visits the log's entries after the given number of them, as they are
// stored. It is what a backup copies. In a damaged log it visits what it can and
// then returns the damage.
func (l *Ledger) Entries(ctx context.Context, after uint64, visit func(entry []byte) error) error {
	head, err := l.head(ctx)
	if err != nil {
		return err
	}
	if after < head.Sequence {
		err = l.journal.Entries(ctx, after, head, visit)
	}
	if d := l.Damage(); d != nil && (err == nil || ProblemOf(err).Damage != nil) {
		return d
	}
	return err
}
