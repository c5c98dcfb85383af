package regressions_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestDriftIsOneRegressionOfItsWholeSize(t *testing.T) {
	rule := Projects(t)
	drift := func(t *testing.T, s *Store, runs int, rate float64) (*Bench, analysis.Regression) {
		b := NewBench(s, 5, 0)
		b.Next(10, nil)
		for i := range runs {
			b.Next(1, Costs{0: math.Pow(rate, float64(i+1))})
		}
		open, err := s.OpenRegressions(Background, s.Scope)
		require.NoError(t, err)
		require.Len(t, open, 1)
		assert.InEpsilon(t, math.Pow(rate, float64(runs)), 1+open[0].Effect, 0.04)
		assert.Equal(t, open[0].Effect, s.MustCheck("last").Open[0].Effect)
		return b, open[0]
	}
	rule("also if it outlasts the window, and until it is undone", func(t *testing.T, s *Store) {
		b, r := drift(t, s, 70, 1.005)
		assert.Equal(t, "b0 improved, b0 fixed "+r.Run, s.Found(b.Next(1, nil)))
		assert.NotContains(t, s.Found(b.Next(4, nil)), "b0")
	})
	rule("or accepted at its end", func(t *testing.T, s *Store) {
		b, r := drift(t, s, 20, 1.03)
		s.Add(&events.ChangeAccepted{Selection: s.Choose(r.DriftUntil, "")})
		assert.NotContains(t, s.Found(b.Next(6, Costs{0: math.Pow(1.03, 20)})), "b0")
	})
	rule("a jump on top of it is another", func(t *testing.T, s *Store) {
		b, _ := drift(t, s, 25, 1.01)
		assert.Equal(t, 2, strings.Count(s.Found(b.Next(2, Costs{0: 2})), "b0 open"))
	})
}

func TestWhatHistoryShowsToBeNoiseCloses(t *testing.T) {
	s := NewStore(t)
	var found []string
	for i, v := range []float64{140, 205, 230, 190, 219, 175, 237, 225, 170, 228, 192, 205, 250, 168, 190} {
		key := fmt.Sprint("r", i+1)
		s.Add(Measured{Key: key, Order: i + 1}.With(Timed("w", 0.999*v, v, 1.001*v)))
		found = append(found, s.Found(key))
	}
	assert.Equal(t, "w regressed", found[1])
	assert.Contains(t, found[5], "w open r2")
	assert.Empty(t, found[len(found)-1])
}
