package ledger_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/schemas"
)

// turn is one attempt in a run of two sides. Side 0 is the baseline.
type turn struct {
	*events.Context
	*events.Result
	side, round int
}

func (t *turn) place(slot int) {
	t.Procedure = object(fmt.Sprintf(`{"round":%d,"slot":%d}`, t.round, slot))
}

func (t *turn) fail(status events.Status) {
	t.Measurement = timed("").Measurement
	t.Measurement.Status = status
}

func (t *turn) ref() events.ResultRef {
	return events.ResultRef{Producer: t.Producer.Name, IngestKey: t.IngestKey}
}

func treeOf(digit string) string { return strings.Repeat(digit, 40) }

// duel is the run "duel", of keyed results that each have a slot of their own.
// As it is built, it satisfies its profile.
type duel struct {
	comparator.RunOptions
	turns []*turn
}

func newDuel(profile events.Profile) *duel {
	d := &duel{RunOptions: comparator.RunOptions{Profile: profile, Varying: "impl", Baseline: "old"}}
	switch profile {
	case events.Revisions:
		d.Varying, d.Baseline = "", treeOf("a")
	case events.CrossMachine:
		d.Varying, d.Baseline = "", "m1"
		d.measure("yardstick", 1, 1)
	}
	return d
}

// usualDuel has a unit that is steady and one that is slower by half.
func usualDuel(profile events.Profile) *duel {
	return newDuel(profile).measure("calm", 10, 11, 10, 9, 10, 10).measure("slow", 2, 3, 4, 6, 8, 12)
}

// measure adds a workload's values, the baseline's and the contender's in turn.
func (d *duel) measure(workload string, values ...float64) *duel {
	for i, v := range values {
		slot := len(d.turns) + 1
		t := &turn{measured{key: "duel", keyed: true}.context(), keyed(fmt.Sprint("k", slot), timed(workload, v)), i % 2, i/2 + 1}
		t.place(slot)
		impl := object(`{"impl":"` + []string{"old", "new"}[t.side] + `"}`)
		switch d.Profile {
		case events.Revisions:
			t.Provenance.Labels, t.Revision.Key = impl, fmt.Sprint("commit", t.side)
			t.Provenance.SubjectTree = treeOf("ab"[t.side:][:1])
			t.Provenance.BenchmarkTree = t.Provenance.SubjectTree
		case events.Environments:
			t.Provenance.Labels, t.Subject.Configuration = impl, impl
		case events.CrossMachine:
			t.Environment.Identity = object(fmt.Sprintf(`{"name":"m%d"}`, t.side+1))
			if slot > 2 {
				t.Trace.References = []events.Reference{{Role: "anchor", Result: d.turns[t.side].ref()}}
			}
		default:
			t.Workload.Parameters = impl
		}
		d.turns = append(d.turns, t)
	}
	return d
}

// some picks turns.
type some func(*turn) bool

func everyTurn(*turn) bool { return true }

func contenders(t *turn) bool { return t.side == 1 }

func contendersOf(workload string) some {
	return func(t *turn) bool { return t.side == 1 && t.Workload.Name == workload }
}

func contenderIn(workload string, round int) some {
	return func(t *turn) bool { return contendersOf(workload)(t) && t.round == round }
}

func (d *duel) change(which some, change func(*turn)) *duel {
	for _, t := range d.turns {
		if which(t) {
			change(t)
		}
	}
	return d
}

func (d *duel) drop(which some) *duel {
	d.turns = slices.DeleteFunc(d.turns, which)
	return d
}

func (d *duel) events() []events.Event {
	all := eventsOf(&events.PartOpened{Run: "duel", Keyed: true})
	for _, t := range d.turns {
		all = append(all, eventsOf(t.Context, t.Result)...)
	}
	return append(all, events.Event{Body: &events.RunSealed{Run: "duel"}})
}

func (s *store) fight(d *duel) *comparator.RunDocument {
	s.t.Helper()
	s.add(d)
	return &s.compareSides(d.RunOptions).Document
}

// compareSides is the only way that tests get a run-mode document. It holds each to the schema.
func (s *store) compareSides(o comparator.RunOptions) *comparator.RunReport {
	s.t.Helper()
	report, err := s.CompareRun(background, s.scope, "duel", o)
	require.NoError(s.t, err)
	require.NoError(s.t, schemas.ValidateComparison([]byte(s.json(&report.Document))))
	require.Len(s.t, report.Details, len(report.Document.Units))
	return report
}

// findings puts a document in a line: its failed invariants, missing sides and verdicts.
func findings(doc *comparator.RunDocument) string {
	return strings.Join(slices.Concat(
		each(doc.FailedInvariants, func(f comparator.FailedInvariant) string {
			return strings.TrimSpace("!" + f.Invariant + " " + f.Workload.Name)
		}),
		each(doc.Missing, func(m comparator.MissingSide) string { return fmt.Sprintf("%s lacks %s", m.Workload.Name, m.Side) }),
		each(doc.Units, func(u comparator.RunUnit) string {
			return strings.TrimSpace(fmt.Sprintf("%s %s %s", u.Workload.Name, u.Verdict, u.Reason))
		})), ", ")
}
