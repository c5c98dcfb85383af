package ledgertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
)

// Bench is a seeded suite of benchmarks b0, b1, … with 1% of noise, on runners that differ by shift.
type Bench struct {
	*Store
	Random       *rand.Rand
	Size, Number int
	Shift        float64
}

func NewBench(s *Store, size int, shift float64) *Bench {
	return &Bench{Store: s, Random: rand.New(rand.NewPCG(1, 2)), Size: size, Shift: shift}
}

// Costs multiplies some benchmarks' times. The index -1 is all of them.
type Costs map[int]float64

func (b *Bench) Results(from, to int, c Costs) (results []*events.Result) {
	runner := math.Exp(b.Shift * (2*b.Random.Float64() - 1))
	for i := from; i < to; i++ {
		value := runner * float64(i+1) * (1 + 0.01*b.Random.NormFloat64())
		for _, index := range []int{i, -1} {
			if factor, ok := c[index]; ok {
				value *= factor
			}
		}
		results = append(results, Timed(fmt.Sprint("b", i), value))
	}
	return results
}

// Next records n runs, and returns the key of the last.
func (b *Bench) Next(n int, c Costs) (key string) {
	var all []any
	for range n {
		b.Number++
		key = fmt.Sprint("r", b.Number)
		all = append(all, Measured{Key: key, Order: b.Number}.With(b.Results(0, b.Size, c)...))
	}
	b.Add(all...)
	return key
}

func (s *Store) MustCheck(run string) *checks.Result {
	s.T.Helper()
	s.Compare(run) // holds the document to the schema
	result, err := s.Check(Background, s.Scope, run, comparator.Options{})
	require.NoError(s.T, err)
	return result
}

// Found lists a run's changes and then the earlier regressions.
func (s *Store) Found(run string) string {
	s.T.Helper()
	var words []string
	result := s.MustCheck(run)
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
