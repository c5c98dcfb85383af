package workflow

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// HandOverStart is how a file of [HandOver] begins.
const HandOverStart = "benchledger hand-over 2\n"

// HandOver returns a recording, with any confirmation, as a file for the job that decides. So the job that measures needs no right to write.
func HandOver(ctx context.Context, l Ancestry, r *runners.Recording, o comparator.Options) ([]byte, error) {
	d, err := prepare(ctx, l, r, o.HistorySettings)
	if err != nil {
		return nil, err
	}
	return d.batch.AppendBinary([]byte(HandOverStart))
}

// Shards gathers the parts of one run from several jobs, and decides on them together.
type Shards struct {
	// Revision and Base are the run's, and Count is how many shards it should have, or 0.
	Revision, Base string
	Count          int

	delivery
	// own are the run's events. They join the batch after every shard's rounds, since a batch's last run is the one decided on.
	own []events.Event
}

// AddFile adds what [HandOver] returned.
func (s *Shards) AddFile(file []byte) error {
	batches, err := events.ReadBinary(bytes.TrimPrefix(file, []byte(HandOverStart)))
	if err == nil && len(batches) != 1 {
		err = errors.New("it is cut short")
	}
	if err != nil {
		return err
	}
	return s.add(batches[0])
}

// Add adds harness output.
func (s *Shards) Add(ctx context.Context, l Ancestry, r *runners.Recording, o comparator.Options) error {
	d, err := prepare(ctx, l, r, o.HistorySettings)
	if err == nil {
		err = d.batch.Close()
	}
	if err != nil {
		return err
	}
	s.warnings = append(s.warnings, d.warnings...)
	return s.add(d.batch)
}

// add refuses a second run, of which nothing would be decided.
func (s *Shards) add(b *events.Batch) error {
	if s.batch == nil {
		s.batch = events.NewBatch()
	}
	own := false
	for d, err := range b.Drafts() {
		if err != nil {
			return err
		}
		switch e := d.Body.(type) {
		case *events.PartOpened:
			own = e.Pairing == nil
			if own && s.runs != nil && (s.last().Key != e.Run || s.last().Project != d.Project) {
				return fmt.Errorf("it is of run %s, and an earlier file of run %s; shards share a pipeline, a revision, a suite and a machine, which --machine can name", e.Run, s.last().Key)
			} else if own {
				s.runs, s.Count = []runners.Run{{Key: e.Run, Project: d.Project}}, e.Shard.Count
			}
		case *events.Context:
			if own {
				s.Revision, s.Base = e.Revision.Key, e.Placement.BaseRevision()
			}
		}
		if e := (events.Event{Project: d.Project, Body: d.Body, Origin: d.Origin}); own {
			s.own = append(s.own, e)
		} else if err := s.batch.Add(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shards) join() error {
	if s.runs == nil {
		return errors.New("no shard has any results, so there is nothing to judge")
	}
	for _, e := range s.own {
		if err := s.batch.Add(e); err != nil {
			return err
		}
	}
	s.own = nil
	return nil
}

// Check is the package's [Check] for the shards.
func (s *Shards) Check(ctx context.Context, l DryGate, o comparator.Options) (Checked, error) {
	if err := s.join(); err != nil {
		return Checked{}, err
	}
	return s.decideUnrecorded(ctx, l, o)
}

// RecordAndCheck is the package's [RecordAndCheck] for the shards.
func (s *Shards) RecordAndCheck(ctx context.Context, l Gate, o comparator.Options) (Checked, error) {
	if err := s.join(); err != nil {
		return Checked{}, err
	}
	return s.appendAndDecide(ctx, l, o)
}
