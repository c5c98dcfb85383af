package changes_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/changes"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// changesFound sums up each change as "workload from..to before→after".
func changesFound(s *Store, o changes.Options) []string {
	s.T.Helper()
	return Each(Answer(s, s.Changes, o).Changes, func(c changes.Change) string {
		return fmt.Sprintf("%s %s..%s %v→%v", c.Workload.Name, c.From, c.To, c.Before, c.After)
	})
}

// commits records a chain of commits named prefix1, prefix2… on a parent, with a run for each value.
func commits(s *Store, parent, prefix string, day func(int) int, p events.Placement, values ...float64) {
	for i, v := range values {
		commit := fmt.Sprint(prefix, i+1)
		s.Add(Lineage(parent, commit), CommitRun(commit, day(i), p, v))
		parent = commit
	}
}

func daysFrom(first int) func(int) int { return func(i int) int { return first + i } }

func TestChangesKeepToOneBranch(t *testing.T) {
	s := NewStore(t)
	commits(s, "", "m", func(i int) int { return 100 - 7*i%9 }, OnMain, 1, 1, 1, 1, 2, 2, 2, 2) // the clocks are all wrong
	commits(s, "m3", "t", daysFrom(101), OnTopic, 5, 5, 5)
	commits(s, "m8", "p", daysFrom(104), events.Placement{Branch: "main", Base: Proposed("m8").Base}, 7, 7, 7) // a fork's main
	commits(s, "m8", "d", daysFrom(107), events.Placement{}, 8, 8, 8)
	commits(s, "m2", "rewritten", daysFrom(50), OnMain, 9, 9, 9)
	assert.Equal(t, []string{"parse m4..m5 1→2"}, changesFound(s, changes.Options{}))
	assert.Equal(t, []string{"parse m4..m5 1→2"}, changesFound(s, changes.Options{Branch: "main"}))
	assert.Equal(t, changes.LeftOut{Elsewhere: 12}, Answer(s, s.Changes, changes.Options{}).LeftOut)
	assert.Equal(t, []string{"parse m3..t1 1→5"}, changesFound(s, changes.Options{Branch: "topic"}))
	_, err := s.Changes(Background, s.Scope, changes.Options{Branch: "tpoic"})
	assert.ErrorContains(t, err, `no run was recorded on the branch "tpoic"`)

	commits(s, "p3", "merged", daysFrom(120), OnMain, 7) // a fast-forward makes the request's commits the trunk's
	assert.Equal(t, []string{"parse m4..m5 1→2", "parse m8..p1 2→7"}, changesFound(s, changes.Options{}))
}

func TestChangesCrossTheGapsOfShallowClones(t *testing.T) {
	s := NewStore(t)
	commits(s, "unknown", "a", daysFrom(1), OnMain, 1, 1, 1)
	commits(s, "unmeasured", "b", daysFrom(10), OnMain, 2, 2, 2)
	commits(s, "elsewhere", "t", daysFrom(5), OnTopic, 5, 5, 5)
	assert.Equal(t, []string{"parse a3..b1 1→2"}, changesFound(s, changes.Options{}))
}

func TestChangesLeaveOutWhatDoesNotCount(t *testing.T) {
	for name, extra := range map[string]func(Measured) []any{
		"retracted": func(m Measured) []any { return []any{m, Retract(m.Key)} },
		"dirty":     func(m Measured) []any { m.Tree = events.Dirty; return []any{m} },
		"unordered": func(m Measured) []any { m.Order = 0; return []any{m} },
		"partial": func(m Measured) []any {
			m.Results[0].Measurement.Status, m.Results[0].Measurement.Reason = events.StatusPartial, "crashed"
			return []any{m}
		},
		"paired": func(m Measured) []any {
			all := m.Events()
			all[0].Body.(*events.PartOpened).Pairing = &events.Pairing{Profile: events.Revisions, Varying: "provenance.subject_tree", Baseline: "a"}
			return []any{all}
		},
		"counted": func(m Measured) []any { return []any{m} },
	} {
		s := NewStore(t)
		s.Trend(Times(1, 1, 1, 1, 1, 1)...)
		for i := 7; i < 10; i++ {
			s.Add(extra(Measured{Key: fmt.Sprint("x", i), Order: i}.With(Timed("w", 9)))...)
		}
		assert.Equal(t, name == "counted", len(changesFound(s, changes.Options{})) > 0, name)
	}
}

func TestChangesFollowLinksAndAreReportedOnce(t *testing.T) {
	s := NewStore(t)
	for i, v := range []float64{1, 1, 1, 2, 2, 2, 3, 3, 3} {
		s.Add(Measured{Key: fmt.Sprint("r", i+1), Revision: fmt.Sprint("c", i+1), Order: i + 1}.With(Timed(map[bool]string{true: "old", false: "new"}[i < 6], v)))
	}
	assert.Equal(t, []string{"old c3..c4 1→2"}, changesFound(s, changes.Options{}))
	unlinked := s.Add(Measured{Key: "other", Order: 1}.With(Timed("w", 1))).Position
	s.Add(s.Link(Named("old"), Named("new")))
	assert.Equal(t, []string{"new c3..c4 1→2", "new c6..c7 2→3"}, changesFound(s, changes.Options{}))
	assert.Equal(t, 1, Answer(s, s.Changes, changes.Options{}).Searched, "the old series is searched only as a part of the new")
	assert.Equal(t, []string{"old c3..c4 1→2"}, changesFound(s.At(unlinked), changes.Options{}))

	first := Answer(s, s.Changes, changes.Options{}).Changes[0]
	covered, err := s.SeriesInRun(Background, s.Scope, first.Run, Named(first.Stored.String()))
	require.NoError(t, err)
	require.Len(t, covered, 1)
	s.Add(&events.ChangeAccepted{Selection: events.Selection{Run: first.Run, Reason: "known", Series: []events.SeriesRef{covered[0].SeriesRef}}})
	assert.Equal(t, []bool{true, false}, Each(Answer(s, s.Changes, changes.Options{}).Changes, func(c changes.Change) bool { return c.Accepted }))
}

func TestADeterministicSeriesChangesAtOnce(t *testing.T) {
	s := NewStore(t)
	s.Trend(Each(Times(1000, 1001), func(r *events.Result) *events.Result {
		r.Measurement.Quantity.Deterministic = new(true)
		return r
	})...)
	assert.Equal(t, []string{"w rev-1-0..rev-2-0 1000→1001"}, changesFound(s, changes.Options{MinEffect: 0.01}))
}

func TestAttemptsOfARunAreOnePoint(t *testing.T) {
	s := NewStore(t)
	s.Trend(Times(1, 1, 1, 1, 1, 1)...)
	s.Add(Measured{Key: "thrice", Order: 7, Keyed: true}.With(Keyed("a", Timed("w", 8)), Keyed("b", Timed("w", 9)), Keyed("c", Timed("w", 20))))
	report := Answer(s, s.Changes, changes.Options{})
	assert.Empty(t, report.Changes)
	assert.Equal(t, []float64{9}, Each(report.Unconfirmed, func(c changes.Change) float64 { return c.After }))
}

func TestALastPointThatWasClearedIsASpike(t *testing.T) {
	s := NewStore(t)
	s.Trend(Times(1, 1, 1, 1, 1, 1)...)
	s.Add(Measured{Key: "newest", Order: 7}.With(Timed("w", 2)))
	unconfirmedAfter := func(ownTrees bool, high float64) int {
		c := Answer(s, s.Changes, changes.Options{}).Unconfirmed[0]
		finding := events.Finding{WorkloadID: events.WorkloadID{Workload: "w", Parameters: c.Workload.Parameters}, Quantity: c.Quantity, Rounds: 5, Baseline: 1, Low: -0.1, High: high}
		s.Add(&events.RunConfirmed{RunNote: events.RunNote{Run: "newest"}, Base: "c6", OwnTrees: ownTrees, Findings: []events.Finding{finding}})
		return len(Answer(s, s.Changes, changes.Options{}).Unconfirmed)
	}
	assert.Equal(t, 1, unconfirmedAfter(true, 0.9), "the rounds were too noisy to say")
	assert.Equal(t, 1, unconfirmedAfter(false, 0.1), "both sides may have run the same code")
	assert.Equal(t, 0, unconfirmedAfter(true, 0.1))
	assert.Equal(t, 1, Answer(s, s.Changes, changes.Options{}).Spikes)
}

func TestChangesInManySeries(t *testing.T) {
	const count = 200 // more than the reader keeps at once
	s := NewStore(t)
	var want []string
	for run := range 12 {
		m := Measured{Key: fmt.Sprint("r", run), Revision: fmt.Sprint("c", run), Order: run + 1}
		for i := range count {
			name, at := fmt.Sprintf("w%03d", i), 3+i%7
			m.Results = append(m.Results, Timed(name, float64(i+1)*map[bool]float64{true: 1, false: 2}[run < at]))
			if run == 0 {
				want = append(want, fmt.Sprintf("%s c%d..c%d %d→%d", name, at-1, at, i+1, 2*(i+1)))
			}
		}
		s.Add(m)
	}
	assert.Equal(t, want, changesFound(s, changes.Options{}))
}
