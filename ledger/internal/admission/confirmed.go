package admission

import (
	"reflect"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
)

// runConfirmed needs the rounds that it cites, and passes over what the run has been told already.
func (s *Session) runConfirmed(d *events.Draft, e *events.RunConfirmed) error {
	v := &s.Tx.View
	run, err := s.notedRun(d, &e.RunNote)
	if err != nil {
		return err
	} else if run == nil {
		return s.duplicate(0)
	}
	if rounds, _ := runs.Find(v, d.Project, e.By); e.By != "" && (!rounds.Paired || run.Paired) {
		return refuse(d, "it takes a paired run to confirm one that is not, and %s and %s are no such two", e.By, e.Run)
	}
	for _, c := range runs.Confirmations(v, run) {
		e.Tally = c.Tally
		if reflect.DeepEqual(&c.RunConfirmed, e) {
			return s.duplicate(c.Position)
		}
	}
	return s.storeInRun(d, run, e)
}
