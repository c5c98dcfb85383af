package history_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func pointsOf(s *Store, t *testing.T, run string, o comparator.Options) (comparator.Unit, []float64) {
	t.Helper()
	o.Method = Dispersion.Method // its caveats are only about the order
	return Only(t, s.CompareWith(run, o))
}

func TestReferencesFollowFirstParents(t *testing.T) {
	s := Forked(t, OnTopic)
	unit, points := pointsOf(s, t, "m6", comparator.Options{})
	assert.Equal(t, comparator.Ancestry, unit.Ordering)
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "never the branch's results")
	assert.Empty(t, unit.Caveats)

	_, points = pointsOf(s, t, "t2", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 3, 4, 41}, points, "a branch has its own past and the one before its fork")

	t.Run("runs at one revision go by their start, and dirty ones after all", func(t *testing.T) {
		s := s.In(t, Project)
		again, dirty := CommitRun("m5", 95, OnMain, 5.5), CommitRun("m5", 95, OnMain, 7)
		again.Key, again.Minute, dirty.Key, dirty.Minute, dirty.Tree = "again", 200, "dirty", 1, events.Dirty
		s.Add(again, dirty)
		for run, want := range map[string][]float64{
			"m5": {1, 2, 3, 4}, "again": {1, 2, 3, 4, 5}, "dirty": {1, 2, 3, 4, 5, 5.5}, "m6": {1, 2, 3, 4, 5, 5.5},
		} {
			_, points := pointsOf(s, t, run, comparator.Options{})
			assert.Equal(t, want, points, run)
		}
	})
}

func TestABaseReplacesABranchsOwnPast(t *testing.T) {
	s := Forked(t, Proposed("m4"))
	_, points := pointsOf(s, t, "t2", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 3, 4}, points)

	for name, c := range map[string]struct {
		options comparator.Options
		want    []float64
	}{
		"another base":          {comparator.Options{Base: &events.Base{Revision: "m2"}}, []float64{1, 2}},
		"itself, which is none": {comparator.Options{Base: &events.Base{Revision: "t2"}}, []float64{1, 2, 3, 4, 41}},
		"one that is not logged": {
			comparator.Options{Base: &events.Base{Revision: "x"}, BaseChain: []string{"x", "m3", "m2", "m1"}}, []float64{1, 2, 3},
		},
	} {
		_, points := pointsOf(s, t, "t2", c.options)
		assert.Equal(t, c.want, points, name)
	}
	_, err := s.CompareHistory(t.Context(), s.Scope, "t2", comparator.Options{Base: &events.Base{Revision: "typo"}})
	assert.ErrorContains(t, err, `the base "typo" is not a revision`)
}

func TestABaseWithoutAncestry(t *testing.T) {
	s := NewStore(t)
	s.Trend(Times(1, 2, 3, 4, 5, 6)...)
	_, points := pointsOf(s, t, "last", comparator.Options{Base: &events.Base{Revision: s.MustRuns()[3].Revision.Key}})
	assert.Equal(t, []float64{1, 2, 3}, points)
}

func TestShallowClones(t *testing.T) {
	s := NewStore(t)
	// Each job saw one commit, and commits in between were never measured.
	for i := 1; i <= 6; i++ {
		commit := fmt.Sprint("m", i)
		s.Add(Lineage("before-"+commit, commit), CommitRun(commit, 10*i, OnMain, float64(i)))
	}
	forkMain := Proposed("m2")
	forkMain.Branch = "main"
	s.Add(Lineage("x", "t1"), CommitRun("t1", 25, OnTopic, 91), Lineage("y", "f1"), CommitRun("f1", 26, forkMain, 92),
		Lineage("z", "d1"), CommitRun("d1", 27, events.Placement{}, 93), Lineage("m5", "pr"), CommitRun("pr", 70, Proposed("m5"), 9))

	unit, points := pointsOf(s, t, "m6", comparator.Options{})
	assert.Equal(t, comparator.NativeTime, unit.Ordering)
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "no branch, fork or detached head")
	assert.Contains(t, strings.Join(unit.Caveats, " "), "fetch-depth: 0")

	_, points = pointsOf(s, t, "pr", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "up to the base's time, so not m6")

	unit, _ = pointsOf(s, t, "m1", comparator.Options{})
	assert.Equal(t, "insufficient-history", unit.Reason)
	assert.Contains(t, strings.Join(unit.Caveats, " "), "fetch-depth: 0")

	missing, err := s.MissingAncestry(t.Context(), Project, Lineage("m6", "m7").Chains)
	require.NoError(t, err)
	assert.Equal(t, []string{"before-m6"}, missing)

	var all []string
	for i := 1; i <= 6; i++ {
		all = append(all, fmt.Sprint("before-m", i), fmt.Sprint("m", i))
	}
	s.Add(Lineage("", all...))
	unit, points = pointsOf(s, t, "m6", comparator.Options{})
	assert.Equal(t, comparator.Ancestry, unit.Ordering, "one full clone is the cure")
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points)
	missing, err = s.MissingAncestry(t.Context(), Project, Lineage("m6", "m7").Chains)
	require.NoError(t, err)
	assert.Empty(t, missing)
	s.MustVerify()
}

func TestEqualTimesNeverPutADescendantInTheReference(t *testing.T) {
	s := NewStore(t)
	at := func(commit string, minute int, p events.Placement) Measured {
		run := CommitRun(commit, 1, p, float64(minute))
		run.Minute = minute
		return run
	}
	s.Add(Lineage("gap", "m1", "m2", "m3"), Lineage("m2", "pr"), Lineage("lost", "m0"),
		at("m0", 1, OnMain), at("m3", 2, OnMain), at("m2", 3, OnMain), at("m1", 4, OnMain), at("pr", 5, Proposed("m2")))
	for run, want := range map[string][]float64{"pr": {1, 3, 4}, "m1": {1}} {
		_, points := pointsOf(s, t, run, comparator.Options{})
		assert.Equal(t, want, points, run)
	}
	_, points := pointsOf(s, t, "pr", comparator.Options{Base: &events.Base{Revision: "m1"}})
	assert.Equal(t, []float64{1, 4}, points, "a bare base is on the recorded one's branch")
}

func TestTimeNeverOverridesNativeOrder(t *testing.T) {
	s := NewStore(t)
	for order := 1; order <= 8; order++ {
		s.Add(Measured{Key: fmt.Sprint("r", order), Order: order, Day: 100 - order}.With(Timed("w", float64(order))))
	}
	unit, points := pointsOf(s, t, "r2", comparator.Options{})
	assert.Equal(t, comparator.NativeOrder, unit.Ordering)
	assert.Equal(t, []float64{1}, points)

	s.Add(Measured{Key: "twin", Order: 2, Day: 98}.With(Timed("w", 2)))
	unit, _ = pointsOf(s, t, "twin", comparator.Options{})
	assert.Contains(t, strings.Join(unit.Caveats, " "), "the same place and start")
}

func TestAncestryIsLoggedOnce(t *testing.T) {
	s := NewStore(t)
	commits := make([]string, 3000)
	for i := range commits {
		commits[i] = fmt.Sprint("c", i)
	}
	s.Add(Lineage("", commits[:2990]...))
	assert.Zero(t, s.Add(Lineage("c9", commits[10:20]...)).Events)
	s.Add(Lineage("", commits...))
	assert.Len(t, s.Records()[1].Body.(*events.AncestryDeclared).Chains[0].Commits, 10)

	// Results far apart, so that the walk changes its way of looking.
	for i, at := range []int{3, 700, 701, 2100, 2800, 2999} {
		s.Add(CommitRun(commits[at], 1, OnMain, float64(i)))
	}
	_, points := pointsOf(s, t, "c2999", comparator.Options{})
	assert.Equal(t, []float64{0, 1, 2, 3, 4}, points)
}

func TestACycleInAncestryEnds(t *testing.T) {
	s := NewStore(t)
	s.Add(Lineage("b", "a"), Lineage("a", "b"), CommitRun("a", 1, OnMain, 1), CommitRun("b", 2, OnMain, 2))
	report, err := s.CompareHistory(t.Context(), s.Scope, "b", comparator.Options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{1}, report.Details[0].Points)
}

func TestSidesOfAPairedRunAreNoReference(t *testing.T) {
	s := NewStore(t)
	s.Trend(Times(1, 2)...)
	declared := Measured{Key: "ab", Order: 3}.With(Timed("w", 50)).Events()
	declared[0].Body.(*events.PartOpened).Pairing = &events.Pairing{Profile: events.Environments, Varying: "provenance.labels.side", Baseline: "a"}
	s.Add(declared)

	round := func(run, key string, order int, labels string, seconds float64) []events.Event {
		part := Measured{Key: run, Order: order, Keyed: true}.With(Edit(Keyed(key, Timed("w", seconds)),
			func(r *events.Result) { r.Procedure = Object(`{"round":1}`) })).Part()
		part[1].Body.(*events.Context).Provenance.Labels = Object(labels)
		return part
	}
	s.Add(round("foreign", "a1", 4, `{"side":"a"}`, 60), round("foreign", "b1", 4, `{"side":"b"}`, 70))
	variant := func(key, parameters string, slot int) []events.Event {
		return Measured{Key: "variants", Order: 4, Keyed: true}.With(Edit(Keyed(key, Timed("w", 80)), func(r *events.Result) {
			r.Workload.Parameters, r.Procedure = Object(parameters), Object(fmt.Sprintf(`{"round":1,"slot":%d}`, slot))
		})).Part()
	}
	s.Add(variant("v1", ``, 1), variant("v2", `{"impl":"b"}`, 1))
	assert.False(t, s.MustRun("variants").Paired, "one attempt may have many workloads")
	s.Add(variant("v3", `{"impl":"c"}`, 2))
	s.Add(round("repeats", "r1", 5, `{}`, 3), round("repeats", "r2", 5, `{}`, 5))
	s.Add(Measured{Key: "next", Order: 6}.With(Timed("w", 4)))

	_, points := pointsOf(s, t, "next", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 4}, points, "rounds alone do not make sides")
	assert.True(t, s.MustRun("ab").Paired)
	assert.True(t, s.MustRun("foreign").Paired)
	s.MustVerify()
}
