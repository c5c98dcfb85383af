package feed

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/regressions"
	"github.com/benchledger/benchledger/projections/runs"
)

// Projection registers the read model. Its version also covers what [Advance] writes.
var Projection = projections.Projection{Name: "feed", Version: 4, New: func() projections.Folder { return folder{} }}

const (
	causes  projections.Table = "feed/cause" // position → cause
	touches projections.Table = "feed/touch" // start of a batch, project, spec → touch
)

// cause is an event that can give verdict events.
type cause struct {
	Position, BatchStart uint64
	ID                   events.ID
	Type                 events.Type
	Time                 events.Time
	Author, Project      string
	// Run is the number of the run that it adds to, seals or finishes, and Specs those whose boards it may move.
	Run   uint64
	Specs []string
	// Touches says that it can change which regressions are open.
	Touches bool
}

// touch sums up the causes of one batch that may move a spec's boards.
type touch struct{ Last, Count uint64 }

func (c *cause) touchKey(spec string) projections.Key {
	return touches.Key().Uint(c.BatchStart).Text(c.Project).Text(spec)
}

type folder struct{}

func (folder) Fold(tx *projections.Tx, r *events.Record) {
	var run uint64
	var specs []string
	v := &tx.View
	switch e := r.Body.(type) {
	case *events.Result, *events.Context, *events.CaseFinished:
		return
	case *events.PartOpened:
		if e.Shard.Count > 0 {
			run = runs.Number(v, r.Project, e.Run)
		}
	case *events.RunSealed:
		run = runs.Number(v, r.Project, e.Run)
	case *events.RunFinished:
		run = runs.Number(v, r.Project, e.Run)
		specs = []string{runs.At(v, run).Spec}
	case *events.ImplementationDeclared:
		specs = []string{e.Spec}
	case events.ContestEvent:
		// Where a report comes with its run, the run's end is the cause.
		if report, ok := e.(*events.JobReported); !ok || report.Run == "" || runs.Number(v, r.Project, report.Run) < tx.BatchStart() {
			specs = specOfContest(v, r.Project, e.InContest())
		}
	case *events.RunRetracted, *events.BundleRetracted, *events.CorrectionRevoked:
		if revoked, ok := e.(*events.CorrectionRevoked); ok {
			c, _ := corrections.Find(v, revoked.Correction)
			specs = specOfContest(v, r.Project, c.Contest)
		}
		for _, number := range runs.Touched(v, r) {
			if spec := runs.At(v, number).Spec; spec != "" && !slices.Contains(specs, spec) {
				specs = append(specs, spec)
			}
		}
	}
	c := cause{r.Position, tx.BatchStart(), r.ID, r.Body.Type(), r.Time, r.Author, r.Project, run, specs, regressions.Touches(v, r.Position)}
	if run == 0 && specs == nil && !c.Touches {
		return
	}
	projections.SetFact(tx, causes.Key().Uint(r.Position), c)
	for _, spec := range specs {
		earlier, _ := projections.Fact[touch](v, c.touchKey(spec))
		projections.SetFact(tx, c.touchKey(spec), touch{r.Position, earlier.Count + 1})
	}
}

func specOfContest(v *projections.View, project, name string) []string {
	if c, ok := contests.Find(v, project, name); ok {
		return []string{c.Spec}
	}
	return nil
}
