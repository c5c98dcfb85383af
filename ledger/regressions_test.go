package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/series"
)

// openNow lists the project's open regressions.
func (s *store) openNow() string {
	open, err := s.OpenRegressions(background, s.scope)
	require.NoError(s.t, err)
	return strings.Join(each(open, func(r analysis.Regression) string { return r.Workload.Name + " " + r.Run }), ", ")
}

func TestWhatIsOpenInAProject(t *testing.T) {
	rule := projects(t)
	slowed := func(s *store) *bench {
		b := newBench(s, 2, 0)
		b.next(10, nil)
		b.next(2, costs{1: 2})
		require.Equal(s.t, "b1 r11", s.openNow())
		return b
	}
	sealed := func(m measured, policy string) []events.Event {
		return eventsOf(m.part(), &events.RunSealed{Run: m.key, Policy: object(policy)})
	}
	rule("the past keeps its answer", func(t *testing.T, s *store) {
		b := slowed(s)
		then, err := s.Position(background, s.scope.AsOf)
		require.NoError(t, err)
		b.next(1, nil)
		assert.Empty(t, s.openNow())
		assert.Equal(t, "b1 r11", s.at(then).openNow())
	})
	rule("a fix on another branch closes nothing", func(t *testing.T, s *store) {
		b := slowed(s)
		s.add(measured{key: "fix", order: 13, placement: onTopic}.with(b.results(0, 2, nil)...))
		assert.Equal(t, "b1 r11", s.openNow())
	})
	rule("one outlasts its benchmark, until the policy retires that", func(t *testing.T, s *store) {
		b := slowed(s)
		b.size = 1
		b.next(3, nil)
		assert.Equal(t, "b1 r11", s.openNow())
		s.add(sealed(measured{key: "retiring", order: 16}.with(b.results(0, 1, nil)...), `{"retire":[{"pattern":"b1","reason":"gone"}]}`))
		assert.Empty(t, s.openNow())
	})
	rule("a mute hides one for as long as it lasts", func(t *testing.T, s *store) {
		b := slowed(s)
		b.number++
		s.add(sealed(measured{key: "muting", order: 13}.with(b.results(0, 2, costs{1: 2})...), `{"rules":[{"pattern":"b1","mute":true}]}`))
		assert.Empty(t, s.openNow())
		b.next(1, costs{1: 2})
		assert.Equal(t, "b1 r11", s.openNow())
	})
	rule("a link hands one to the new machine, where it can be fixed", func(t *testing.T, s *store) {
		b := slowed(s)
		s.add(measured{key: "moved", order: 13, machine: "m2"}.with(b.results(0, 2, costs{1: 2})...))
		s.add(s.link(series.Selector{Machine: "m1"}, series.Selector{Machine: "m2"}))
		assert.Equal(t, "b1 r11", s.openNow())
		s.add(measured{key: "fixed", order: 14, machine: "m2"}.with(b.results(0, 2, nil)...))
		assert.Empty(t, s.openNow())
	})
	rule("ancestry that comes later puts the runs in order", func(t *testing.T, s *store) {
		for i, seconds := range []float64{1, 1.01, 1, 1.01, 2, 1} { // by their times, the last two are the other way round
			commit := fmt.Sprint("c", []int{1, 2, 3, 4, 6, 5}[i])
			s.add(lineage("parent-of-"+commit, commit), commitRun(commit, i+1, onMain, seconds))
		}
		assert.Empty(t, s.openNow())
		for i := 2; i <= 6; i++ {
			s.add(lineage(fmt.Sprint("c", i-1), fmt.Sprint("parent-of-c", i)))
		}
		assert.Equal(t, "parse c6", s.openNow())
	})
}

func TestHistoryShowsOneBranch(t *testing.T) {
	s := forked(t, proposed("m4"))
	s.add(lineage("m6", "p1"), commitRun("p1", 200, events.Placement{Branch: "main", Base: proposed("m6").Base}, 50)) // a fork's main
	runsOn := func(branch string) []string {
		found := answer(s, s.History, ledger.SeriesFilter{Branch: branch})
		return slices.Sorted(slices.Values(each(found[0].Points, func(p series.Point) string { return p.Run })))
	}
	assert.Equal(t, []string{"m1", "m2", "m3", "m4", "m5", "m6"}, runsOn(""))
	assert.Equal(t, runsOn(""), runsOn("main"))
	assert.Equal(t, []string{"m1", "m2", "m3", "m4", "t1", "t2"}, runsOn("topic"))
	assert.Len(t, runsOn(series.AllBranches), 9)
	_, err := s.History(background, s.scope, ledger.SeriesFilter{Branch: "tpoic"})
	assert.ErrorIs(t, err, ledger.ErrNotFound)
}

// BenchmarkKeepingUp shows that neither a new run nor a late one costs more as history
// grows. Each has 20 series and a commit of its own, and one regression is open throughout.
func BenchmarkKeepingUp(b *testing.B) {
	for _, length := range []int{100, 10_000} {
		s := newStore(b)
		suite, commits := newBench(s, 20, 0), 0
		runAt := func(key string, commit int) measured {
			slow := costs{}
			if commit > 10 {
				slow[0] = 2
			}
			return measured{key: key, revision: fmt.Sprint("c", commit), minute: commits, placement: onMain}.with(suite.results(0, 20, slow)...)
		}
		land := func() {
			commits++
			chain := events.Chain{Commits: []string{fmt.Sprint("c", commits)}}
			if commits > 1 {
				chain.Parent = fmt.Sprint("c", commits-1)
			}
			s.add(&events.AncestryDeclared{Chains: []events.Chain{chain}}, runAt(fmt.Sprint("r", commits), commits))
		}
		ask := func(b *testing.B) {
			open, err := s.OpenRegressions(background, s.scope)
			require.NoError(b, err)
			require.Equal(b, "r11", open[0].Run)
		}
		for range length {
			land()
		}
		ask(b)
		b.Run(fmt.Sprint("late/", length), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				s.add(runAt(fmt.Sprint("late", i), 20+i%20))
				ask(b)
			}
		})
		b.Run(fmt.Sprint("new/", length), func(b *testing.B) {
			for b.Loop() {
				land()
				ask(b)
			}
		})
	}
}
