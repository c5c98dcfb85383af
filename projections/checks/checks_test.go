package checks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/comparator"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestCheckUnrecordedStoresNothingAndAgreesWithCheck(t *testing.T) {
	s := NewStore(t)
	b := NewBench(s, 3, 0)
	b.Next(10, nil)
	before, run := s.Everything(), Measured{Key: "new", Order: 11}.With(b.Results(0, 3, Costs{1: 2})...)
	batch, err := s.Batch(run)
	require.NoError(t, err)
	tried, _, err := s.CheckUnrecorded(Background, s.Scope.Project, batch, comparator.Options{})
	require.NoError(t, err)
	assert.Equal(t, gate.Reject, tried.Decision)
	assert.Equal(t, before, s.Everything())
	s.Add(run)
	assert.Equal(t, s.JSON(tried.Document), s.JSON(s.MustCheck("new").Document))
}

func TestAcceptingARunVouchesForNoOther(t *testing.T) {
	rule := Projects(t)
	accepted := func(s *Store) *Bench {
		b := NewBench(s, 1, 0)
		b.Next(10, nil)
		b.Next(1, Costs{0: 1.5})
		s.Add(&events.ChangeAccepted{Selection: s.Choose("r11", "")})
		require.Equal(s.T, gate.Pass, s.MustCheck("r11").Decision)
		return b
	}
	rule("not for itself, once it is retracted", func(t *testing.T, s *Store) {
		accepted(s)
		s.Add(Retract("r11"))
		assert.Equal(t, gate.Undecided, s.MustCheck("r11").Decision)
	})
	rule("not for the next, which that leaves without a reference", func(t *testing.T, s *Store) {
		b := accepted(s)
		s.Add(Retract("r11"))
		b.Next(1, Costs{0: 15})
		assert.Equal(t, gate.Undecided, s.MustCheck("r12").Decision)
	})
}
