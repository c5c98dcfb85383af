package regressions

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/comparator/history"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/series"
)

// tracker works out what is open after a run from what was open before it.
type tracker struct {
	*series.Reader
	project string
	// rows has this package's own.
	rows      *projections.View
	compare   Comparer
	prepared  Prepared
	openAfter func(run uint64) []entry
	err       error
}

func (t *tracker) node(run uint64) (node, bool) {
	return projections.Latest[node](t.rows, nodes.Key().Uint(run))
}

// counts reports whether a run can be part of a history.
func (t *tracker) counts(run *runs.Run) bool {
	return run.Kind == runs.Measured && !run.Paired && run.Tree != events.Dirty && slices.ContainsFunc(t.OriginsOf(run.Position), t.InLine)
}

func (t *tracker) trace(run *runs.Run, o comparator.Options) *history.Lineage {
	l, err := history.Trace(t.Reader, run, o)
	t.err = cmp.Or(t.err, err)
	return cmp.Or(l, &history.Lineage{})
}

func (t *tracker) compared(run *runs.Run) Comparison {
	c, err := t.compare(run)
	t.err, c.place = cmp.Or(t.err, err), cmp.Or(c.place, &history.Lineage{})
	return c
}

// opens reports whether a run can open regressions.
func opens(run *runs.Run) bool { return !run.Imported && run.Tree == events.Clean }

func (t *tracker) fingerprint(o *series.Origin, number uint64) string {
	return t.Fingerprint(o, number, analysis.Typical)
}

// step returns the regressions that a run takes over, ended or not, and those that it opens.
// Without a policy it takes the one that the run logged, and without a report it compares the run if it must.
func (t *tracker) step(run *runs.Run, l *history.Lineage, p *policy.Policy, report *comparator.Report) []entry {
	entries, measured := t.takeOver(l)
	if report == nil && (opens(run) || len(measured) > 0) {
		report = t.compared(run).Report
	}
	if report != nil {
		units := map[events.ResultRef]int{}
		for i := range report.Document.Units {
			u, d := &report.Document.Units[i], &report.Details[i]
			// Most series have nothing open, and open nothing.
			if outcome, _ := report.Standing(i); outcome.Verdict == analysis.Regressed || d.Basis.Drift != nil || measured[u.Target] != nil {
				units[u.Target] = i
			}
		}
		for _, s := range l.Series {
			i, compared := units[s.Target]
			if !compared || s.Accepted {
				continue
			}
			u, d := &report.Document.Units[i], &report.Details[i]
			own := measured[s.Target]
			for _, at := range own {
				entries[at].follow(u, d)
			}
			if !opens(run) || report.Document.LocalOnly {
				continue
			}
			// A commit that is confirmed a second time brings no second regression.
			again := u.Verdict != analysis.Regressed && slices.ContainsFunc(own, func(at int) bool { return entries[at].Revision == run.Revision.Key })
			if outcome, basis := report.Standing(i); outcome.Verdict == analysis.Regressed && !again {
				fresh := t.open(&s, outcome, basis, d)
				fresh.Unseen = u.Verdict != analysis.Regressed
				own, entries = append(own, len(entries)), append(entries, fresh)
			}
			if d.Basis.Drift != nil {
				entries = joinDrift(entries, own, t.open(&s, &u.Outcome, &d.Basis, d), d.Basis.Drift)
			}
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.void })
	}
	if p == nil && run.Settings() != (events.Settings{}) {
		p = policy.Logged(run.Settings())
	}
	for i := 0; p != nil && i < len(entries); i++ {
		e := &entries[i]
		e.Muted = p.MutedBy(&e.Subject) > 0
		e.Accepted = e.Accepted || (e.Latest == nil && p.RetiredBy(&e.Subject) > 0)
	}
	slices.SortFunc(entries, compareEntries)
	return entries
}

// takeOver returns what was open before a run. A series that it measured brings what its nearest point left
// open; measured has the indexes of those entries. For any other series the run before is asked.
func (t *tracker) takeOver(l *history.Lineage) (entries []entry, measured map[events.ResultRef][]int) {
	byRun, anyOpen := map[uint64]map[string][]entry{}, false
	openIn := func(run uint64) map[string][]entry {
		if byRun[run] == nil {
			byRun[run] = map[string][]entry{}
			for _, e := range t.openAfter(run) {
				byRun[run][e.Series], anyOpen = append(byRun[run][e.Series], e), true
			}
		}
		return byRun[run]
	}
	for _, run := range followed(l) {
		openIn(run)
	}
	if !anyOpen {
		return nil, nil
	}
	measured = map[events.ResultRef][]int{}
	taken, accepted := map[string]bool{}, map[string]bool{}
	for _, s := range l.Series {
		own := t.fingerprint(s.Origin, s.Series)
		if s.From == nil {
			accepted[own] = s.Accepted
			continue
		}
		from := t.fingerprint(s.From, s.FromSeries)
		taken[own], taken[from] = true, true
		for _, e := range openIn(s.From.Run)[from] {
			e.Subject, e.Series, e.Number, e.Accepted = t.Subject(s.Series), own, s.Series, s.Accepted
			if own != from {
				e.FormerSeries = cmp.Or(e.FormerSeries, from)
			}
			e.Age++
			measured[s.Target], entries = append(measured[s.Target], len(entries)), append(entries, e)
		}
	}
	for _, line := range l.Lines {
		for fingerprint, open := range byRun[line.Previous] {
			if taken[fingerprint] || t.lineOf(&open[0]) != t.Line(line.Origin.Setting) {
				continue
			}
			taken[fingerprint] = true
			for _, e := range open {
				e.Accepted = accepted[fingerprint]
				entries = append(entries, e)
			}
		}
	}
	return entries, measured
}

// followed lists the runs that come just before one, in any of its lines or series.
func followed(l *history.Lineage) (numbers []uint64) {
	for _, line := range l.Lines {
		if line.Previous != 0 {
			numbers = append(numbers, line.Previous)
		}
	}
	for _, s := range l.Series {
		if s.From != nil && (numbers == nil || numbers[len(numbers)-1] != s.From.Run) {
			numbers = append(numbers, s.From.Run)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func (t *tracker) lineOf(e *entry) string { return t.Line(t.Definition(e.Number).Setting) }

func (t *tracker) open(s *history.SeriesStep, u *analysis.Outcome, b *analysis.Basis, d *comparator.Detail) entry {
	o := s.Origin
	return entry{
		Regression: analysis.Regression{
			Subject: t.Subject(s.Series), Series: t.fingerprint(o, s.Series), Unit: d.Unit,
			Run: o.RunKey, Revision: o.Revision.Key, Branch: o.Placement.Branch, Since: d.Nearest,
			Value: *d.Value, Reference: *u.ReferenceEstimate, Effect: *u.Effect, Threshold: *u.Threshold, Provisional: u.Provisional,
		},
		Number: s.Series, StartedAt: o.StartedAt, NewCode: s.From == nil || o.Revision.Key != s.From.Revision.Key, Latest: d.Value,
		Young: len(d.Points) < settledPoints && b.Interval == nil, Processor: o.Processor,
		Old: b.OnUsualRunner(*u.ReferenceEstimate), New: b.OnUsualRunner(*d.Value),
	}
}

func stillOpen(entries []entry) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool { return e.Fixed || e.Accepted })
}
