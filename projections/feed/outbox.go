package feed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/parallel"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

var (
	progress = projections.OutboxTable("feed/progress") // → the position up to which events are derived
	outbox   = projections.OutboxTable("feed/event")    // cursor → Event as JSON
)

// Documents emits a run's results, which only the log has in full.
type Documents func(v *projections.View, run *runs.Run, emit func(*events.Document) error) error

// Progress returns the position up to which events have been derived.
func Progress(v *projections.View) uint64 {
	position, _ := projections.Fact[uint64](v, progress.Key())
	return position
}

// Tables lists those that [Advance] writes.
func Tables() []projections.Table { return append(regressions.Tables(), progress, outbox) }

// Advance brings open regressions and verdict events up to the end of a batch, or towards
// it: it takes at least one batch, and then others for as long as more says.
func Advance(ctx context.Context, o *projections.Outbox, upTo uint64, documents Documents, more func() bool) error {
	reached := min(o.Position(), upTo)
	for from := Progress(&o.View) + 1; ; {
		group := nextBatches(o, from, reached, documents)
		if len(group) == 0 {
			break
		}
		parallel.EachLarge(len(group), func(i int) { group[i].compareAhead() })
		for _, b := range group {
			err := b.derive(ctx)
			if b.view.Err() != nil {
				return b.view.Err()
			}
			if err != nil {
				return fmt.Errorf("derive the verdict events of position %d: %w", b.view.Position(), err)
			}
			from = b.view.Position() + 1
		}
		if !more() {
			reached = from - 1
			break
		}
	}
	o.Set(progress.Key(), projections.Encode(&o.View, reached))
	return nil
}

// nextBatches returns the first batches with causes between two positions: one for each
// core, but few, since all their comparisons are held at once.
func nextBatches(o *projections.Outbox, from, upTo uint64, documents Documents) (group []*batch) {
	const most = 4
	for row := range o.FactsFrom(causes.Key().Uint(from), causes.Key().Uint(upTo+1)) {
		if len(group) == 0 || row.Position > group[len(group)-1].view.Position() {
			if len(group) == min(most, runtime.GOMAXPROCS(0)) {
				break
			}
			group = append(group, &batch{
				Outbox: o, view: o.At(row.Position), documents: documents, readers: map[string]*series.Reader{}, moved: map[uint64][]announcement{},
			})
		}
		b := group[len(group)-1]
		b.causes = append(b.causes, projections.Decode[cause](&o.View, row.Value))
	}
	return group
}

// emit completes an event and writes it. subject tells it from the cause's others of its type.
func (d *derivation) emit(t Type, e Event, subject ...string) {
	c, named := &d.cause, []byte("benchledger-verdict-v1\x00")
	for _, part := range append([]string{string(c.ID), string(t)}, subject...) {
		named = fmt.Appendf(named, "%d:%s", len(part), part)
	}
	id := sha256.Sum256(named)
	d.count++
	e.ID, e.Cursor, e.Type = hex.EncodeToString(id[:16]), Cursor{c.Position, d.count}, t
	e.Position, e.Cause, e.Time, e.Author, e.Project = c.Position, c.ID, c.Time, c.Author, c.Project
	text, err := json.Marshal(&e, json.Deterministic(true))
	d.Fail(err)
	d.Set(e.Cursor.key(), text)
}

func (c Cursor) key() projections.Key { return outbox.Key().Uint(c.Position).Uint(c.Index) }

// Read returns up to limit of the derived events after a cursor, and the cursor up to which it looked.
func Read(v *projections.View, after Cursor, limit int) (found []*Event, reached Cursor) {
	end := After(min(Progress(v), v.Position())) // first, so that all before it is in the scan
	if after.Compare(end) >= 0 {
		return nil, after
	}
	for row := range v.FactsFrom(Cursor{after.Position, after.Index + 1}.key(), end.key()) {
		e := new(Event)
		v.Fail(json.Unmarshal(row.Value, e))
		found = append(found, e)
		if len(found) == limit {
			return found, e.Cursor
		}
	}
	return found, end
}
