package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// A baseline is saved by appending an [events.BaselineSaved], and checked by
// giving [bootstrap.Check] the samples that [Ledger.BaselineSamples] and [Ledger.RunSamples] return.

// Baseline is a pin and the run that it names.
type Baseline struct {
	baselines.Pin
	Pinned runs.Run `json:"pinned"`
}

func pinnedRuns(v *projections.View, q question[none]) (found []Baseline, _ error) {
	for _, pin := range baselines.All(v, q.Project) {
		found = append(found, Baseline{pin, runs.At(v, runs.Number(v, q.Project, pin.Run))})
	}
	return found, nil
}

// Samples is a run as one side of a check.
type Samples struct {
	bootstrap.Source
	Run runs.Run `json:"run"`
	// Pin is nil unless the run was asked for by a baseline's name.
	Pin *baselines.Pin `json:"pin,omitzero"`
}

func baselineSamples(ctx context.Context, l *Ledger, q question[none]) (*Samples, error) {
	return query(ctx, l, q.AsOf, func(v *projections.View) (*Samples, error) {
		if !strings.Contains(q.name, "\x00") {
			if pin, ok := baselines.Find(v, q.Project, q.name); ok {
				return l.samples(ctx, v, new(runs.At(v, runs.Number(v, q.Project, pin.Run))), &pin)
			}
		}
		return nil, notFoundf("project %s has no baseline %q", q.Project, q.name)
	})
}

func runSamples(ctx context.Context, l *Ledger, q question[none]) (*Samples, error) {
	return queryRun(ctx, l, q.Scope, q.name, func(v *projections.View, run *runs.Run) (*Samples, error) { return l.samples(ctx, v, run, nil) })
}

func (l *Ledger) samples(ctx context.Context, v *projections.View, run *runs.Run, pin *baselines.Pin) (*Samples, error) {
	if run.Kind == runs.Judged && !run.Complete {
		return nil, fmt.Errorf("run %s is unfinished, so it has no results yet", run.Key)
	}
	retracted := retractedResults(v, run)
	collector := bootstrap.Collector{Retracted: func(d *events.Document) bool {
		return retracted[events.ResultRef{Producer: d.Producer.Name, IngestKey: d.IngestKey}]
	}}
	if pin != nil {
		v.RewindTo(v.BatchEnd(pin.Position))
	}
	if err := l.keptDocuments(ctx, v, run)(collector.Add); err != nil {
		return nil, err
	}
	found := &Samples{bootstrap.Source{Series: collector.Series(), Partial: run.Partial || run.Replay}, *run, pin}
	for _, one := range found.Series {
		if run.Retraction != nil {
			one.Unusable = fmt.Sprintf("is retracted (run %s: %.200s)", run.Key, run.Retraction.Reason)
		} else if run.Paired {
			one.Unusable = fmt.Sprintf("has two sides, which 'benchledger compare run %s' compares", run.Key)
		}
	}
	return found, nil
}

// retractedResults returns those of a run that were retracted series by series.
func retractedResults(v *projections.View, run *runs.Run) map[events.ResultRef]bool {
	retracted, reader := map[events.ResultRef]bool{}, series.NewReader(v, run.Project)
	retracts := func(c *corrections.Correction) bool { return c.Type == events.TypeResultsRetracted }
	for _, origin := range reader.OriginsOf(run.Position) {
		for e := range reader.Entries(origin, nil) {
			if slices.ContainsFunc(reader.Corrections(origin, e.Series), retracts) {
				retracted[origin.Ref(e)] = true
			}
		}
	}
	return retracted
}
