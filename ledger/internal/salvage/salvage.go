// Package salvage carries the events that follow damage into another ledger. Each goes through
// admission again, as in a merge, and only what is whole is carried.
package salvage

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/journal"
)

// LeftOut is events that could be read and were not carried.
type LeftOut struct {
	journal.Span
	Cause string `json:"cause"`
}

// Carrier takes the events that were found, in order.
type Carrier struct {
	// Append stores a batch in the new ledger, and Counted says how many events that has of a run.
	Append  func(*events.Batch) error
	Counted func(project, run string) (uint64, error)
	// Rest gets the events that are left out and could be appended later, as JSON Lines.
	Rest io.Writer
	// Last is the position of the latest event that was carried or seen.
	Last uint64

	LeftOut []LeftOut
	// Unreadable has the positions of events that were found and cannot be decoded.
	Unreadable []journal.Span

	decoder events.Decoder
	// units are those of the open batch.
	units []unit
	// orphans says that contexts and results have no part to belong to.
	orphans bool
}

// unit is one event, or a part with its contexts and results.
type unit struct {
	journal.Span
	project string
	first   events.Body
	// lines has all but the last event, whose line must say how long its batch is.
	lines []byte
	last  events.Record
}

// Add takes the next event.
func (c *Carrier) Add(item *journal.Item) error {
	r, err := c.decoder.Decode(item.Leaf)
	if errors.Is(err, events.ErrNewer) {
		return fmt.Errorf("position %d: %w: upgrade benchledger", item.Position, err)
	}
	if err != nil {
		c.Unreadable = journal.AddSpan(c.Unreadable, journal.Span{First: item.Position, Last: item.Position})
		return nil //nolint:nilerr // it is listed as lost
	}
	if item.Position != c.Last+1 {
		if err := c.Break(); err != nil {
			return err
		}
	}
	r.Position, c.Last = item.Position, item.Position
	here := journal.Span{First: r.Position, Last: r.Position}
	switch r.Body.(type) {
	case *events.Result, *events.Context:
		if c.orphans || len(c.units) == 0 {
			c.leave(here, "the start of their part is lost")
			break
		}
		u := &c.units[len(c.units)-1]
		if u.lines, err = events.AppendJSON(u.lines, &u.last); err != nil {
			return err
		}
		u.last, u.Last = r, r.Position
	default:
		c.units, c.orphans = append(c.units, unit{Span: here, project: r.Project, first: r.Body, last: r}), false
	}
	if item.BatchSize == 0 {
		return nil
	}
	return c.flush()
}

// Break says that the next event, if there is one, does not follow the last. A part
// of harness output that it cuts short fails its digest, and so is left out.
func (c *Carrier) Break() error {
	c.orphans = true
	return c.flush()
}

func (c *Carrier) leave(s journal.Span, cause string) {
	if n := len(c.LeftOut); n > 0 && c.LeftOut[n-1].Cause == cause && c.LeftOut[n-1].Last+1 == s.First {
		c.LeftOut[n-1].Last = s.Last
		return
	}
	c.LeftOut = append(c.LeftOut, LeftOut{s, cause})
}

func (c *Carrier) flush() error {
	units := c.units
	c.units = nil
	return c.carry(units)
}

// carry stores units as one batch or, if that would not do, half by half.
func (c *Carrier) carry(units []unit) error {
	if len(units) == 0 {
		return nil
	}
	lines, err := batchOf(units)
	if err != nil {
		return err
	}
	cause, err := c.try(units, lines)
	switch {
	case err != nil || cause == "":
		return err
	case len(units) == 1:
		c.leave(units[0].Span, cause)
		if cause != cutShort {
			_, err = c.Rest.Write(lines)
		}
		return err
	}
	half := middle(units)
	if err := c.carry(units[:half]); err != nil {
		return err
	}
	return c.carry(units[half:])
}

// middle is where to split units. A part stays with what follows it if that is possible:
// it would otherwise get a default seal, and lose its settings.
func middle(units []unit) int {
	half := len(units) / 2
	for step := range len(units) {
		for _, i := range []int{half + step, half - step} {
			if i > 0 && i < len(units) && !statesTally(units[i].first) {
				return i
			}
		}
	}
	return len(units) - 1
}

func statesTally(b events.Body) bool {
	var stated *events.Tally
	if e, ok := b.(events.RunEvent); ok {
		_, stated = e.InRun()
	}
	return stated != nil
}

const cutShort = "the end of their part is lost"

// try returns why units were not stored, or "".
func (c *Carrier) try(units []unit, lines []byte) (cause string, err error) {
	if cause, err := c.checkTallies(units); cause != "" || err != nil {
		return cause, err
	}
	batches, err := events.ReadJSON(bytes.NewReader(lines), "", "")
	if err != nil {
		return cutShort, nil //nolint:nilerr // these events were valid when they were all there
	}
	err = c.Append(batches[0])
	if input, ok := errors.AsType[*events.InputError](err); ok && errors.Is(err, admission.ErrRefused) {
		return input.Err.Error(), nil
	}
	return "", err
}

// checkTallies keeps a judged run that has lost cases from finishing, since they
// would then count as lost by its solution.
func (c *Carrier) checkTallies(units []unit) (cause string, err error) {
	type runRef struct{ project, key string }
	ahead := map[runRef]uint64{}
	for _, u := range units {
		switch e := u.first.(type) {
		case *events.RunStarted:
			ahead[runRef{u.project, e.Run}]++
		case *events.CaseFinished:
			ahead[runRef{u.project, e.Run}]++
		case *events.RunFinished:
			have, err := c.Counted(u.project, e.Run)
			have += ahead[runRef{u.project, e.Run}]
			if have < e.Tally.Events || err != nil {
				return fmt.Sprintf("run %s has only %d of the %d events before its finish, so it stays unfinished", e.Run, have, e.Tally.Events), err
			}
		}
	}
	return "", nil
}

func batchOf(units []unit) (lines []byte, err error) {
	size := 0
	for i, u := range units {
		size += int(u.Len())
		if i == len(units)-1 {
			u.last.BatchSize = size
		}
		if lines, err = events.AppendJSON(append(lines, u.lines...), &u.last); err != nil {
			return nil, err
		}
	}
	return lines, nil
}
