// Package tally tells which run an event belongs to, and recomputes the tallies
// that close runs. It sees events alone.
package tally

import (
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
)

// Run names a run.
type Run struct{ Project, Key string }

// Follower is given events in order. The zero Follower is ready to use.
type Follower struct {
	current Run
	tallies map[Run]*events.Tally
}

// RunOf returns the run whose tally covers an event, or the zero Run, and the tally that the event states, if it closes the run.
func (f *Follower) RunOf(r *events.Record) (Run, *events.Tally) {
	switch e := r.Body.(type) {
	case *events.Result, *events.Context:
		return f.current, nil
	case *events.PartOpened:
		f.current = Run{r.Project, e.Run}
		return f.current, nil
	case events.RunEvent:
		f.current = Run{}
		key, stated := e.InRun()
		return Run{r.Project, key}, stated
	}
	f.current = Run{}
	return Run{}, nil
}

// Check counts an event, and fails if it closes a run with another tally than that of the events so far.
func (f *Follower) Check(r *events.Record) (Run, error) {
	run, stated := f.RunOf(r)
	if run == (Run{}) {
		if t := r.Body.Type(); t == events.TypeResultRecorded || t == events.TypeContextDeclared {
			return run, errors.New("the event belongs to no run")
		}
		return run, nil
	}
	tally := f.tallies[run]
	if tally == nil {
		tally = (&events.Tally{})
		if f.tallies == nil {
			f.tallies = map[Run]*events.Tally{}
		}
		f.tallies[run] = tally
	}
	if stated != nil && *stated != *tally {
		return run, fmt.Errorf("the %d events of run %s do not match the tally that closes it", tally.Events, run.Key)
	}
	tally.Add(r.Leaf)
	return run, nil
}
