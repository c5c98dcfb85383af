package admission

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/runs"
)

func (s *Session) baselineSaved(d *events.Draft, e *events.BaselineSaved) error {
	run, err := s.findRun(d, e.Run, "")
	if err != nil {
		return err
	}
	switch {
	case s.batch.Merged() || s.batch.novelty == resent: // the run was fit when it was first pinned
	case run.Retraction != nil:
		return refuse(d, "run %s is retracted: %s", run.Key, run.Retraction.Reason)
	case run.Paired:
		return refuse(d, "run %s measured two sides, so it is no one level to hold others to", run.Key)
	case run.Kind == runs.Judged && !run.Complete:
		return refuse(d, "run %s is unfinished", run.Key)
	case run.MissingShards() != nil:
		return refuse(d, "run %s lacks shards %v of %d", run.Key, run.MissingShards(), len(run.Shards))
	case run.Tree == events.Dirty:
		s.warn("run %s is of uncommitted code, so nobody can measure this baseline again", run.Key)
	}
	if pin, ok := baselines.Find(&s.Tx.View, d.Project, e.Name); ok {
		s.notBefore(d, pin.SavedAt)
	}
	return s.storeRepeatable(d, s.pinned(d.Project, e, d.Time))
}

// pinned returns the position of the event because of which saving a baseline
// would change nothing, or 0. Saving again takes in a shard that was sent again.
func (s *Session) pinned(project string, e *events.BaselineSaved, at events.Time) uint64 {
	pin, ok := baselines.Find(&s.Tx.View, project, e.Name)
	if !ok || pin.Run != e.Run || at.Compare(pin.SavedAt) > 0 {
		return 0
	}
	for _, part := range runs.Parts(&s.Tx.View, runs.Number(&s.Tx.View, project, e.Run)) {
		if part.Position > s.Tx.BatchEnd(pin.Position) {
			return 0
		}
	}
	return pin.Position
}
