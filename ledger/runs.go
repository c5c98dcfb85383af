package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/journal"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/comparator/paired"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// projects leaves out those that the caller may not know of.
func projects(ctx context.Context, l *Ledger, q question[none]) ([]string, error) {
	return query(ctx, l, q.AsOf, func(v *projections.View) ([]string, error) {
		return slices.DeleteFunc(catalog.Projects(v), func(project string) bool { return !admission.Sees(ctx, project) }), nil
	})
}

// RunSummary is a run and, if it is judged and finished, its verdict.
type RunSummary struct {
	runs.Run
	Verdict events.Verdict `json:"verdict"`
}

// RunFilter narrows a list of runs. Empty fields match everything.
type RunFilter struct {
	Suite, Spec, Implementation, Machine, Bundle string
	// Branch is the one that a run was recorded on, and Decision that of its newest recorded check.
	Branch   string
	Decision events.Decision
	// Before, unless it is 0, leaves out the runs that began at or after a position.
	Before uint64
	// Limit is the most runs to return, or 0 for all.
	Limit int
}

func runSummaries(ctx context.Context, l *Ledger, q question[RunFilter]) ([]RunSummary, error) {
	f := q.options
	if !slices.Contains([]events.Decision{"", events.Pass, events.Reject, events.Undecided}, f.Decision) {
		return nil, invalid{fmt.Errorf("%.40q is not a decision; choose %s, %s or %s", f.Decision, events.Pass, events.Reject, events.Undecided)}
	}
	is := func(want, have string) bool { return want == "" || want == have || events.Token(want) == have }
	// Only the runs that are kept cost memory, and not all that are read.
	return query(cost.With(ctx, nil), l, q.AsOf, func(v *projections.View) (found []RunSummary, _ error) {
		for run := range runs.Before(v, q.Project, cmp.Or(f.Before, math.MaxUint64)) {
			if !is(f.Suite, run.Suite) || !citesSpec(f.Spec, run.Spec) || !is(f.Implementation, run.Implementation) || !is(f.Machine, run.Machine) ||
				(f.Bundle != "" && f.Bundle != run.Bundle.ID) || !is(f.Branch, run.Branch) || !is(string(f.Decision), string(run.Decision)) {
				continue
			}
			if err := cost.Of(ctx)(summaryBytes(&run)); err != nil {
				return nil, err
			}
			outcome, _ := verdicts.Find(v, &run)
			found = append(found, RunSummary{run, outcome.Verdict})
			if len(found) == f.Limit {
				break
			}
		}
		return found, nil
	})
}

func summaryBytes(run *runs.Run) int {
	return 4<<10 + 32*len(run.Shards) + 4*len(run.Note) + 4*len(run.Settings().Policy.String())
}

// RunDetail is all about one run. A judged run has points; a measured one has
// parts and contexts.
type RunDetail struct {
	RunSummary
	Points   []verdicts.Point  `json:"points"`
	Parts    []runs.Part       `json:"parts,omitempty"`
	Contexts []*events.Context `json:"contexts,omitempty"`
	Faults   []runs.Fault      `json:"faults,omitempty"`
	// Attachments are the files that are kept with the run; see [Ledger.Attachment].
	Attachments []runs.Attachment `json:"attachments,omitempty"`
	// Checks are what gates decided at the time, oldest first.
	Checks []runs.Check `json:"checks,omitempty"`
	// Corrections are those that name the run or its bundle, revoked ones too.
	Corrections []corrections.Correction `json:"corrections,omitempty"`
}

func runDetail(v *projections.View, run *runs.Run, _ none) (*RunDetail, error) {
	detail := &RunDetail{RunSummary: RunSummary{Run: *run}, Corrections: corrections.OfRun(v, run.Project, run.Key, run.Bundle.ID)}
	detail.Faults, detail.Checks = runs.Faults(v, run), runs.Checks(v, run.Position)
	if run.Kind == runs.Judged {
		outcome := verdicts.Judge(v, run)
		detail.Verdict, detail.Points = outcome.Verdict, outcome.Points
		return detail, nil
	}
	detail.Parts, detail.Attachments = runs.Parts(v, run.Position), runs.Attachments(v, run.Position)
	reader := series.NewReader(v, run.Project)
	for _, origin := range reader.OriginsOf(run.Position) {
		detail.Contexts = append(detail.Contexts, reader.Context(origin))
	}
	return detail, nil
}

func queryRun[T any](ctx context.Context, l *Ledger, s Scope, ref string, ask func(*projections.View, *runs.Run) (T, error)) (T, error) {
	return query(ctx, l, s.AsOf, ofRun(s, ref, ask))
}

func ofRun[T any](s Scope, ref string, ask func(*projections.View, *runs.Run) (T, error)) func(*projections.View) (T, error) {
	return func(v *projections.View) (answer T, _ error) {
		run, err := resolveRun(v, s.Project, ref)
		if err != nil {
			return answer, err
		}
		return ask(v, &run)
	}
}

func resolveRun(v *projections.View, project, ref string) (runs.Run, error) {
	if ref == events.LastRun {
		for run := range runs.Newest(v, project) {
			return run, nil
		}
		return runs.Run{}, notFoundf("project %s has no runs", project)
	}
	const shown = 5
	var found []runs.Run
	if ref != "" && !strings.Contains(ref, "\x00") {
		found = runs.WithPrefix(v, project, ref, shown)
	}
	switch {
	case len(found) == 0:
		return runs.Run{}, notFoundf("project %s has no run %q", project, ref)
	case len(found) == 1 || found[0].Key == ref:
		return found[0], nil
	}
	keys := make([]string, len(found))
	for i, run := range found {
		keys[i] = run.Key
	}
	return runs.Run{}, fmt.Errorf("%q is ambiguous: it starts the run keys %s", ref, strings.Join(keys, ", "))
}

// Results emits a run's results as BenchX documents, in the order that they were
// recorded, leaving out superseded attempts at a shard.
func (l *Ledger) Results(ctx context.Context, s Scope, ref string, emit func(*events.Document) error) error {
	stream, err := queryRun(ctx, l, s, ref, func(v *projections.View, run *runs.Run) (paired.Documents, error) {
		if run.Kind == runs.Judged && !run.Complete {
			return nil, fmt.Errorf("run %s is unfinished, so it has no results yet", run.Key)
		}
		return l.documents(ctx, v, run), nil
	})
	if err != nil {
		return err
	}
	return stream(emit)
}

// keptDocuments is [Ledger.documents] for a query that keeps them, and so pays for each.
func (l *Ledger) keptDocuments(ctx context.Context, v *projections.View, run *runs.Run) paired.Documents {
	return func(emit func(*events.Document) error) error {
		return l.documents(ctx, v, run)(func(d *events.Document) error {
			if err := cost.Of(ctx)(3<<10 + 64*len(d.Measurement.Observations.Values)); err != nil {
				return err
			}
			return emit(d)
		})
	}
}

// documents finds a run's results in a view, and returns a stream that no longer
// needs it. Samples are kept in the log alone, so that they are stored once.
func (l *Ledger) documents(ctx context.Context, v *projections.View, run *runs.Run) paired.Documents {
	var derived []events.Body
	if run.Kind == runs.Judged {
		context, results := verdicts.Results(v, run)
		derived = []events.Body{&events.PartOpened{Run: run.Key, Keyed: true}, context}
		for _, r := range results {
			derived = append(derived, r)
		}
	}
	var parts []runs.Part
	var entries []journal.Head
	for _, part := range runs.Parts(v, run.Position) {
		if mark, _ := v.MarkAfter(part.Position); !part.Superseded {
			parts, entries = append(parts, part), append(entries, journal.Head(mark))
		}
	}
	return func(emit func(*events.Document) error) error {
		joiner := &events.Joiner{Emit: emit}
		for _, body := range derived {
			if err := joiner.Add(events.Event{Project: run.Project, Body: body}); err != nil {
				return err
			}
		}
		var decoder events.Decoder
		for i, part := range parts {
			commit, err := l.journal.CommitAt(ctx, entries[i], part.Position)
			if err != nil {
				return err
			}
			err = l.records(ctx, commit, &decoder, part.Position, part.LastPosition,
				func(r *events.Record, _ *journal.Item) error { return joiner.Add(r.Event) })
			if err != nil {
				return err
			}
		}
		return nil
	}
}
