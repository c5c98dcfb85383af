package ledgertest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/verdicts"
)

// Lineage logs commits, oldest first, on top of a parent.
func Lineage(parent string, commits ...string) *events.AncestryDeclared {
	commits = slices.Clone(commits)
	slices.Reverse(commits)
	return &events.AncestryDeclared{Chains: []events.Chain{{Commits: commits, Parent: parent}}}
}

// CommitRun is a run named after its commit, with one result.
func CommitRun(commit string, day int, p events.Placement, seconds float64) Measured {
	return Measured{Key: commit, Revision: commit, Day: day, Minute: day, Placement: p}.With(Timed("parse", seconds))
}

var (
	OnMain  = events.Placement{Branch: "main", Trunk: true}
	OnTopic = events.Placement{Branch: "topic"}
)

func Proposed(base string) events.Placement {
	return events.Placement{Branch: "topic", Base: &events.Base{Revision: base, Branch: "main", Trunk: true}}
}

// Forked has main at m1 to m6, and a branch t1, t2 from m4. Later commits have
// earlier times, so that only ancestry can order them.
func Forked(t *testing.T, second events.Placement) *Store {
	s := NewStore(t)
	s.Add(Lineage("", "m1", "m2", "m3", "m4", "m5", "m6"), Lineage("m4", "t1", "t2"))
	for i := 1; i <= 6; i++ {
		s.Add(CommitRun(fmt.Sprint("m", i), 100-i, OnMain, float64(i)))
	}
	s.Add(CommitRun("t1", 50, OnTopic, 41), CommitRun("t2", 49, second, 42))
	return s
}

// Trend records a run for each result, in native order. The last is "target".
func (s *Store) Trend(results ...*events.Result) {
	s.T.Helper()
	var all []any
	for i, r := range results {
		run := Measured{Key: fmt.Sprint("r", i+1), Order: i + 1}.With(r)
		if i == len(results)-1 {
			run.Key = "target"
		}
		all = append(all, run)
	}
	s.Add(all...)
}

func Times(values ...float64) []*events.Result {
	return Each(values, func(v float64) *events.Result { return Timed("w", v) })
}

var Dispersion = comparator.Options{Method: "dispersion-scaled"}

func Setting(key, value string) comparator.Options {
	return comparator.Options{Method: Dispersion.Method, Set: map[string]string{key: value}}
}

func TallyOf(p verdicts.Point) string {
	return fmt.Sprintf("%s %s %d/%d/%d", p.Name, p.Verdict, p.Passed, p.Failed, p.Lost)
}

// Eventful fills a store with causes of every kind.
func (s *Store) Eventful(from, to int) {
	s.Add(SortSpec, Declare("quick"))
	for i := from; i < to; i++ {
		s.Add(Judged{Key: fmt.Sprint("j", i), Minute: i, Points: Cases(fmt.Sprint(1 + i%3))},
			Measured{Key: fmt.Sprint("m", i), Order: i + 1}.With(Timed("w", float64(1+i/6%2))))
	}
}
