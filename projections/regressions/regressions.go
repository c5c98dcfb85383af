// Package regressions is the one answer to "which regressions are open".
//
// A run opens a regression in each series in which it regressed. Each later run takes over the
// open regressions of the run before it, less those that it fixes or that are accepted. "Before"
// is as a comparison sees it, so the order of revisions counts and the order of arrival does not.
// What is open in a project is what is open after the latest run of each suite and machine on
// the default branch.
//
// A back-filled run changes nothing of that. It hands on what was open before it, is never the
// latest, and is no part of the history of a run that arrived before it.
//
// Judging a run costs too much for a write to wait for, so the work has two halves:
//
//  1. Folding only notes what each event touches.
//  2. [Update] later takes one batch of the log. It judges the runs that were touched, and again
//     those whose history may hold one of them. Beyond those it goes on only while what is
//     open after a run differs from before. It returns how the project's list changed.
//
// [Open] reads that list, and [Before] gives a check the regressions that its run takes over.
package regressions

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// Open returns a project's open regressions, worst first. [Update] must have reached the view.
func Open(v *projections.View, project string) []analysis.Regression {
	open, _ := projections.Latest[list](v, openLists.Key().Text(project))
	var all []analysis.Regression
	for _, e := range open.read(v) {
		all = append(all, e.Regression)
	}
	return all
}

// Earlier is a regression that was open before a run.
type Earlier struct {
	analysis.Regression
	// Excused says that the run accepts it, or that its policy mutes or retires the series.
	Excused bool
}

// Before returns the regressions that were open before a run, worst first, as the run finds
// them. report is the run's comparison under the options. Runs that [Update] has not
// reached, such as those of a batch that is only tried, are judged on the way.
func Before(reader *series.Reader, run *runs.Run, o comparator.Options, report *comparator.Report) ([]Earlier, error) {
	if run.Kind != runs.Measured {
		return nil, nil
	}
	t := &tracker{Reader: reader, rows: reader.View, project: run.Project}
	t.compare = func(earlier *runs.Run) (Comparison, error) { return Compare(reader, earlier) }
	unstored := map[uint64][]entry{}
	t.openAfter = func(number uint64) []entry {
		if n, stored := t.node(number); stored {
			return n.Open.read(t.rows)
		}
		if _, met := unstored[number]; !met {
			unstored[number] = nil // hand-written ancestry may lead in a circle
			if earlier := runs.At(t.View, number); t.counts(&earlier) {
				entries, _ := t.after(&earlier)
				unstored[number] = stillOpen(entries)
			}
		}
		return unstored[number]
	}
	entries := t.step(run, t.trace(run, o), o.Policy, report)
	if o.Only != (series.Selector{}) {
		picked := reader.Select(o.Only, 0)
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !slices.Contains(picked, e.Number) })
	}
	var earlier []Earlier
	for _, e := range t.listed(entries) {
		if e.Run != run.Key || e.DriftUntil != "" {
			e.SameCode = e.NewCode && run.Tree != events.Dirty && run.Revision.Key == e.Revision
			earlier = append(earlier, Earlier{e.Regression, !e.Fixed && (e.Muted || e.Accepted)})
		}
	}
	return earlier, t.err
}

// Comparison is a run beside its history, as it was sealed.
type Comparison struct {
	Report *comparator.Report
	place  *history.Lineage
}

// Comparer is [Compare], or stands in for it.
type Comparer func(*runs.Run) (Comparison, error)

// Compare makes a run's Comparison.
func Compare(reader *series.Reader, run *runs.Run) (c Comparison, err error) {
	c.Report, c.place, err = history.CompareAndTrace(reader, run, comparator.Options{Brief: true, AsRecorded: true})
	return c, err
}

// Prepared is the part of [Update]'s work on a run that does not wait for earlier batches. The zero value is of no run.
type Prepared struct {
	Comparison
	own *history.Lineage
}

// Of reports whether it is that of a run.
func (p Prepared) Of(run *runs.Run) bool {
	return p.Report != nil && p.Report.Run.Position == run.Position
}

// Prepare returns nothing after an error, which [Update] then meets again.
func Prepare(reader *series.Reader, run *runs.Run) Prepared {
	t := &tracker{Reader: reader, project: run.Project}
	c, err := Compare(reader, run)
	own := c.place
	if !t.hasOnePlace(run) {
		own = t.ownPlace(run)
	}
	if err != nil || t.err != nil {
		return Prepared{}
	}
	return Prepared{c, own}
}

// hasOnePlace reports whether a run is judged where later runs find it: it has no base, and nothing was back-filled after it.
func (t *tracker) hasOnePlace(run *runs.Run) bool {
	elsewhere := func(o *series.Origin) bool { return o.Placement.Base != nil || o.Revision.Key != run.Revision.Key }
	for newest := range runs.Newest(t.View, t.project) {
		return newest.Position == run.Position && !slices.ContainsFunc(t.OriginsOf(run.Position), elsewhere)
	}
	return false
}

// ownPlace is where later runs find a run, whatever base it was judged against.
func (t *tracker) ownPlace(run *runs.Run) *history.Lineage {
	if t.prepared.Of(run) {
		return t.prepared.own
	}
	return t.trace(run, comparator.Options{Base: &events.Base{Revision: run.Revision.Key}})
}

// place finds what a run follows. Only back-filled runs, which are never judged, follow those that were back-filled after them.
func (t *tracker) place(run *runs.Run) *history.Lineage {
	return t.trace(run, comparator.Options{AsRecorded: run.Backfill == ""})
}

// after returns the regressions that a run takes over, ended or not, and those that it opens; and its place.
func (t *tracker) after(run *runs.Run) ([]entry, *history.Lineage) {
	if run.Backfill == "" && opens(run) { // one walk then gives both its verdicts and its place
		c := t.compared(run)
		return t.step(run, c.place, nil, c.Report), c.place
	}
	l := t.place(run)
	if run.Backfill == "" {
		return t.step(run, l, nil, nil), l
	}
	entries, _ := t.takeOver(l)
	slices.SortFunc(entries, compareEntries)
	return entries, l
}

// listed sorts entries, worst first. It leaves out those that a link has handed to another series.
func (t *tracker) listed(entries []entry) []entry {
	entries = slices.DeleteFunc(entries, func(e entry) bool { return t.LinkedSince(e.Number, e.StartedAt) })
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)), compareEntries(a, b))
	})
	return entries
}
