package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// lineage logs commits, oldest first, on top of a parent.
func lineage(parent string, commits ...string) *events.AncestryDeclared {
	commits = slices.Clone(commits)
	slices.Reverse(commits)
	return &events.AncestryDeclared{Chains: []events.Chain{{Commits: commits, Parent: parent}}}
}

// commitRun is a run named after its commit, with one result.
func commitRun(commit string, day int, p events.Placement, seconds float64) measured {
	return measured{key: commit, revision: commit, day: day, minute: day, placement: p}.with(timed("parse", seconds))
}

var (
	onMain  = events.Placement{Branch: "main", Trunk: true}
	onTopic = events.Placement{Branch: "topic"}
)

func proposed(base string) events.Placement {
	return events.Placement{Branch: "topic", Base: &events.Base{Revision: base, Branch: "main", Trunk: true}}
}

// forked has main at m1 to m6, and a branch t1, t2 from m4. Later commits have
// earlier times, so that only ancestry can order them.
func forked(t *testing.T, second events.Placement) *store {
	s := newStore(t)
	s.add(lineage("", "m1", "m2", "m3", "m4", "m5", "m6"), lineage("m4", "t1", "t2"))
	for i := 1; i <= 6; i++ {
		s.add(commitRun(fmt.Sprint("m", i), 100-i, onMain, float64(i)))
	}
	s.add(commitRun("t1", 50, onTopic, 41), commitRun("t2", 49, second, 42))
	return s
}

func (s *store) pointsOf(t *testing.T, run string, o comparator.Options) (comparator.Unit, []float64) {
	t.Helper()
	o.Method = dispersion.Method // its caveats are only about the order
	return only(t, s.compareWith(run, o))
}

func TestReferencesFollowFirstParents(t *testing.T) {
	s := forked(t, onTopic)
	unit, points := s.pointsOf(t, "m6", comparator.Options{})
	assert.Equal(t, comparator.Ancestry, unit.Ordering)
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "never the branch's results")
	assert.Empty(t, unit.Caveats)

	_, points = s.pointsOf(t, "t2", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 3, 4, 41}, points, "a branch has its own past and the one before its fork")

	t.Run("runs at one revision go by their start, and dirty ones after all", func(t *testing.T) {
		s := s.in(t, project)
		again, dirty := commitRun("m5", 95, onMain, 5.5), commitRun("m5", 95, onMain, 7)
		again.key, again.minute, dirty.key, dirty.minute, dirty.tree = "again", 200, "dirty", 1, events.Dirty
		s.add(again, dirty)
		for run, want := range map[string][]float64{
			"m5": {1, 2, 3, 4}, "again": {1, 2, 3, 4, 5}, "dirty": {1, 2, 3, 4, 5, 5.5}, "m6": {1, 2, 3, 4, 5, 5.5},
		} {
			_, points := s.pointsOf(t, run, comparator.Options{})
			assert.Equal(t, want, points, run)
		}
	})
}

func TestABaseReplacesABranchsOwnPast(t *testing.T) {
	s := forked(t, proposed("m4"))
	_, points := s.pointsOf(t, "t2", comparator.Options{})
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
		_, points := s.pointsOf(t, "t2", c.options)
		assert.Equal(t, c.want, points, name)
	}
	_, err := s.CompareHistory(t.Context(), s.scope, "t2", comparator.Options{Base: &events.Base{Revision: "typo"}})
	assert.ErrorContains(t, err, `the base "typo" is not a revision`)
}

func TestABaseWithoutAncestry(t *testing.T) {
	s := newStore(t)
	s.trend(times(1, 2, 3, 4, 5, 6)...)
	_, points := s.pointsOf(t, "last", comparator.Options{Base: &events.Base{Revision: s.runs()[3].Revision.Key}})
	assert.Equal(t, []float64{1, 2, 3}, points)
}

func TestShallowClones(t *testing.T) {
	s := newStore(t)
	// Each job saw one commit, and commits in between were never measured.
	for i := 1; i <= 6; i++ {
		commit := fmt.Sprint("m", i)
		s.add(lineage("before-"+commit, commit), commitRun(commit, 10*i, onMain, float64(i)))
	}
	forkMain := proposed("m2")
	forkMain.Branch = "main"
	s.add(lineage("x", "t1"), commitRun("t1", 25, onTopic, 91), lineage("y", "f1"), commitRun("f1", 26, forkMain, 92),
		lineage("z", "d1"), commitRun("d1", 27, events.Placement{}, 93), lineage("m5", "pr"), commitRun("pr", 70, proposed("m5"), 9))

	unit, points := s.pointsOf(t, "m6", comparator.Options{})
	assert.Equal(t, comparator.NativeTime, unit.Ordering)
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "no branch, fork or detached head")
	assert.Contains(t, strings.Join(unit.Caveats, " "), "fetch-depth: 0")

	_, points = s.pointsOf(t, "pr", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points, "up to the base's time, so not m6")

	unit, _ = s.pointsOf(t, "m1", comparator.Options{})
	assert.Equal(t, "insufficient-history", unit.Reason)
	assert.Contains(t, strings.Join(unit.Caveats, " "), "fetch-depth: 0")

	missing, err := s.MissingAncestry(t.Context(), project, lineage("m6", "m7").Chains)
	require.NoError(t, err)
	assert.Equal(t, []string{"before-m6"}, missing)

	var all []string
	for i := 1; i <= 6; i++ {
		all = append(all, fmt.Sprint("before-m", i), fmt.Sprint("m", i))
	}
	s.add(lineage("", all...))
	unit, points = s.pointsOf(t, "m6", comparator.Options{})
	assert.Equal(t, comparator.Ancestry, unit.Ordering, "one full clone is the cure")
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, points)
	missing, err = s.MissingAncestry(t.Context(), project, lineage("m6", "m7").Chains)
	require.NoError(t, err)
	assert.Empty(t, missing)
	s.verify()
}

func TestEqualTimesNeverPutADescendantInTheReference(t *testing.T) {
	s := newStore(t)
	at := func(commit string, minute int, p events.Placement) measured {
		run := commitRun(commit, 1, p, float64(minute))
		run.minute = minute
		return run
	}
	s.add(lineage("gap", "m1", "m2", "m3"), lineage("m2", "pr"), lineage("lost", "m0"),
		at("m0", 1, onMain), at("m3", 2, onMain), at("m2", 3, onMain), at("m1", 4, onMain), at("pr", 5, proposed("m2")))
	for run, want := range map[string][]float64{"pr": {1, 3, 4}, "m1": {1}} {
		_, points := s.pointsOf(t, run, comparator.Options{})
		assert.Equal(t, want, points, run)
	}
	_, points := s.pointsOf(t, "pr", comparator.Options{Base: &events.Base{Revision: "m1"}})
	assert.Equal(t, []float64{1, 4}, points, "a bare base is on the recorded one's branch")
}

func TestTimeNeverOverridesNativeOrder(t *testing.T) {
	s := newStore(t)
	for order := 1; order <= 8; order++ {
		s.add(measured{key: fmt.Sprint("r", order), order: order, day: 100 - order}.with(timed("w", float64(order))))
	}
	unit, points := s.pointsOf(t, "r2", comparator.Options{})
	assert.Equal(t, comparator.NativeOrder, unit.Ordering)
	assert.Equal(t, []float64{1}, points)

	s.add(measured{key: "twin", order: 2, day: 98}.with(timed("w", 2)))
	unit, _ = s.pointsOf(t, "twin", comparator.Options{})
	assert.Contains(t, strings.Join(unit.Caveats, " "), "the same place and start")
}

func TestAncestryIsLoggedOnce(t *testing.T) {
	s := newStore(t)
	commits := make([]string, 3000)
	for i := range commits {
		commits[i] = fmt.Sprint("c", i)
	}
	s.add(lineage("", commits[:2990]...))
	assert.Zero(t, s.add(lineage("c9", commits[10:20]...)).Events)
	s.add(lineage("", commits...))
	assert.Len(t, s.records()[1].Body.(*events.AncestryDeclared).Chains[0].Commits, 10)

	// Results far apart, so that the walk changes its way of looking.
	for i, at := range []int{3, 700, 701, 2100, 2800, 2999} {
		s.add(commitRun(commits[at], 1, onMain, float64(i)))
	}
	_, points := s.pointsOf(t, "c2999", comparator.Options{})
	assert.Equal(t, []float64{0, 1, 2, 3, 4}, points)
}

func TestACycleInAncestryEnds(t *testing.T) {
	s := newStore(t)
	s.add(lineage("b", "a"), lineage("a", "b"), commitRun("a", 1, onMain, 1), commitRun("b", 2, onMain, 2))
	report, err := s.CompareHistory(t.Context(), s.scope, "b", comparator.Options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{1}, report.Details[0].Points)
}

func TestSidesOfAPairedRunAreNoReference(t *testing.T) {
	s := newStore(t)
	s.trend(times(1, 2)...)
	declared := measured{key: "ab", order: 3}.with(timed("w", 50)).events()
	declared[0].Body.(*events.PartOpened).Pairing = &events.Pairing{Profile: events.Environments, Varying: "provenance.labels.side", Baseline: "a"}
	s.add(declared)

	round := func(run, key string, order int, labels string, seconds float64) []events.Event {
		part := measured{key: run, order: order, keyed: true}.with(edit(keyed(key, timed("w", seconds)),
			func(r *events.Result) { r.Procedure = object(`{"round":1}`) })).part()
		part[1].Body.(*events.Context).Provenance.Labels = object(labels)
		return part
	}
	s.add(round("foreign", "a1", 4, `{"side":"a"}`, 60), round("foreign", "b1", 4, `{"side":"b"}`, 70))
	variant := func(key, parameters string, slot int) []events.Event {
		return measured{key: "variants", order: 4, keyed: true}.with(edit(keyed(key, timed("w", 80)), func(r *events.Result) {
			r.Workload.Parameters, r.Procedure = object(parameters), object(fmt.Sprintf(`{"round":1,"slot":%d}`, slot))
		})).part()
	}
	s.add(variant("v1", ``, 1), variant("v2", `{"impl":"b"}`, 1))
	assert.False(t, s.run("variants").Paired, "one attempt may have many workloads")
	s.add(variant("v3", `{"impl":"c"}`, 2))
	s.add(round("repeats", "r1", 5, `{}`, 3), round("repeats", "r2", 5, `{}`, 5))
	s.add(measured{key: "next", order: 6}.with(timed("w", 4)))

	_, points := s.pointsOf(t, "next", comparator.Options{})
	assert.Equal(t, []float64{1, 2, 4}, points, "rounds alone do not make sides")
	assert.True(t, s.run("ab").Paired)
	assert.True(t, s.run("foreign").Paired)
	s.verify()
}
