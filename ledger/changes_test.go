package ledger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/changes"
)

// changesFound sums up each change as "workload from..to before→after".
func (s *store) changesFound(o changes.Options) []string {
	s.t.Helper()
	return each(answer(s, s.Changes, o).Changes, func(c changes.Change) string {
		return fmt.Sprintf("%s %s..%s %v→%v", c.Workload.Name, c.From, c.To, c.Before, c.After)
	})
}

// commits records a chain of commits named prefix1, prefix2… on a parent, with a run for each value.
func (s *store) commits(parent, prefix string, day func(int) int, p events.Placement, values ...float64) {
	for i, v := range values {
		commit := fmt.Sprint(prefix, i+1)
		s.add(lineage(parent, commit), commitRun(commit, day(i), p, v))
		parent = commit
	}
}

func daysFrom(first int) func(int) int { return func(i int) int { return first + i } }

func TestChangesKeepToOneBranch(t *testing.T) {
	s := newStore(t)
	s.commits("", "m", func(i int) int { return 100 - 7*i%9 }, onMain, 1, 1, 1, 1, 2, 2, 2, 2) // the clocks are all wrong
	s.commits("m3", "t", daysFrom(101), onTopic, 5, 5, 5)
	s.commits("m8", "p", daysFrom(104), events.Placement{Branch: "main", Base: proposed("m8").Base}, 7, 7, 7) // a fork's main
	s.commits("m8", "d", daysFrom(107), events.Placement{}, 8, 8, 8)
	s.commits("m2", "rewritten", daysFrom(50), onMain, 9, 9, 9)
	assert.Equal(t, []string{"parse m4..m5 1→2"}, s.changesFound(changes.Options{}))
	assert.Equal(t, []string{"parse m4..m5 1→2"}, s.changesFound(changes.Options{Branch: "main"}))
	assert.Equal(t, changes.LeftOut{Elsewhere: 12}, answer(s, s.Changes, changes.Options{}).LeftOut)
	assert.Equal(t, []string{"parse m3..t1 1→5"}, s.changesFound(changes.Options{Branch: "topic"}))
	_, err := s.Changes(background, s.scope, changes.Options{Branch: "tpoic"})
	assert.ErrorContains(t, err, `no run was recorded on the branch "tpoic"`)

	s.commits("p3", "merged", daysFrom(120), onMain, 7) // a fast-forward makes the request's commits the trunk's
	assert.Equal(t, []string{"parse m4..m5 1→2", "parse m8..p1 2→7"}, s.changesFound(changes.Options{}))
}

func TestChangesCrossTheGapsOfShallowClones(t *testing.T) {
	s := newStore(t)
	s.commits("unknown", "a", daysFrom(1), onMain, 1, 1, 1)
	s.commits("unmeasured", "b", daysFrom(10), onMain, 2, 2, 2)
	s.commits("elsewhere", "t", daysFrom(5), onTopic, 5, 5, 5)
	assert.Equal(t, []string{"parse a3..b1 1→2"}, s.changesFound(changes.Options{}))
}

func TestChangesLeaveOutWhatDoesNotCount(t *testing.T) {
	for name, extra := range map[string]func(measured) []any{
		"retracted": func(m measured) []any { return []any{m, retract(m.key)} },
		"dirty":     func(m measured) []any { m.tree = events.Dirty; return []any{m} },
		"unordered": func(m measured) []any { m.order = 0; return []any{m} },
		"partial": func(m measured) []any {
			m.results[0].Measurement.Status, m.results[0].Measurement.Reason = events.StatusPartial, "crashed"
			return []any{m}
		},
		"paired": func(m measured) []any {
			all := m.events()
			all[0].Body.(*events.PartOpened).Pairing = &events.Pairing{Profile: events.Revisions, Varying: "provenance.subject_tree", Baseline: "a"}
			return []any{all}
		},
		"counted": func(m measured) []any { return []any{m} },
	} {
		s := newStore(t)
		s.trend(times(1, 1, 1, 1, 1, 1)...)
		for i := 7; i < 10; i++ {
			s.add(extra(measured{key: fmt.Sprint("x", i), order: i}.with(timed("w", 9)))...)
		}
		assert.Equal(t, name == "counted", len(s.changesFound(changes.Options{})) > 0, name)
	}
}

func TestChangesFollowLinksAndAreReportedOnce(t *testing.T) {
	s := newStore(t)
	for i, v := range []float64{1, 1, 1, 2, 2, 2, 3, 3, 3} {
		s.add(measured{key: fmt.Sprint("r", i+1), revision: fmt.Sprint("c", i+1), order: i + 1}.with(timed(map[bool]string{true: "old", false: "new"}[i < 6], v)))
	}
	assert.Equal(t, []string{"old c3..c4 1→2"}, s.changesFound(changes.Options{}))
	unlinked := s.add(measured{key: "other", order: 1}.with(timed("w", 1))).Position
	s.add(s.link(named("old"), named("new")))
	assert.Equal(t, []string{"new c3..c4 1→2", "new c6..c7 2→3"}, s.changesFound(changes.Options{}))
	assert.Equal(t, []string{"old c3..c4 1→2"}, s.at(unlinked).changesFound(changes.Options{}))

	first := answer(s, s.Changes, changes.Options{}).Changes[0]
	covered, err := s.SeriesInRun(background, s.scope, first.Run, named(first.Stored.String()))
	require.NoError(t, err)
	require.Len(t, covered, 1)
	s.add(&events.ChangeAccepted{Selection: events.Selection{Run: first.Run, Reason: "known", Series: []events.SeriesRef{covered[0].SeriesRef}}})
	assert.Equal(t, []bool{true, false}, each(answer(s, s.Changes, changes.Options{}).Changes, func(c changes.Change) bool { return c.Accepted }))
}

func TestADeterministicSeriesChangesAtOnce(t *testing.T) {
	s := newStore(t)
	s.trend(each(times(1000, 1001), func(r *events.Result) *events.Result {
		r.Measurement.Quantity.Deterministic = new(true)
		return r
	})...)
	assert.Equal(t, []string{"w rev-1-0..rev-2-0 1000→1001"}, s.changesFound(changes.Options{MinEffect: 0.01}))
}

func TestAttemptsOfARunAreOnePoint(t *testing.T) {
	s := newStore(t)
	s.trend(times(1, 1, 1, 1, 1, 1)...)
	s.add(measured{key: "thrice", order: 7, keyed: true}.with(keyed("a", timed("w", 8)), keyed("b", timed("w", 9)), keyed("c", timed("w", 20))))
	report := answer(s, s.Changes, changes.Options{})
	assert.Empty(t, report.Changes)
	assert.Equal(t, []float64{9}, each(report.Unconfirmed, func(c changes.Change) float64 { return c.After }))
}

func TestChangesInManySeries(t *testing.T) {
	const count = 200 // more than the reader keeps at once
	s := newStore(t)
	var want []string
	for run := range 12 {
		m := measured{key: fmt.Sprint("r", run), revision: fmt.Sprint("c", run), order: run + 1}
		for i := range count {
			name, at := fmt.Sprintf("w%03d", i), 3+i%7
			m.results = append(m.results, timed(name, float64(i+1)*map[bool]float64{true: 1, false: 2}[run < at]))
			if run == 0 {
				want = append(want, fmt.Sprintf("%s c%d..c%d %d→%d", name, at-1, at, i+1, 2*(i+1)))
			}
		}
		s.add(m)
	}
	assert.Equal(t, want, s.changesFound(changes.Options{}))
}
