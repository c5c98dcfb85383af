package admission

import (
	"reflect"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/runs"
)

// notedRun is [Session.sentRun], and moves the note to the run in which its part's results were found.
func (s *Session) notedRun(d *events.Draft, n *events.RunNote) (*runs.Run, error) {
	run, err := s.sentRun(d, n.Run)
	if part := &s.batch.part; err == nil && run == nil && part.Run == n.Run && part.foundIn != "" {
		n.Run = part.foundIn
		return s.sentRun(d, n.Run)
	}
	return run, err
}

// runFaulted stores a fault once for each attempt, whether or not the results that came with it are new.
func (s *Session) runFaulted(d *events.Draft, e *events.RunFaulted) error {
	run, err := s.sentRun(d, e.Run)
	if err != nil {
		return err
	}
	switch part := &s.batch.part; {
	case run == nil && part.Run == e.Run && part.foundIn != "":
		return s.runFaulted(d, &events.RunFaulted{RunNote: events.RunNote{Run: part.foundIn}, Message: e.Message, Place: e.Place})
	case run == nil:
		return s.duplicate(0)
	case e.Shard.Count > 0:
		if !slices.ContainsFunc(runs.Parts(&s.Tx.View, run.Position), func(p runs.Part) bool { return p.Shard == e.Shard && p.Digest == e.Attempt }) {
			return refuse(d, "run %s has no attempt %.8s at shard %s", e.Run, e.Attempt, e.Shard)
		}
	case part.PartOpened != nil && part.Run == e.Run && part.keys.project == d.Project && part.Shard.Count > 0 && !part.Keyed && !run.Keyed && !s.batch.Merged():
		e.Shard, e.Attempt = part.Shard, part.Digest
	}
	if earlier, known := runs.FindFault(&s.Tx.View, run.Position, e); known {
		return s.duplicate(earlier.Position)
	}
	return s.storeInRun(d, run, e)
}

// runChecked passes over a decision that is the run's newest already. One from another ledger is known by its id.
func (s *Session) runChecked(d *events.Draft, e *events.RunChecked) error {
	run, err := s.findRun(d, e.Run, "")
	switch {
	case err != nil && s.batch.Merged():
		s.warn("the decision on run %s is left out, since this ledger has its results under other keys or not at all", e.Run)
		return s.duplicate(0)
	case err != nil:
		return err
	case run.Kind == runs.Judged && !run.Complete:
		return refuse(d, "run %s is unfinished", run.Key)
	}
	earlier := runs.Checks(&s.Tx.View, run.Position)
	for i, c := range earlier {
		e.Tally = c.Tally
		if (c.ID == d.ID || (!d.Named && i == len(earlier)-1)) && reflect.DeepEqual(&c.RunChecked, e) {
			return s.duplicate(c.Position)
		}
	}
	s.notBefore(d, run.DecidedAt)
	return s.storeInRun(d, &run, e)
}
