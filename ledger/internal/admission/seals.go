package admission

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/runs"
)

// The rules of the two events that log a measured run's settings.

// sentRun finds the measured run of an event that follows a part. It is nil if the part's results are all under other keys.
func (s *Session) sentRun(d *events.Draft, key string) (*runs.Run, error) {
	if !s.batch.hasPart[runRef{d.Project, key}] {
		run, err := s.findRun(d, key, runs.Measured)
		return &run, err
	}
	if run, exists := runs.Find(&s.Tx.View, d.Project, key); exists && run.Kind == runs.Measured {
		return &run, nil
	}
	return nil, nil
}

func (s *Session) runSealed(d *events.Draft, e *events.RunSealed) error {
	run, err := s.sentRun(d, e.Run)
	if err != nil {
		return err
	} else if run == nil {
		return s.duplicate(0)
	}
	sent, settings := s.batch.hasPart[runRef{d.Project, e.Run}], e.Settings()
	bare := settings == events.Settings{}
	if bare { // a run keeps the settings that it has
		settings = run.Settings()
	}
	settings, err = comparator.Complete(settings)
	switch lacking := run.MissingShards(); {
	case err != nil:
		return refuse(d, "%v", err)
	case lacking != nil && !sent && !s.batch.Merged():
		return refuse(d, "run %s still lacks shards %v of %d", e.Run, lacking, len(run.Shards))
	case lacking != nil && (bare || !s.takesSettings(run)):
		return nil
	case lacking != nil:
		return s.configure(d, run, settings)
	case !run.Complete:
		if err := s.withholdAcceptLines(run, &settings); err != nil {
			return err
		}
		return s.storeInRun(d, run, settings.Seal(e.Run, e.Base))
	case sent || s.batch.novelty == resent: // its parts have said where they are, and the sender's policy may have changed since
		return s.duplicate(0)
	case !bare && !s.batch.Merged() && (settings != run.Settings() || e.Base != run.Seal.Base):
		return refuse(d, "run %s was sealed at position %d with other settings", e.Run, run.SealedAt)
	}
	return s.duplicate(run.SealedAt)
}

func (s *Session) runConfigured(d *events.Draft, e *events.RunConfigured) error {
	run, err := s.sentRun(d, e.Run)
	if err != nil {
		return err
	}
	settings, err := comparator.Complete(e.Settings)
	switch {
	case err != nil:
		return refuse(d, "%v", err)
	case run == nil || !s.takesSettings(run):
		return s.duplicate(0)
	}
	return s.configure(d, run, settings)
}

// takesSettings lets them change only together with the results, as a seal's do.
func (s *Session) takesSettings(run *runs.Run) bool {
	return run.Settings() == events.Settings{} || s.batch.grown[runRef{run.Project, run.Key}]
}

func (s *Session) configure(d *events.Draft, run *runs.Run, settings events.Settings) error {
	if err := s.withholdAcceptLines(run, &settings); err != nil {
		return err
	}
	s.notBefore(d, run.ConfiguredAt)
	return s.storeInRun(d, run, &events.RunConfigured{RunNote: events.RunNote{Run: run.Key}, Settings: settings})
}

// storeInRun stores e in the draft's place, with the tally of the run so far.
func (s *Session) storeInRun(d *events.Draft, run *runs.Run, e events.RunEvent) error {
	_, tally := e.InRun()
	*tally, d.Body, d.Content = run.Tally, e, nil
	return s.store(d)
}

// sealTheRest seals the runs that the batch completed without sealing them, as
// when shards from several ledgers meet in a merge.
func (s *Session) sealTheRest() error {
	for _, ref := range s.batch.measured {
		s.Tx.Settle()
		run, exists := runs.Find(&s.Tx.View, ref.project, ref.key)
		if s.batch.grown[ref] {
			if err := s.guardGrowth(&run); err != nil {
				return err
			}
		}
		if !exists || run.Complete || run.Kind != runs.Measured {
			continue
		}
		if missing := run.MissingShards(); missing != nil {
			if !s.batch.Merged() { // a merge brings the others in later batches
				s.warn("run %s is not sealed yet: it lacks shards %v of %d", run.Key, missing, len(run.Shards))
			}
			continue
		}
		seal := &events.RunSealed{Run: run.Key}
		if run.Seal != nil {
			seal.Base = run.Seal.Base
		}
		if err := s.runSealed(s.ownDraft(run.Project, seal), seal); err != nil {
			return err
		}
	}
	s.Tx.Settle()
	return nil
}

// ownDraft is for an event that the ledger adds to a batch.
func (s *Session) ownDraft(project string, body events.Body) *events.Draft {
	return &events.Draft{Record: events.Record{Batch: s.batch.ID(), Event: events.Event{ID: events.ID(events.NewBatch().ID()), Project: project, Body: body}}}
}
