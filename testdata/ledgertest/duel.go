package ledgertest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// Turn is one attempt in a run of two sides. Side 0 is the baseline.
type Turn struct {
	*events.Context
	*events.Result
	Side, Round int
}

func (t *Turn) Place(slot int) {
	t.Procedure = Object(fmt.Sprintf(`{"round":%d,"slot":%d}`, t.Round, slot))
}

func (t *Turn) Fail(status events.Status) {
	t.Measurement = Timed("").Measurement
	t.Measurement.Status = status
}

func (t *Turn) ref() events.ResultRef {
	return events.ResultRef{Producer: t.Producer.Name, IngestKey: t.IngestKey}
}

func TreeOf(digit string) string { return strings.Repeat(digit, 40) }

// Duel is the run "duel", of keyed results that each have a slot of their own.
// As it is built, it satisfies its profile.
type Duel struct {
	comparator.RunOptions
	Turns []*Turn
}

func NewDuel(profile events.Profile) *Duel {
	d := &Duel{RunOptions: comparator.RunOptions{Profile: profile, Varying: "impl", Baseline: "old"}}
	switch profile {
	case events.Revisions:
		d.Varying, d.Baseline = "", TreeOf("a")
	case events.CrossMachine:
		d.Varying, d.Baseline = "", "m1"
		d.Measure("yardstick", 1, 1)
	}
	return d
}

// UsualDuel has a unit that is steady and one that is slower by half.
func UsualDuel(profile events.Profile) *Duel {
	return NewDuel(profile).Measure("calm", 10, 11, 10, 9, 10, 10).Measure("slow", 2, 3, 4, 6, 8, 12)
}

// Measure adds a workload's values, the baseline's and the contender's in turn.
func (d *Duel) Measure(workload string, values ...float64) *Duel {
	for i, v := range values {
		slot := len(d.Turns) + 1
		t := &Turn{Measured{Key: "duel", Keyed: true}.Context(), Keyed(fmt.Sprint("k", slot), Timed(workload, v)), i % 2, i/2 + 1}
		t.Place(slot)
		impl := Object(`{"impl":"` + []string{"old", "new"}[t.Side] + `"}`)
		switch d.Profile {
		case events.Revisions:
			t.Provenance.Labels, t.Revision.Key = impl, fmt.Sprint("commit", t.Side)
			t.Provenance.SubjectTree = TreeOf("ab"[t.Side:][:1])
			t.Provenance.BenchmarkTree = t.Provenance.SubjectTree
		case events.Environments:
			t.Provenance.Labels, t.Subject.Configuration = impl, impl
		case events.CrossMachine:
			t.Environment.Identity = Object(fmt.Sprintf(`{"name":"m%d"}`, t.Side+1))
			if slot > 2 {
				t.Trace.References = []events.Reference{{Role: "anchor", Result: d.Turns[t.Side].ref()}}
			}
		default:
			t.Workload.Parameters = impl
		}
		d.Turns = append(d.Turns, t)
	}
	return d
}

// Some picks turns.
type Some func(*Turn) bool

func (d *Duel) Change(which Some, change func(*Turn)) *Duel {
	for _, t := range d.Turns {
		if which(t) {
			change(t)
		}
	}
	return d
}

func (d *Duel) Drop(which Some) *Duel {
	d.Turns = slices.DeleteFunc(d.Turns, which)
	return d
}

func (d *Duel) Events() []events.Event {
	all := EventsOf(&events.PartOpened{Run: "duel", Keyed: true})
	for _, t := range d.Turns {
		all = append(all, EventsOf(t.Context, t.Result)...)
	}
	return append(all, events.Event{Body: &events.RunSealed{Run: "duel"}})
}
