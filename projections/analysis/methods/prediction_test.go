package methods_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestMain(m *testing.M) { Main(m) }

func TestPrediction(t *testing.T) {
	rule := Projects(t)
	rule("a slow runner is no regression, and hides none", func(t *testing.T, s *Store) {
		b := NewBench(s, 6, 0.3)
		b.Next(25, nil)
		b.Shift = 0
		assert.Empty(t, s.Found(b.Next(1, Costs{-1: 1.3})))
		assert.Equal(t, "b2 regressed", s.Found(b.Next(1, Costs{-1: 0.8, 2: 1.15})))
	})
	for _, size := range []int{1, 2, 3, 8} {
		rule(fmt.Sprint("a change to the whole suite of ", size, " is reported"), func(t *testing.T, s *Store) {
			b := NewBench(s, size, 0.02)
			b.Next(20, nil)
			assert.Equal(t, size, strings.Count(s.Found(b.Next(1, Costs{-1: 1.25})), "regressed"))
			after := s.Found(b.Next(1, Costs{-1: 1.25}))
			assert.Equal(t, size, strings.Count(after, "open r21"))
			assert.NotContains(t, after, "regressed")
			assert.Equal(t, size, strings.Count(s.Found(b.Next(1, nil)), "fixed r21"))
		})
	}
	rule("nobody is blamed for what improves around them", func(t *testing.T, s *Store) {
		b := NewBench(s, 5, 0.02)
		b.Next(20, nil)
		assert.Equal(t, "b0 improved, b1 improved, b2 improved", s.Found(b.Next(1, Costs{0: 0.5, 1: 0.5, 2: 0.5})))
	})
	rule("nor in a suite of two on noisy runners", func(t *testing.T, s *Store) {
		b := NewBench(s, 2, 0.2)
		b.Next(30, nil)
		b.Shift = 0
		assert.Equal(t, "b0 improved", s.Found(b.Next(1, Costs{0: 0.75})))
	})
	rule("each shard has its own runner", func(t *testing.T, s *Store) {
		b := NewBench(s, 10, 0.3)
		for i := 1; i <= 26; i++ {
			run, first, second := Measured{Key: fmt.Sprint("r", i), Order: i, Shard: Shard(1, 2)}, Costs(nil), Costs(nil)
			if i == 26 {
				b.Shift, first, second = 0, Costs{-1: 1.3}, Costs{-1: 0.8, 7: 1.15}
			}
			other := run
			other.Shard = Shard(2, 2)
			s.Add(run.With(b.Results(0, 5, first)...), other.With(b.Results(5, 10, second)...))
		}
		assert.Equal(t, "b7 regressed", s.Found("r26"))
	})
	rule("spikes and a past step hide nothing", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		for _, cost := range []float64{10, 0.2} {
			b.Next(6, Costs{0: 2})
			b.Next(1, Costs{0: cost})
		}
		b.Next(4, Costs{0: 2})
		b.Next(5, nil)
		assert.Equal(t, "b0 regressed", s.Found(b.Next(1, Costs{0: 1.1})))
	})
	for early := 1; early <= 3; early++ {
		rule(fmt.Sprint("nor does a step after ", early, " runs"), func(t *testing.T, s *Store) {
			b := NewBench(s, 1, 0)
			b.Next(early, nil)
			b.Next(4-early, Costs{0: 1.5})
			assert.Contains(t, s.Found(b.Next(1, Costs{0: 3})), "b0 regressed")
		})
	}
	rule("nor do many steps", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		b.Next(8, nil)
		for range 6 {
			assert.Equal(t, "b0 regressed", s.Found(b.Next(1, Costs{0: 1.3})), "run %d", b.Number)
			b.Next(2, Costs{0: 1.3})
			b.Next(3, nil)
		}
	})
	rule("one lucky run blames nobody, but two set the level", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		b.Next(15, nil)
		b.Next(1, Costs{0: 0.6})
		assert.Empty(t, s.Found(b.Next(1, nil)))
		b.Next(5, nil)
		b.Next(2, Costs{0: 0.6})
		assert.Equal(t, "b0 regressed", s.Found(b.Next(1, nil)))
	})
	rule("a fix that is undone at once is a regression", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		b.Next(10, nil)
		b.Next(10, Costs{0: 1.5})
		assert.Equal(t, "b0 improved, b0 fixed r11", s.Found(b.Next(1, nil)))
		assert.Equal(t, "b0 regressed", s.Found(b.Next(1, Costs{0: 1.5})))
	})
	rule("noise that cannot resolve the minimum effect says so", func(t *testing.T, s *Store) {
		result := s.MustCheck(NewBench(s, 1, 0.3).Next(10, nil))
		assert.Contains(t, result.Document.Units[0].Caveats[0], "benchledger ab")
		assert.Equal(t, "check.on.unresolved", result.Notes[0].Rule)
	})
	rule("after accept, the new level has the old noise", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		b.Next(15, nil)
		accepted := b.Next(1, Costs{0: 1.5})
		s.Add(&events.ChangeAccepted{Selection: s.Choose(accepted, "")})
		assert.Equal(t, gate.Pass, s.MustCheck(accepted).Decision)
		u, points := Only(t, s.Compare(b.Next(1, Costs{0: 1.65})))
		assert.Equal(t, analysis.Regressed, u.Verdict)
		assert.True(t, u.Provisional)
		assert.Len(t, points, 1)
		s.Add(&events.DistributionReset{Selection: s.Choose(accepted, "")})
		assert.Equal(t, "b0 indeterminate", s.Found("r17"))
	})
	for want, values := range map[string][]float64{
		"w regressed": {3, 3, 3, 3, 30}, "w regressed ": {0, 0, 0, 0, 1}, "w indeterminate": {3, 3, 3, 3, 0}, "": {0, 0, 0, 0, 0},
		"w regressed  ": {-5, -5, -5, -5, -1}, " ": {20, 21, 20, 20, 20, 21}, "w regressed, w open r5": {0, 0, 0, 0, 1, 1, 2},
	} {
		rule(fmt.Sprint(values), func(t *testing.T, s *Store) {
			s.Trend(Times(values...)...)
			assert.Equal(t, strings.TrimSpace(want), s.Found("target"))
		})
	}
}

func TestAnyValuesGiveAValidDocumentThatAgreesWithItself(t *testing.T) {
	s, trial := NewStore(t), 0
	odd := rapid.SampledFrom([]float64{0, 1, 1, 2, -1, 1e-300, 5e-324, 1e300, math.MaxFloat64, -math.MaxFloat64})
	rapid.Check(t, func(t *rapid.T) {
		trial++
		s.Scope.Project = fmt.Sprint("p", trial)
		value := rapid.OneOf(odd, rapid.Float64Range(0.9, 1.1))
		var all []any
		for i := range rapid.IntRange(2, 10).Draw(t, "runs") {
			all = append(all, Measured{Key: fmt.Sprint("r", i), Order: i + 1}.With(
				Timed("a", rapid.SliceOfN(value, 1, 3).Draw(t, "a")...), Timed("b", math.Abs(value.Draw(t, "b"))), Timed("c", 1+float64(i%2))))
		}
		s.Add(all...)
		result := s.MustCheck("last")
		s.JSON(result.Report) // fails on NaN
		for _, u := range slices.DeleteFunc(result.Document.Units, func(u comparator.Unit) bool { return u.Effect == nil }) {
			if *u.Threshold > 0 && u.Verdict != analysis.Indeterminate {
				require.Equal(t, math.Abs(*u.Effect) > *u.Threshold, u.Verdict != analysis.NoChangeDetected)
			}
		}
	})
}
