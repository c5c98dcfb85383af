package runs

import (
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

// Projection registers the read model.
var Projection = projections.Projection{Name: "runs", Version: 7, New: func() projections.Folder { return &folder{} }}

// folder holds the run of the latest event, so that a stream of results or cases
// costs one row and not one each.
type folder struct {
	run     Run
	part    *Part
	unsaved bool
	tallier tallier
	// side hashes what tells the latest context from the other side of a paired run.
	side string
}

func (f *folder) Fold(tx *projections.Tx, r *events.Record) {
	switch e := r.Body.(type) {
	case *events.Result:
		f.countResult(r, e)
		f.noticeSides(tx, e)
	case *events.Context:
		f.side = digest(e.Provenance.SubjectTree, e.Provenance.Labels.String(), e.Environment.Identity.String())
		if f.run.Suite == "" {
			f.run.Suite, f.run.Revision, f.run.Machine = e.Subject.Name, e.Revision, e.Environment.Name()
			f.run.StartedAt, f.run.Tree, f.run.Branch = e.Provenance.StartedAt, e.Provenance.SubjectDirty, e.Placement.Branch
			f.run.Unlanded = !e.Placement.Landed()
			f.run.Base = e.Placement.BaseRevision()
		}
		f.count(r)
	case *events.PartOpened:
		f.openPart(tx, r, e)
	case *events.RunSealed:
		f.load(tx, r, e.Run)
		f.run.Complete, f.run.Seal, f.run.SealedAt = true, e, r.Position
		f.run.Configured, f.run.ConfiguredAt = events.Settings{}, events.Time{}
		f.count(r)
	case *events.RunStarted:
		f.start(tx, r, e)
	case *events.CaseFinished:
		f.load(tx, r, e.Run)
		projections.SetFact(tx, casesKey(f.run.Position, e.Point).Uint(e.Seed), CaseOf(e, r.Position))
		f.count(r)
	case *events.RunFinished:
		f.load(tx, r, e.Run)
		f.run.Complete, f.run.FinishedAt, f.run.Note = true, e.FinishedAt, e.Note
		f.count(r)
		f.Settle(tx)
	case events.RunEvent:
		key, _ := e.InRun()
		f.note(tx, r, key)
	case *events.RunRetracted, *events.BundleRetracted, *events.CorrectionRevoked:
		for _, number := range Touched(&tx.View, r) {
			f.run = At(&tx.View, number)
			f.updateRetraction(tx)
			f.Settle(tx)
		}
	}
}

func (f *folder) Settle(tx *projections.Tx) {
	if f.unsaved {
		f.tallier.finish(&f.run.Tally)
		projections.SetVersion(tx, states.Key().Uint(f.run.Position), &f.run)
		if f.part != nil {
			savePart(tx, f.run.Position, f.part)
		}
	}
	f.part, f.unsaved = nil, false
}

func savePart(tx *projections.Tx, number uint64, p *Part) {
	projections.SetVersion(tx, parts.Key().Uint(number).Uint(p.Position), p)
}

// load makes the named run the held one, and reports whether it exists.
func (f *folder) load(tx *projections.Tx, r *events.Record, key string) (ok bool) {
	if f.run.Key == key && f.run.Project == r.Project {
		return true
	}
	f.Settle(tx)
	f.run, ok = Find(&tx.View, r.Project, key)
	return ok
}

func (f *folder) create(tx *projections.Tx, r *events.Record, run Run) {
	run.Project, run.Position, run.Author, run.RecordedAt = r.Project, r.Position, r.Author, r.Time
	f.run = run
	projections.SetFact(tx, numbers.Key().Text(r.Project).Text(run.Key), r.Position)
	tx.SetFact(order.Key().Text(r.Project).Uint(r.Position), nil)
}

func (f *folder) count(r *events.Record) {
	f.tallier.add(&f.run.Tally, r.Leaf)
	f.run.LastPosition, f.unsaved = r.Position, true
}

func (f *folder) start(tx *projections.Tx, r *events.Record, e *events.RunStarted) {
	f.create(tx, r, Run{
		Key: e.Run, Kind: Judged, StartedAt: e.StartedAt, Machine: e.Machine,
		Spec: e.Spec, Implementation: e.Implementation, Submission: e.Submission, Hardware: e.Hardware,
		Image: e.Image, Category: e.Category, Replay: e.Replay, Bundle: e.Bundle, Contest: e.Contest,
		Clock: e.Clock, Timing: e.Timing, Unbuilt: e.Unbuilt,
	})
	projections.SetFact(tx, plans.Key().Uint(r.Position), e.Plan)
	tx.SetFact(bundles.Key().Text(r.Project).Text(e.Bundle.ID).Uint(r.Position), nil)
	f.updateRetraction(tx)
	f.count(r)
	f.Settle(tx)
}

func (f *folder) openPart(tx *projections.Tx, r *events.Record, e *events.PartOpened) {
	if !f.load(tx, r, e.Run) {
		f.create(tx, r, Run{Key: e.Run, Kind: Measured, Keyed: e.Keyed, Backfill: e.Backfill, Shards: make([]uint64, e.Shard.Count)})
	}
	part := &Part{PartOpened: *e, Position: r.Position, RecordedAt: r.Time}
	if e.Shard.Count > 0 && e.Shard.Index <= len(f.run.Shards) {
		f.takeShard(tx, part)
	}
	if f.run.Pairing == nil && e.Pairing != nil {
		f.run.Pairing = e.Pairing
		f.markPaired(tx)
	}
	f.run.Complete = false
	f.run.Partial = f.run.Partial || e.Partial
	f.run.Imported = f.run.Imported || e.Imported
	f.count(r)
	f.Settle(tx)
	f.part = part
}

// takeShard lets the newer of two attempts at a shard count. Newer is by time,
// not position, so that merged ledgers agree. Keyed parts add up instead.
func (f *folder) takeShard(tx *projections.Tx, part *Part) {
	slot := &f.run.Shards[part.Shard.Index-1]
	if *slot != 0 && !part.Keyed {
		old := PartAt(&tx.View, f.run.Position, *slot)
		if part.RecordedAt.Compare(old.RecordedAt) < 0 {
			part.Superseded = true
			return
		}
		f.dropFaults(tx, &old)
		old.Superseded = true
		savePart(tx, f.run.Position, &old)
		f.run.Counts.add(old.Counts, -1)
	}
	*slot = part.Position
}

func (f *folder) countResult(r *events.Record, e *events.Result) {
	one := Counts{Results: 1}
	switch e.Measurement.Status {
	case events.StatusSuccess:
	case events.StatusSkipped:
		one.Skipped = 1
	default:
		one.Failed = 1
	}
	f.part.Counts.add(one, 1)
	f.part.LastPosition = r.Position
	if !f.part.Superseded {
		f.run.Counts.add(one, 1)
	}
	f.count(r)
}
