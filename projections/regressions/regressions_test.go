package regressions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// openNow lists the project's open regressions.
func openNow(s *Store) string {
	open, err := s.OpenRegressions(Background, s.Scope)
	require.NoError(s.T, err)
	return strings.Join(Each(open, func(r analysis.Regression) string { return r.Workload.Name + " " + r.Run }), ", ")
}

func TestWhatIsOpenInAProject(t *testing.T) {
	rule := Projects(t)
	slowed := func(s *Store) *Bench {
		b := NewBench(s, 2, 0)
		b.Next(10, nil)
		b.Next(2, Costs{1: 2})
		require.Equal(s.T, "b1 r11", openNow(s))
		return b
	}
	sealed := func(m Measured, policy string) []events.Event {
		return EventsOf(m.Part(), &events.RunSealed{Run: m.Key, Policy: Object(policy)})
	}
	rule("the past keeps its answer", func(t *testing.T, s *Store) {
		b := slowed(s)
		then, err := s.Position(Background, s.Scope.AsOf)
		require.NoError(t, err)
		b.Next(1, nil)
		assert.Empty(t, openNow(s))
		assert.Equal(t, "b1 r11", openNow(s.At(then)))
	})
	rule("a fix on another branch closes nothing", func(t *testing.T, s *Store) {
		b := slowed(s)
		s.Add(Measured{Key: "fix", Order: 13, Placement: OnTopic}.With(b.Results(0, 2, nil)...))
		assert.Equal(t, "b1 r11", openNow(s))
	})
	rule("one outlasts its benchmark, until the policy retires that", func(t *testing.T, s *Store) {
		b := slowed(s)
		b.Size = 1
		b.Next(3, nil)
		assert.Equal(t, "b1 r11", openNow(s))
		s.Add(sealed(Measured{Key: "retiring", Order: 16}.With(b.Results(0, 1, nil)...), `{"retire":[{"pattern":"b1","reason":"gone"}]}`))
		assert.Empty(t, openNow(s))
	})
	rule("a mute hides one for as long as it lasts", func(t *testing.T, s *Store) {
		b := slowed(s)
		b.Number++
		s.Add(sealed(Measured{Key: "muting", Order: 13}.With(b.Results(0, 2, Costs{1: 2})...), `{"rules":[{"pattern":"b1","mute":true}]}`))
		assert.Empty(t, openNow(s))
		b.Next(1, Costs{1: 2})
		assert.Equal(t, "b1 r11", openNow(s))
	})
	rule("a link hands one to the new machine, where it can be fixed", func(t *testing.T, s *Store) {
		b := slowed(s)
		s.Add(Measured{Key: "moved", Order: 13, Machine: "m2"}.With(b.Results(0, 2, Costs{1: 2})...))
		s.Add(s.Link(series.Selector{Machine: "m1"}, series.Selector{Machine: "m2"}))
		assert.Equal(t, "b1 r11", openNow(s))
		s.Add(Measured{Key: "fixed", Order: 14, Machine: "m2"}.With(b.Results(0, 2, nil)...))
		assert.Empty(t, openNow(s))
	})
	rule("ancestry that comes later puts the runs in order", func(t *testing.T, s *Store) {
		for i, seconds := range []float64{1, 1.01, 1, 1.01, 2, 1} { // by their times, the last two are the other way round
			commit := fmt.Sprint("c", []int{1, 2, 3, 4, 6, 5}[i])
			s.Add(Lineage("parent-of-"+commit, commit), CommitRun(commit, i+1, OnMain, seconds))
		}
		assert.Empty(t, openNow(s))
		for i := 2; i <= 6; i++ {
			s.Add(Lineage(fmt.Sprint("c", i-1), fmt.Sprint("parent-of-c", i)))
		}
		assert.Equal(t, "parse c6", openNow(s))
	})
}

// BenchmarkKeepingUp shows that neither a new run nor a late one costs more as history
// grows. Each has 20 series and a commit of its own, and one regression is open throughout.
func BenchmarkKeepingUp(b *testing.B) {
	for _, length := range []int{100, 10_000} {
		s := NewStore(b)
		suite, commits := NewBench(s, 20, 0), 0
		runAt := func(key string, commit int) Measured {
			slow := Costs{}
			if commit > 10 {
				slow[0] = 2
			}
			return Measured{Key: key, Revision: fmt.Sprint("c", commit), Minute: commits, Placement: OnMain}.With(suite.Results(0, 20, slow)...)
		}
		land := func() {
			commits++
			chain := events.Chain{Commits: []string{fmt.Sprint("c", commits)}}
			if commits > 1 {
				chain.Parent = fmt.Sprint("c", commits-1)
			}
			s.Add(&events.AncestryDeclared{Chains: []events.Chain{chain}}, runAt(fmt.Sprint("r", commits), commits))
		}
		ask := func(b *testing.B) {
			open, err := s.OpenRegressions(Background, s.Scope)
			require.NoError(b, err)
			require.Equal(b, "r11", open[0].Run)
		}
		for range length {
			land()
		}
		ask(b)
		b.Run(fmt.Sprint("late/", length), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				s.Add(runAt(fmt.Sprint("late", i), 20+i%20))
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
