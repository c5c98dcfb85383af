package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/projections/baselines"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// This file has the filters and the answers of the queries about series, corrections, standings and baselines.

// SeriesFilter picks series, and says how much of each is wanted.
type SeriesFilter struct {
	series.Selector
	// Fingerprint keeps only the series whose fingerprints start with it.
	Fingerprint string
	// Branch is the line of history to show: by default the default branch, and [series.AllBranches] for every run.
	Branch string
	// Limit is the most series to return, and Last the most points of each. Zero means all.
	Limit, Last int
	// Counted leaves out the points that are retracted, superseded or replays.
	Counted bool
}

func seriesHistory(v *projections.View, q question[SeriesFilter]) ([]series.Series, error) {
	f := q.options
	reader, branch, err := onBranch(v, q.Project, f.Branch)
	if err != nil {
		return nil, err
	}
	branch.CountedOnly = f.Counted
	last := min(f.Last, 1<<30)
	if f.Fingerprint != "" {
		return reader.Identified(f.Selector, f.Fingerprint, branch, f.Limit, last), nil
	}
	return reader.History(f.Selector, branch, f.Limit, last), nil
}

func changePoints(v *projections.View, q question[changes.Options]) (*changes.Report, error) {
	reader, branch, err := onBranch(v, q.Project, q.options.Branch)
	if err != nil {
		return nil, err
	}
	return changes.Find(reader, q.Project, branch, q.options), nil
}

func seriesInRun(v *projections.View, run *runs.Run, pick series.Selector) (found []series.Stored, _ error) {
	reader := series.NewReader(v, run.Project)
	own := reader.InRun(run.Position)
	for _, number := range reader.Select(pick, 0) {
		if _, ok := slices.BinarySearch(own, number); ok {
			found = append(found, reader.Stored(number))
		}
	}
	return found, nil
}

// correctionAt says of another project's correction just what it says where there is none.
func correctionAt(ctx context.Context, l *Ledger, q question[none]) (corrections.Correction, error) {
	position, err := strconv.ParseUint(q.name, 10, 64)
	if err != nil {
		return corrections.Correction{}, invalid{fmt.Errorf("%.40q is not a position", q.name)}
	}
	return query(ctx, l, q.AsOf, func(v *projections.View) (corrections.Correction, error) {
		if c, ok := corrections.At(v, position); ok && admission.Sees(ctx, c.Project) {
			return c, nil
		}
		return corrections.Correction{}, notFoundf("there is no correction at position %d", position)
	})
}

func onBranch(v *projections.View, project, name string) (*series.Reader, *series.Branch, error) {
	reader := series.NewReader(v, project)
	branch := reader.Branch(name)
	if branch == nil {
		return nil, nil, notFoundf("no run was recorded on the branch %q", name)
	}
	return reader, branch, nil
}

// SpecFilter narrows a view of judged runs. Empty fields match everything.
type SpecFilter struct {
	// Spec is a spec's id, or its name for every version.
	Spec string
	// Point is a point's name, in any letter case.
	Point   string
	Machine string
}

func citesSpec(ref, id string) bool {
	name, _, _ := strings.Cut(id, "@")
	return ref == "" || ref == id || ref == name
}

// onSpecs answers with a view of each spec that the filter picks.
func onSpecs[T any](view func(*projections.View, string, catalog.Spec, standings.Filter) []T) answerer[SpecFilter, []T] {
	return onView(func(v *projections.View, q question[SpecFilter]) (found []T, _ error) {
		f := q.options
		specs, err := resolveSpecs(v, q.Project, f.Spec)
		if err != nil {
			return nil, err
		}
		var misfits []error
		for _, spec := range specs {
			filter := standings.Filter{Machine: f.Machine}
			if f.Point != "" {
				if filter.Point, err = spec.Signature.ParsePoint(f.Point); err != nil {
					misfits = append(misfits, err)
					continue
				}
			}
			found = append(found, view(v, q.Project, spec, filter)...)
		}
		if len(misfits) > 0 && len(misfits) == len(specs) {
			return nil, fmt.Errorf("point: %w", misfits[0])
		}
		return found, nil
	})
}

func resolveSpecs(v *projections.View, project, ref string) ([]catalog.Spec, error) {
	if spec, ok := catalog.FindSpec(v, project, ref); ok {
		return []catalog.Spec{spec}, nil
	}
	var ids []string
	specs := slices.DeleteFunc(catalog.Specs(v, project), func(spec catalog.Spec) bool {
		ids = append(ids, spec.ID)
		return !citesSpec(ref, spec.ID)
	})
	if len(specs) == 0 && ref != "" {
		return nil, notFoundf("project %s has no spec %q; it has %s", project, ref, cmp.Or(strings.Join(ids, ", "), "none"))
	}
	return specs, nil
}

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

func retractedRefs(v *projections.View, run *runs.Run, _ none) ([]events.ResultRef, error) {
	return slices.SortedFunc(maps.Keys(retractedResults(v, run)), func(a, b events.ResultRef) int {
		return cmp.Or(cmp.Compare(a.Producer, b.Producer), cmp.Compare(a.IngestKey, b.IngestKey))
	}), nil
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
