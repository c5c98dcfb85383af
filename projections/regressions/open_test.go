package regressions_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestOpenRegressions(t *testing.T) {
	rule := Projects(t)
	rule("one outlasts the window and noisy runners, and a part of a fix", func(t *testing.T, s *Store) {
		b := NewBench(s, 6, 0.2)
		b.Next(20, nil)
		b.Next(70, Costs{3: 1.3})
		assert.Equal(t, "b3 open r21", s.Found("r90"))
		b.Next(5, Costs{3: 1.15})
		assert.Equal(t, "b3 open r21", s.Found("r95"))
		assert.Equal(t, "b3 improved, b3 fixed r21", s.Found(b.Next(1, nil)))
		assert.Empty(t, s.Found(b.Next(1, nil)))
	})
	rule("a run that lacks the series lists it, and one of the same code is rejected again", func(t *testing.T, s *Store) {
		b := NewBench(s, 2, 0)
		b.Next(10, nil)
		b.Next(1, Costs{1: 2})
		s.Add(Measured{Key: "again", Order: 11, Minute: 1}.With(b.Results(0, 2, Costs{1: 2})...),
			Measured{Key: "subset", Order: 12, Partial: true}.With(b.Results(0, 1, nil)...))
		assert.Equal(t, gate.Reject, s.MustCheck("again").Decision)
		assert.Equal(t, "b1 open r11", s.Found("subset"))
		assert.Equal(t, gate.Pass, s.MustCheck("subset").Decision)
	})
	rule("corrections close one, and revoking them opens it again", func(t *testing.T, s *Store) {
		NewBench(s, 1, 0).Next(10, nil)
		b := NewBench(s, 1, 0)
		b.Number = 10
		b.Next(3, Costs{0: 2})
		position := s.Add(&events.ChangeAccepted{Selection: s.Choose("r12", "")}).Position
		assert.Empty(t, s.Found("r13"))
		correction, err := s.CorrectionAt(Background, s.Scope.AsOf, position)
		require.NoError(t, err)
		s.Add(&events.CorrectionRevoked{Correction: correction.ID})
		assert.Equal(t, "b0 open r11", s.Found("r13"))
		s.Add(Retract("r11"))
		assert.Equal(t, "b0 open r12", s.Found("r13"))
	})
	rule("a run that comes late, between two that were accepted, is followed by the later", func(t *testing.T, s *Store) {
		b := NewBench(s, 2, 0)
		b.Next(10, nil)
		s.Add(&events.ChangeAccepted{Selection: s.Choose("r10", "b0")})
		b.Number++
		b.Next(2, Costs{0: 2, 1: 2})
		s.Add(&events.ChangeAccepted{Selection: s.Choose("r12", "b0")})
		assert.Equal(t, "b1 r12", openNow(s))
		s.Add(Measured{Key: "late", Order: 11}.With(b.Results(0, 2, Costs{1: 2})...))
		assert.Equal(t, "b1 late", openNow(s))
	})
	rule("one outlasts runs in which its benchmark fails", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		b.Next(10, nil)
		b.Next(1, Costs{0: 2})
		for range 3 {
			b.Number++
			failed := Timed("b0")
			failed.Measurement.Status, failed.Measurement.Reason = events.StatusError, "crashed"
			s.Add(Measured{Key: fmt.Sprint("r", b.Number), Order: b.Number}.With(failed))
		}
		assert.Equal(t, "b0 r11", openNow(s))
		assert.Contains(t, s.Found(b.Next(1, nil)), "b0 fixed r11")
	})
	for name, change := range map[string]func(*Measured) []events.Event{
		"an imported run": func(m *Measured) []events.Event {
			all := m.Events()
			all[0].Body.(*events.PartOpened).Imported = true
			return all
		},
		"a run of unknown code": func(m *Measured) []events.Event {
			m.Tree = events.UnknownState
			return m.Events()
		},
	} {
		rule(name+" opens none", func(t *testing.T, s *Store) {
			b := NewBench(s, 1, 0)
			b.Next(10, nil)
			s.Add(change(new(Measured{Key: "slow", Order: 11}.With(Timed("b0", 2)))))
			b.Number++
			assert.Empty(t, s.Found(b.Next(1, Costs{0: 2})))
		})
	}
}

func TestEveryStepThatWasRejectedStaysOpen(t *testing.T) {
	s, rejected := NewStore(t), 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 7))
		b := NewBench(s.In(t, fmt.Sprint("p", seed)), []int{1, 4, 6, 12}[seed%4], 0)
		b.Random = random
		if b.Size > 1 {
			b.Shift = 0.2 * random.Float64()
		}
		now, want := Costs{}, []string{}
		for index := range min(b.Size, 2) {
			b.Next(4+random.IntN(20), now)
			now[index] = 1.06 + 0.3*random.Float64()
			run := b.Next(1, now)
			if strings.Contains(b.Found(run), fmt.Sprintf("b%d regressed", index)) {
				want = append(want, fmt.Sprintf("b%d open %s", index, run))
			}
		}
		open := b.Found(b.Next(1+random.IntN(30), now))
		for _, regression := range want {
			assert.Contains(t, open, regression, "seed %d", seed)
		}
		rejected += len(want)
	}
	assert.Greater(t, rejected, 30)
}
