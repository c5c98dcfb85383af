package methods_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// play records a run for each result, and returns the decision on the last and its first reason.
func play(s *Store, results ...*events.Result) (gate.Decision, string) {
	var all []any
	for i, r := range results {
		all = append(all, Measured{Key: fmt.Sprint("r", i+1), Order: i + 1}.With(r))
	}
	s.Add(all...)
	result := s.MustCheck(fmt.Sprint("r", len(results)))
	return result.Decision, append(result.Reasons, gate.Reason{})[0].Message
}

// tight gives each value samples that agree closely.
func tight(values ...float64) (results []*events.Result) {
	for _, v := range values {
		results = append(results, Timed("w", 0.997*v, 0.999*v, v, 1.001*v, 1.003*v))
	}
	return results
}

func TestWhatAShortOrNoisyHistoryDecides(t *testing.T) {
	rule := Projects(t)
	for _, c := range []struct {
		values []float64
		want   gate.Decision
		why    string
	}{
		{[]float64{100, 105}, gate.Pass, ""},
		{[]float64{100, 125}, gate.Undecided, "too few runs"},
		{[]float64{100, 150}, gate.Reject, "50%"},
		{[]float64{140, 162, 258}, gate.Undecided, "too few runs"},
		{[]float64{140, 162, 400}, gate.Reject, "regressed"},
		{[]float64{100, 101, 100, 115}, gate.Reject, "15%"},
		{[]float64{100, 160, 75, 130, 90, 250}, gate.Undecided, "twice as bad"},
		{[]float64{100, 160, 75, 130, 90, 110}, gate.Undecided, "could have shown a doubling"},
		{[]float64{10, 10.1, 10, 10.1, 10, 0}, gate.Undecided, "zero or less"},
		{[]float64{10, 10.1, 10, 10.1, 10, -3}, gate.Undecided, "zero or less"},
		{[]float64{10, 10.1, 10, 10.1, 10, 0, 0, 0, 10}, gate.Undecided, "runs before had a time of zero"},
		{[]float64{0, 0, 0, 0, 0, 10}, gate.Reject, "regressed"},
	} {
		rule(fmt.Sprint(c.values), func(t *testing.T, s *Store) {
			decision, why := play(s, tight(c.values...)...)
			assert.Equal(t, c.want, decision)
			assert.Contains(t, why, c.why)
		})
	}
	rule("trying a job again settles nothing, unless it is back", func(t *testing.T, s *Store) {
		s.Add(Measured{Key: "before", Order: 1}.With(tight(100)...))
		for i, c := range []struct {
			value float64
			want  gate.Decision
		}{{130, gate.Undecided}, {130, gate.Undecided}, {101, gate.Pass}} {
			key := fmt.Sprint("try", i)
			s.Add(Measured{Key: key, Order: 2, Minute: i}.With(tight(c.value)...))
			assert.Equal(t, c.want, s.MustCheck(key).Decision, key)
		}
	})
	rule("preempted samples set no noise", func(t *testing.T, s *Store) {
		run := func(value float64) *events.Result {
			samples := make([]float64, 400)
			for i := range samples {
				samples[i] = value * (1 + float64(i%7)/100)
			}
			samples[3], samples[99], samples[250], samples[251] = 5000, 5000, 4000, 9000
			return Timed("w", samples...)
		}
		decision, _ := play(s, run(3), run(3), run(3), run(3.6))
		assert.Equal(t, gate.Reject, decision)
	})
	for late := 1; late <= 3; late++ {
		rule(fmt.Sprint("an accept that is ", late, " runs late"), func(t *testing.T, s *Store) {
			b := NewBench(s, 1, 0)
			b.Next(20, nil)
			s.Add(&events.ChangeAccepted{Selection: s.Choose(b.Next(1+late, Costs{0: 1.5}), "")})
			assert.Contains(t, s.Found(b.Next(1, Costs{0: 1.65})), "b0 regressed")
		})
	}
}

func TestDirectionsThatNobodyDeclared(t *testing.T) {
	rule := Projects(t)
	for _, c := range []struct {
		unit string
		last float64
		want gate.Decision
	}{{"req/s", 100, gate.Reject}, {"req/s", 3000, gate.Pass}, {"cycles", 3000, gate.Reject}, {"widgets", 3000, gate.Undecided}, {"widgets", 1100, gate.Pass}} {
		rule(fmt.Sprint(c), func(t *testing.T, s *Store) {
			results := tight(1000, 1001, 1002, 1000, 1001, c.last)
			for _, r := range results {
				r.Measurement.Quantity = events.Quantity{Name: "value", Unit: c.unit}
			}
			decision, _ := play(s, results...)
			assert.Equal(t, c.want, decision)
		})
	}
}

func TestProcessorModels(t *testing.T) {
	rule, speeds := Projects(t), map[string]float64{"Old": 1.3, "New": 1, "Other": 1.6}
	on := func(b *Bench, model string, cost float64) string {
		b.Number++
		key := fmt.Sprint("r", b.Number)
		b.Add(Measured{Key: key, Order: b.Number, System: `{"cpu":"` + model + `"}`}.With(b.Results(0, 1, Costs{0: cost * speeds[model]})...))
		return key
	}
	alternate := func(s *Store) *Bench {
		b := NewBench(s, 1, 0)
		for i := range 16 {
			on(b, []string{"Old", "New", "New"}[i%3], 1)
		}
		return b
	}
	rule("one that is new is undecided, once", func(t *testing.T, s *Store) {
		b := alternate(s)
		result := s.MustCheck(on(b, "Other", 1))
		require.Equal(t, gate.Undecided, result.Decision)
		assert.Regexp(t, "Other.*Old", result.Reasons[0].Message)
		assert.Empty(t, s.Found(on(b, "Other", 1)))
	})
	rule("a regression that came with a new one leaves the threshold narrow", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0)
		for range 6 {
			on(b, "Old", 1)
		}
		on(b, "Other", 10)
		on(b, "Old", 10)
		assert.Contains(t, s.Found(on(b, "Old", 15)), "b0 regressed")
	})
	rule("a change says that the known ones are allowed for", func(t *testing.T, s *Store) {
		result := s.MustCheck(on(alternate(s), "Old", 1.2))
		assert.Contains(t, fmt.Sprint(result.Document.Units[0].Caveats), "The processor is Old. The reference allows for")
	})
	rule("known ones explain the noise, and a faster one fixes nothing", func(t *testing.T, s *Store) {
		b := alternate(s)
		assert.Empty(t, s.Found(on(b, "Old", 1)))
		assert.Equal(t, "b0 regressed", s.Found(on(b, "Old", 1.1)))
		assert.Equal(t, "b0 open r18", s.Found(on(b, "New", 1.1)))
		on(b, "New", 1.1)
		assert.Equal(t, "b0 improved, b0 fixed r18", s.Found(on(b, "Old", 1)))
	})
}

func TestAChangeInNearlyHalfOfASuiteSparesTheRest(t *testing.T) {
	rule := Projects(t)
	for cost, want := range map[float64]string{0.5: "b0 improved, b1 improved", 2: "b0 regressed, b1 regressed"} {
		rule(want, func(t *testing.T, s *Store) {
			b := NewBench(s, 5, 0.03)
			b.Next(20, nil)
			assert.Equal(t, want, s.Found(b.Next(1, Costs{0: cost, 1: cost})))
		})
	}
}

func TestReportsSayOnlyWhatIsTrueAndUseful(t *testing.T) {
	rule := Projects(t)
	rule("one of few benchmarks is not the suite", func(t *testing.T, s *Store) {
		b := NewBench(s, 2, 0)
		b.Next(12, nil)
		result := s.MustCheck(b.Next(1, Costs{0: 1.6}))
		assert.Empty(t, result.Notes, "a threshold of 3% is no news")
		for _, u := range result.Document.Units {
			assert.Empty(t, u.Caveats)
		}
	})
	rule("the band has both bounds", func(t *testing.T, s *Store) {
		b := NewBench(s, 1, 0.25)
		band := s.MustCheck(b.Next(20, nil)).Details[0].Basis.Band
		assert.Greater(t, band.High, -1.2*band.Low)
		assert.InDelta(t, 0, math.Log((1+band.High)*(1+band.Low)), 1e-9)
	})
}
