package feed

import (
	"context"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// batch works out what the causes in one batch of the log give.
type batch struct {
	*projections.Outbox
	causes []cause
	// view is at the batch's end.
	view      *projections.View
	documents Documents
	readers   map[string]*series.Reader
	// prepared was made beside those of other batches.
	prepared regressions.Prepared
	// moved has what regressed or improved in each run that has been compared.
	moved map[uint64][]announcement
}

func (b *batch) reader(project string) *series.Reader {
	if b.readers[project] == nil {
		b.readers[project] = series.NewReader(b.view, project)
	}
	return b.readers[project]
}

// compareAhead compares the batch's last run. It reads only the batch's own view.
func (b *batch) compareAhead() {
	c := &b.causes[len(b.causes)-1]
	if c.Type != events.TypeRunSealed {
		return
	}
	if run := runs.At(b.view, c.Run); announces(c, &run) && !run.Paired && run.Tree == events.Clean {
		b.prepared = regressions.Prepare(b.reader(c.Project), &run)
	}
}

// compare lets open regressions and verdict events share a run's comparison.
func (b *batch) compare(run *runs.Run) (c regressions.Comparison, err error) {
	c = b.prepared.Comparison
	if !b.prepared.Of(run) {
		c, err = regressions.Compare(b.reader(run.Project), run)
	}
	if err == nil && run.SealedAt >= b.causes[0].BatchStart {
		b.moved[run.Position] = movedInHistory(c.Report)
	}
	return c, err
}

func (b *batch) derive(ctx context.Context) error {
	changes, err := b.updateOpen(ctx)
	for i := 0; i < len(b.causes) && err == nil; i++ {
		d := &derivation{batch: b, cause: b.causes[i]}
		err = d.derive(changes[d.cause.Position])
	}
	return err
}

// updateOpen returns the changes in what is open, by the position of their causes. That is
// the last one about the change's run, if the batch has any, or else the project's last.
func (b *batch) updateOpen(ctx context.Context) (map[uint64][]announcement, error) {
	var projects []string
	lastOfProject, lastOfRun, byCause := map[string]uint64{}, map[uint64]uint64{}, map[uint64][]announcement{}
	for _, c := range b.causes {
		if !c.Touches {
			continue
		}
		if lastOfProject[c.Project] == 0 {
			projects = append(projects, c.Project)
		}
		lastOfProject[c.Project], lastOfRun[c.Run] = c.Position, c.Position
	}
	for _, project := range projects {
		changes, err := regressions.Update(ctx, b.Outbox, b.reader(project), project, b.causes[0].BatchStart, b.compare, b.prepared)
		if err != nil {
			return nil, err
		}
		for i := range changes {
			a, run := b.announceChange(project, &changes[i])
			position, own := lastOfRun[run.Position]
			if !own {
				position = lastOfProject[project]
			} else if a.Type == Opened { // the cause names the run
				a.subject = a.subject[:1]
			}
			byCause[position] = append(byCause[position], a)
		}
	}
	return byCause, nil
}

// derivation works out what one cause gives.
type derivation struct {
	*batch
	cause cause
	count uint64
}

func (d *derivation) derive(changes []announcement) error {
	moved, err := d.movedInRun()
	all := slices.Concat(moved, changes)
	sortBySeries(all)
	for _, a := range all {
		d.emit(a.Type, a.Event, a.subject...)
	}
	if d.cause.Type == events.TypeRunFinished {
		d.finished(new(runs.At(d.view, d.cause.Run)))
	}
	for _, spec := range d.cause.Specs {
		d.boards(spec)
	}
	return err
}

func (d *derivation) movedInRun() (_ []announcement, err error) {
	if d.cause.Type != events.TypeRunSealed {
		return nil, nil
	}
	run := runs.At(d.view, d.cause.Run)
	switch _, compared := d.moved[run.Position]; {
	case !announces(&d.cause, &run):
		return nil, nil
	case run.Paired:
		return d.movedBetweenSides(&run)
	case !compared && run.Tree == events.Clean:
		_, err = d.compare(&run)
	}
	return d.moved[run.Position], err
}
