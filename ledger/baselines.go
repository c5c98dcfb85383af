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
// giving [bootstrap.Check] the samples that the queries here return.

// Baseline is a pin and the run that it names.
type Baseline struct {
	baselines.Pin
	Pinned runs.Run `json:"pinned"`
}

// Baselines lists a project's baselines, by name.
func (l *Ledger) Baselines(ctx context.Context, s Scope) ([]Baseline, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) (found []Baseline, _ error) {
		for _, pin := range baselines.All(v, s.Project) {
			found = append(found, Baseline{pin, runs.At(v, runs.Number(v, s.Project, pin.Run))})
		}
		return found, nil
	})
}

// Samples is a run as one side of a check.
type Samples struct {
	bootstrap.Source
	Run runs.Run `json:"run"`
	// Pin is nil unless the run was asked for by a baseline's name.
	Pin *baselines.Pin `json:"pin,omitzero"`
}

// BaselineSamples returns the run that a name pins, as it was when pinned: a shard
// sent again later does not move the baseline. Retractions count whenever they came.
func (l *Ledger) BaselineSamples(ctx context.Context, s Scope, name string) (*Samples, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) (*Samples, error) {
		if !strings.Contains(name, "\x00") {
			if pin, ok := baselines.Find(v, s.Project, name); ok {
				return l.samples(ctx, v, new(runs.At(v, runs.Number(v, s.Project, pin.Run))), &pin)
			}
		}
		return nil, notFoundf("project %s has no baseline %q", s.Project, name)
	})
}

// RunSamples returns a run. ref is as for [Ledger.Run].
func (l *Ledger) RunSamples(ctx context.Context, s Scope, ref string) (*Samples, error) {
	return queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (*Samples, error) { return l.samples(ctx, v, run, nil) })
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
