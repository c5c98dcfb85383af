package paired_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

const (
	calmStays = "calm no-change-detected"
	bothStay  = calmStays + ", slow regressed"
)

func TestProfilesAcceptWellMadeRuns(t *testing.T) {
	rule := Projects(t)
	for _, profile := range events.Profiles() {
		rule(string(profile), func(t *testing.T, s *Store) {
			d := UsualDuel(profile)
			doc := fight(s, d)
			assert.Equal(t, bothStay, findings(doc))
			assert.Equal(t, "benchx/profile/"+string(profile)+"/v1+benchledger/identity/v1", doc.IdentitySchema)
			assert.Len(t, doc.Inputs, len(d.Turns))
			assert.False(t, doc.LocalOnly)
			assert.Empty(t, doc.Units[1].UnmatchedDifferences)
			assert.Zero(t, doc.Units[1].Workload.Parameters)
			assert.Equal(t, profile == events.Revisions, doc.Units[1].Series.Baseline == doc.Units[1].Series.Contender)
		})
	}
}

func TestWhatMustAgree(t *testing.T) {
	rule := Projects(t)
	const single, variants, revisions, environments, machines = events.SingleRun, events.Variants, events.Revisions, events.Environments, events.CrossMachine
	for _, c := range []struct {
		pointer string
		change  func(*Turn)
		// Under fails the unit has no verdict; under listed it has one, with the difference beside it.
		fails, listed []events.Profile
	}{
		{"/coordinates/protocol/warmup", func(t *Turn) { t.Protocol = Object(`{"warmup":1}`) },
			[]events.Profile{single, variants, revisions, environments}, []events.Profile{machines}},
		{"/coordinates/subject/configuration/O", func(t *Turn) { t.Subject.Configuration = Object(`{"O":3}`) },
			[]events.Profile{variants, revisions, machines}, []events.Profile{single}},
		{"/coordinates/environment/identity/name", func(t *Turn) { t.Environment.Identity = Object(`{"name":"m9"}`) },
			[]events.Profile{variants, revisions, environments}, []events.Profile{single}},
		{"/coordinates/workload/dataset/name", func(t *Turn) { t.Workload.Dataset = &events.Dataset{Name: "big"} },
			[]events.Profile{variants, revisions, environments, machines}, []events.Profile{single}},
		{"/coordinates/environment/system/kernel", func(t *Turn) { t.Environment.System = Object(`{"kernel":7}`) }, nil, events.Profiles()},
		{"/provenance/subject_tree", func(t *Turn) { t.Provenance.SubjectTree = TreeOf("c") }, []events.Profile{variants, environments, machines}, nil},
		{"/revision/key", func(t *Turn) { t.Revision.Key = "other" }, []events.Profile{environments}, nil},
	} {
		for _, profile := range c.fails {
			rule(string(profile)+c.pointer, func(t *testing.T, s *Store) {
				doc := fight(s, UsualDuel(profile).Change(contendersOf("slow"), c.change))
				assert.Equal(t, "!sides-agree slow, "+calmStays, findings(doc))
				assert.Contains(t, doc.FailedInvariants[0].Detail, c.pointer)
			})
		}
		for _, profile := range c.listed {
			rule(string(profile)+c.pointer, func(t *testing.T, s *Store) {
				doc := fight(s, UsualDuel(profile).Change(contendersOf("slow"), c.change))
				assert.Equal(t, bothStay, findings(doc))
				assert.Equal(t, []string{c.pointer}, doc.Units[1].UnmatchedDifferences)
			})
		}
	}
}

func TestInvariants(t *testing.T) {
	rule := Projects(t)
	last := contenderIn("slow", 3)
	suiteIn := func(uri string) func(*Duel) {
		return func(d *Duel) {
			d.Change(everyTurn, func(t *Turn) { t.Benchmark = &events.Benchmark{Source: events.Source{URI: uri}} })
			d.Change(contenders, func(t *Turn) { t.Provenance.BenchmarkTree = TreeOf("e") })
		}
	}
	inBlocks := func(d *Duel) { d.Change(everyTurn, func(t *Turn) { t.Place(t.Side*3 + t.Round) }) }
	on := func(which Some, change func(*Turn)) func(*Duel) { return func(d *Duel) { d.Change(which, change) } }
	byLabel := func(which Some, tree string) func(*Duel) {
		return func(d *Duel) {
			d.Varying, d.Baseline = "impl", "old"
			d.Change(which, func(t *Turn) { t.Provenance.SubjectTree, t.Provenance.BenchmarkTree = tree, tree })
		}
	}
	for _, c := range []struct {
		name    string
		profile events.Profile
		change  func(*Duel)
		want    string
	}{
		{"a result without the coordinate", events.SingleRun, on(last, func(t *Turn) { t.Workload.Parameters = events.Object{} }), "!sides"},
		{"a null coordinate", events.SingleRun, on(last, func(t *Turn) { t.Workload.Parameters = Object(`{"impl":null}`) }), "!sides"},
		{"one side", events.Variants, func(d *Duel) { d.Drop(contenders) }, "!two-sides"},
		{"three sides", events.Variants, on(last, func(t *Turn) { t.Workload.Parameters = Object(`{"impl":"third"}`) }), "!two-sides"},
		{"a baseline that is neither side", events.Variants, func(d *Duel) { d.Baseline = "older" }, "!two-sides"},
		{"every unit disagrees", events.Revisions, on(contenders, func(t *Turn) { t.Protocol = Object(`{"gc":1}`) }), "!sides-agree"},
		{"one round disagrees", events.Revisions, on(last, func(t *Turn) { t.Protocol = Object(`{"gc":1}`) }), "!sides-agree slow, " + calmStays},

		{"one side after the other", events.Variants, inBlocks, "!alternating-slots"},
		{"blocks where no alternation is asked", events.SingleRun, inBlocks, bothStay},
		{"blocks on two machines", events.CrossMachine, inBlocks, bothStay},
		{"blocks with spaced slots", events.Revisions, on(everyTurn, func(t *Turn) { t.Place(t.Side*7 + 2*t.Round) }), "!alternating-slots"},
		{"both sides in a slot", events.Environments, on(everyTurn, func(t *Turn) { t.Place(t.Round) }), "!alternating-slots"},
		{"no slot", events.Revisions, on(last, func(t *Turn) { t.Procedure = Object(`{"round":3}`) }), "!alternating-slots"},
		{"units that share slots", events.Revisions, on(everyTurn, func(t *Turn) { t.Place(2*t.Round + t.Side) }), bothStay},
		{"the contender first", events.Revisions, on(everyTurn, func(t *Turn) { t.Place(2*t.Round - t.Side) }), bothStay},

		{"a lost attempt", events.Revisions, func(d *Duel) { d.Drop(contenderIn("slow", 2)) }, "!equal-attempts slow, " + calmStays},
		{"a lost attempt where none are counted", events.SingleRun, func(d *Duel) { d.Drop(last) }, calmStays + ", slow indeterminate insufficient-rounds"},
		{"two results in a round", events.Variants, on(last, func(t *Turn) { t.Round = 2; t.Place(12) }), "!duplicate-points slow, " + calmStays},
		{"no rounds", events.SingleRun, on(contendersOf("slow"), func(t *Turn) { t.Procedure = events.Object{} }), calmStays + ", slow indeterminate insufficient-rounds"},
		{"no contender for a unit", events.Variants, func(d *Duel) { d.Drop(contendersOf("calm")) }, "calm lacks contender, slow regressed"},
		{"other parameters differ", events.Variants, on(contendersOf("slow"), func(t *Turn) { t.Workload.Parameters = Object(`{"impl":"new","n":1}`) }),
			"slow lacks contender, slow lacks baseline, " + calmStays},

		{"a failed variant", events.Variants, on(last, func(t *Turn) { t.Fail(events.StatusError) }), calmStays + ", slow indeterminate side-failed"},
		{"a partial variant", events.Variants, on(last, func(t *Turn) { t.Measurement.Status, t.Measurement.Reason = events.StatusPartial, "timeout" }),
			calmStays + ", slow indeterminate side-failed"},
		{"a skipped variant", events.Variants, on(last, func(t *Turn) { t.Fail(events.StatusSkipped) }), calmStays + ", slow indeterminate insufficient-rounds"},
		{"a failed revision", events.Revisions, on(last, func(t *Turn) { t.Fail(events.StatusError) }), calmStays + ", slow indeterminate insufficient-rounds"},

		{"an outside suite moves", events.Revisions, suiteIn("https://example.org/suite.git"), "!one-benchmark-tree"},
		{"an outside suite moves between variants", events.Variants, suiteIn("https://example.org/suite.git"), "!one-benchmark-tree"},
		{"the suite is in the checkout", events.Revisions, suiteIn("https://example.org/demo.git"), bothStay},
		{"revisions told apart by a label", events.Revisions, byLabel(last, TreeOf("b")), bothStay},
		{"a tree changes under way", events.Revisions, byLabel(last, TreeOf("c")), "!one-tree-per-side"},
		{"one tree under two labels", events.Revisions, byLabel(contenders, TreeOf("a")), "!one-tree-per-side"},
		{"one tree", events.Revisions, on(contenders, func(t *Turn) { t.Provenance.SubjectTree, t.Provenance.BenchmarkTree = TreeOf("a"), TreeOf("a") }),
			"!two-sides, !one-tree-per-side"},
		{"the checkout under another spelling", events.Revisions, suiteIn("https://example.org/demo/"), bothStay},
		{"an unnamed suite moves", events.Variants, on(contenders, func(t *Turn) { t.Provenance.BenchmarkTree = TreeOf("d") }), "!one-benchmark-tree"},
		{"a fact that must agree is called the varying one", events.Revisions, func(d *Duel) {
			d.Profile, d.Varying = events.Variants, "provenance.subject_tree"
		}, "!sides-agree"},
		{"a gap where no attempt was lost", events.Revisions, on(everyTurn, func(t *Turn) {
			t.Place([2][4]int{{0, 0, 2, 6}, {0, 3, 4, 5}}[t.Side][t.Round])
		}), "!alternating-slots"},
		{"one machine under two labels", events.CrossMachine, func(d *Duel) {
			d.Varying, d.Baseline = "provenance.labels.host", "0"
			d.Change(everyTurn, func(t *Turn) {
				t.Provenance.Labels, t.Environment.Identity = Object(fmt.Sprintf(`{"host":"%d"}`, t.Side)), Object(`{"name":"m1"}`)
			})
		}, "!sides-differ"},

		{"only the label differs", events.Environments, on(everyTurn, func(t *Turn) { t.Subject.Configuration = events.Object{} }), "!sides-differ"},
		{"only the label differs in a unit", events.Environments, on(contendersOf("slow"), func(t *Turn) { t.Subject.Configuration = Object(`{"impl":"old"}`) }),
			"!sides-differ slow, " + calmStays},
		{"the system differs", events.Environments, on(everyTurn, func(t *Turn) {
			t.Environment.System, t.Subject.Configuration = t.Subject.Configuration, events.Object{}
		}), bothStay},

		{"a side without an anchor", events.CrossMachine, on(contenders, func(t *Turn) { t.Trace.References = nil }), "!anchor-present"},
		{"a unit without an anchor", events.CrossMachine, on(contendersOf("slow"), func(t *Turn) { t.Trace.References = nil }), "!anchor-present slow, " + calmStays},
		{"a round that leaves its anchor unsaid", events.CrossMachine, on(last, func(t *Turn) { t.Trace.References = nil }), bothStay},
		{"an anchor of another run", events.CrossMachine, on(last, func(t *Turn) { t.Trace.References[0].Result.IngestKey = "elsewhere" }), "!anchor-present slow, " + calmStays},
		{"a failed anchor", events.CrossMachine, on(contendersOf("yardstick"), func(t *Turn) { t.Fail(events.StatusError) }), "!anchor-present"},
		{"an anchor of zero", events.CrossMachine, on(contendersOf("yardstick"), func(t *Turn) { t.Measurement.Observations.Values[0] = 0 }), "!anchor-present"},
	} {
		rule(c.name, func(t *testing.T, s *Store) {
			d := UsualDuel(c.profile)
			c.change(d)
			doc := fight(s, d)
			assert.Equal(t, c.want, findings(doc))
			assert.Equal(t, len(doc.FailedInvariants) > 0 && doc.FailedInvariants[0].Invariant == "two-sides", doc.Contender == nil)
		})
	}
}
