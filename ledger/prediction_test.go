package ledger_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/analysis/gate"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// bench is a seeded suite of benchmarks b0, b1, … with 1% of noise, on runners that differ by shift.
type bench struct {
	*store
	random       *rand.Rand
	size, number int
	shift        float64
}

func newBench(s *store, size int, shift float64) *bench {
	return &bench{store: s, random: rand.New(rand.NewPCG(1, 2)), size: size, shift: shift}
}

// costs multiplies some benchmarks' times. The index -1 is all of them.
type costs map[int]float64

func (b *bench) results(from, to int, c costs) (results []*events.Result) {
	runner := math.Exp(b.shift * (2*b.random.Float64() - 1))
	for i := from; i < to; i++ {
		value := runner * float64(i+1) * (1 + 0.01*b.random.NormFloat64())
		for _, index := range []int{i, -1} {
			if factor, ok := c[index]; ok {
				value *= factor
			}
		}
		results = append(results, timed(fmt.Sprint("b", i), value))
	}
	return results
}

// next records n runs, and returns the key of the last.
func (b *bench) next(n int, c costs) (key string) {
	var all []any
	for range n {
		b.number++
		key = fmt.Sprint("r", b.number)
		all = append(all, measured{key: key, order: b.number}.with(b.results(0, b.size, c)...))
	}
	b.add(all...)
	return key
}

func (s *store) check(run string) *checks.Result {
	s.t.Helper()
	s.compare(run) // holds the document to the schema
	result, err := s.Check(background, s.scope, run, comparator.Options{})
	require.NoError(s.t, err)
	return result
}

// found lists a run's changes and then the earlier regressions.
func (s *store) found(run string) string {
	s.t.Helper()
	var words []string
	result := s.check(run)
	for _, u := range result.Document.Units {
		if u.Verdict != analysis.NoChangeDetected {
			words = append(words, u.Workload.Name+" "+string(u.Verdict))
		}
	}
	for _, r := range result.Open {
		words = append(words, fmt.Sprintf("%s %s %s", r.Workload.Name, map[bool]string{true: "fixed", false: "open"}[r.Fixed], r.Run))
	}
	return strings.Join(words, ", ")
}

func TestPrediction(t *testing.T) {
	rule := projects(t)
	rule("a slow runner is no regression, and hides none", func(t *testing.T, s *store) {
		b := newBench(s, 6, 0.3)
		b.next(25, nil)
		b.shift = 0
		assert.Empty(t, s.found(b.next(1, costs{-1: 1.3})))
		assert.Equal(t, "b2 regressed", s.found(b.next(1, costs{-1: 0.8, 2: 1.15})))
	})
	for _, size := range []int{1, 2, 3, 8} {
		rule(fmt.Sprint("a change to the whole suite of ", size, " is reported"), func(t *testing.T, s *store) {
			b := newBench(s, size, 0.02)
			b.next(20, nil)
			assert.Equal(t, size, strings.Count(s.found(b.next(1, costs{-1: 1.25})), "regressed"))
			after := s.found(b.next(1, costs{-1: 1.25}))
			assert.Equal(t, size, strings.Count(after, "open r21"))
			assert.NotContains(t, after, "regressed")
			assert.Equal(t, size, strings.Count(s.found(b.next(1, nil)), "fixed r21"))
		})
	}
	rule("nobody is blamed for what improves around them", func(t *testing.T, s *store) {
		b := newBench(s, 5, 0.02)
		b.next(20, nil)
		assert.Equal(t, "b0 improved, b1 improved, b2 improved", s.found(b.next(1, costs{0: 0.5, 1: 0.5, 2: 0.5})))
	})
	rule("nor in a suite of two on noisy runners", func(t *testing.T, s *store) {
		b := newBench(s, 2, 0.2)
		b.next(30, nil)
		b.shift = 0
		assert.Equal(t, "b0 improved", s.found(b.next(1, costs{0: 0.75})))
	})
	rule("each shard has its own runner", func(t *testing.T, s *store) {
		b := newBench(s, 10, 0.3)
		for i := 1; i <= 26; i++ {
			run, first, second := measured{key: fmt.Sprint("r", i), order: i, shard: shard(1, 2)}, costs(nil), costs(nil)
			if i == 26 {
				b.shift, first, second = 0, costs{-1: 1.3}, costs{-1: 0.8, 7: 1.15}
			}
			other := run
			other.shard = shard(2, 2)
			s.add(run.with(b.results(0, 5, first)...), other.with(b.results(5, 10, second)...))
		}
		assert.Equal(t, "b7 regressed", s.found("r26"))
	})
	rule("spikes and a past step hide nothing", func(t *testing.T, s *store) {
		b := newBench(s, 1, 0)
		for _, cost := range []float64{10, 0.2} {
			b.next(6, costs{0: 2})
			b.next(1, costs{0: cost})
		}
		b.next(4, costs{0: 2})
		b.next(5, nil)
		assert.Equal(t, "b0 regressed", s.found(b.next(1, costs{0: 1.1})))
	})
	for early := 1; early <= 3; early++ {
		rule(fmt.Sprint("nor does a step after ", early, " runs"), func(t *testing.T, s *store) {
			b := newBench(s, 1, 0)
			b.next(early, nil)
			b.next(4-early, costs{0: 1.5})
			assert.Contains(t, s.found(b.next(1, costs{0: 3})), "b0 regressed")
		})
	}
	rule("nor do many steps", func(t *testing.T, s *store) {
		b := newBench(s, 1, 0)
		b.next(8, nil)
		for range 6 {
			assert.Equal(t, "b0 regressed", s.found(b.next(1, costs{0: 1.3})), "run %d", b.number)
			b.next(2, costs{0: 1.3})
			b.next(3, nil)
		}
	})
	rule("one lucky run blames nobody, but two set the level", func(t *testing.T, s *store) {
		b := newBench(s, 1, 0)
		b.next(15, nil)
		b.next(1, costs{0: 0.6})
		assert.Empty(t, s.found(b.next(1, nil)))
		b.next(5, nil)
		b.next(2, costs{0: 0.6})
		assert.Equal(t, "b0 regressed", s.found(b.next(1, nil)))
	})
	rule("a fix that is undone at once is a regression", func(t *testing.T, s *store) {
		b := newBench(s, 1, 0)
		b.next(10, nil)
		b.next(10, costs{0: 1.5})
		assert.Equal(t, "b0 improved, b0 fixed r11", s.found(b.next(1, nil)))
		assert.Equal(t, "b0 regressed", s.found(b.next(1, costs{0: 1.5})))
	})
	rule("noise that cannot resolve the minimum effect says so", func(t *testing.T, s *store) {
		result := s.check(newBench(s, 1, 0.3).next(10, nil))
		assert.Contains(t, result.Document.Units[0].Caveats[0], "benchledger ab")
		assert.Equal(t, "check.on.unresolved", result.Notes[0].Rule)
	})
	rule("after accept, the new level has the old noise", func(t *testing.T, s *store) {
		b := newBench(s, 1, 0)
		b.next(15, nil)
		accepted := b.next(1, costs{0: 1.5})
		s.add(&events.ChangeAccepted{Selection: s.choose(accepted, "")})
		assert.Equal(t, gate.Pass, s.check(accepted).Decision)
		u, points := only(t, s.compare(b.next(1, costs{0: 1.65})))
		assert.Equal(t, analysis.Regressed, u.Verdict)
		assert.True(t, u.Provisional)
		assert.Len(t, points, 1)
		s.add(&events.DistributionReset{Selection: s.choose(accepted, "")})
		assert.Equal(t, "b0 indeterminate", s.found("r17"))
	})
	for want, values := range map[string][]float64{
		"w regressed": {3, 3, 3, 3, 30}, "w regressed ": {0, 0, 0, 0, 1}, "w improved": {3, 3, 3, 3, 0}, "": {0, 0, 0, 0, 0},
		"w regressed  ": {-5, -5, -5, -5, -1}, " ": {20, 21, 20, 20, 20, 21}, "w regressed, w open r5": {0, 0, 0, 0, 1, 1, 2},
	} {
		rule(fmt.Sprint(values), func(t *testing.T, s *store) {
			s.trend(times(values...)...)
			assert.Equal(t, strings.TrimSpace(want), s.found("target"))
		})
	}
}

func TestOpenRegressions(t *testing.T) {
	rule := projects(t)
	rule("one outlasts the window and noisy runners, and a part of a fix", func(t *testing.T, s *store) {
		b := newBench(s, 6, 0.2)
		b.next(20, nil)
		b.next(70, costs{3: 1.3})
		assert.Equal(t, "b3 open r21", s.found("r90"))
		b.next(5, costs{3: 1.15})
		assert.Equal(t, "b3 open r21", s.found("r95"))
		assert.Equal(t, "b3 improved, b3 fixed r21", s.found(b.next(1, nil)))
		assert.Empty(t, s.found(b.next(1, nil)))
	})
	rule("a run that lacks the series lists it, and one of the same code is rejected again", func(t *testing.T, s *store) {
		b := newBench(s, 2, 0)
		b.next(10, nil)
		b.next(1, costs{1: 2})
		s.add(measured{key: "again", order: 11, minute: 1}.with(b.results(0, 2, costs{1: 2})...),
			measured{key: "subset", order: 12, partial: true}.with(b.results(0, 1, nil)...))
		assert.Equal(t, gate.Reject, s.check("again").Decision)
		assert.Equal(t, "b1 open r11", s.found("subset"))
		assert.Equal(t, gate.Pass, s.check("subset").Decision)
	})
	rule("corrections close one, and revoking them opens it again", func(t *testing.T, s *store) {
		newBench(s, 1, 0).next(10, nil)
		b := newBench(s, 1, 0)
		b.number = 10
		b.next(3, costs{0: 2})
		position := s.add(&events.ChangeAccepted{Selection: s.choose("r12", "")}).Position
		assert.Empty(t, s.found("r13"))
		correction, err := s.CorrectionAt(background, s.scope.AsOf, position)
		require.NoError(t, err)
		s.add(&events.CorrectionRevoked{Correction: correction.ID})
		assert.Equal(t, "b0 open r11", s.found("r13"))
		s.add(retract("r11"))
		assert.Equal(t, "b0 open r12", s.found("r13"))
	})
	for name, change := range map[string]func(*measured) []events.Event{
		"an imported run": func(m *measured) []events.Event {
			all := m.events()
			all[0].Body.(*events.PartOpened).Imported = true
			return all
		},
		"a run of unknown code": func(m *measured) []events.Event {
			m.tree = events.UnknownState
			return m.events()
		},
	} {
		rule(name+" opens none", func(t *testing.T, s *store) {
			b := newBench(s, 1, 0)
			b.next(10, nil)
			s.add(change(new(measured{key: "slow", order: 11}.with(timed("b0", 2)))))
			b.number++
			assert.Empty(t, s.found(b.next(1, costs{0: 2})))
		})
	}
}

func TestAnyValuesGiveAValidDocumentThatAgreesWithItself(t *testing.T) {
	s, trial := newStore(t), 0
	odd := rapid.SampledFrom([]float64{0, 1, 1, 2, -1, 1e-300, 5e-324, 1e300, math.MaxFloat64, -math.MaxFloat64})
	rapid.Check(t, func(t *rapid.T) {
		trial++
		s.scope.Project = fmt.Sprint("p", trial)
		value := rapid.OneOf(odd, rapid.Float64Range(0.9, 1.1))
		var all []any
		for i := range rapid.IntRange(2, 10).Draw(t, "runs") {
			all = append(all, measured{key: fmt.Sprint("r", i), order: i + 1}.with(
				timed("a", rapid.SliceOfN(value, 1, 3).Draw(t, "a")...), timed("b", math.Abs(value.Draw(t, "b"))), timed("c", 1+float64(i%2))))
		}
		s.add(all...)
		result := s.check("last")
		s.json(result.Report) // fails on NaN
		for _, u := range slices.DeleteFunc(result.Document.Units, func(u comparator.Unit) bool { return u.Effect == nil }) {
			if *u.Threshold > 0 {
				require.Equal(t, math.Abs(*u.Effect) > *u.Threshold, u.Verdict != analysis.NoChangeDetected)
			}
		}
	})
}

func TestCheckUnrecordedStoresNothingAndAgreesWithCheck(t *testing.T) {
	s := newStore(t)
	b := newBench(s, 3, 0)
	b.next(10, nil)
	before, run := s.everything(), measured{key: "new", order: 11}.with(b.results(0, 3, costs{1: 2})...)
	batch, err := s.batch(run)
	require.NoError(t, err)
	tried, _, err := s.CheckUnrecorded(background, s.scope.Project, batch, comparator.Options{})
	require.NoError(t, err)
	assert.Equal(t, gate.Reject, tried.Decision)
	assert.Equal(t, before, s.everything())
	s.add(run)
	assert.Equal(t, s.json(tried.Document), s.json(s.check("new").Document))
}

func TestPairedLog(t *testing.T) {
	rule := projects(t)
	for name, c := range map[string]struct {
		values []float64
		want   string
	}{
		"a clear slowdown":           {[]float64{10, 12, 20, 24.1, 10, 11.9, 15, 18}, "regressed"},
		"under the minimum effect":   {[]float64{10, 10.1, 10, 10.1, 10, 10.1}, "no-change-detected"},
		"three rounds that disagree": {[]float64{10, 11, 10, 12, 10, 13}, "no-change-detected"},
		"one wild round":             {[]float64{10, 11, 10, 11.01, 90, 11, 10, 10.99, 10, 11.02, 10, 11}, "regressed"},
		"away from zero":             {[]float64{0, 1, 0, 1, 0, 1}, "regressed"},
		"down to zero":               {[]float64{4, 0, 4, 0, 4, 0}, "improved"},
		"zero throughout":            {[]float64{0, 0, 0, 0, 0, 0}, "no-change-detected"},
		"beyond any number":          {[]float64{1e-300, 1e300, 1e-300, 1e300, 1e-300, 1e300}, "regressed"},
		"two rounds":                 {[]float64{1, 2, 1, 2}, "indeterminate insufficient-rounds"},
	} {
		rule(name, func(t *testing.T, s *store) {
			assert.Equal(t, "w "+c.want, findings(s.fight(newDuel(events.Variants).measure("w", c.values...))))
		})
	}
}

func TestEveryStepThatWasRejectedStaysOpen(t *testing.T) {
	s, rejected := newStore(t), 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 7))
		b := newBench(s.in(t, fmt.Sprint("p", seed)), []int{1, 4, 6, 12}[seed%4], 0)
		b.random = random
		if b.size > 1 {
			b.shift = 0.2 * random.Float64()
		}
		now, want := costs{}, []string{}
		for index := range min(b.size, 2) {
			b.next(4+random.IntN(20), now)
			now[index] = 1.06 + 0.3*random.Float64()
			run := b.next(1, now)
			if strings.Contains(b.found(run), fmt.Sprintf("b%d regressed", index)) {
				want = append(want, fmt.Sprintf("b%d open %s", index, run))
			}
		}
		open := b.found(b.next(1+random.IntN(30), now))
		for _, regression := range want {
			assert.Contains(t, open, regression, "seed %d", seed)
		}
		rejected += len(want)
	}
	assert.Greater(t, rejected, 30)
}
