package benchmarkdotnet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

type benchmark struct {
	identity
	// Statistics is null for a benchmark that failed.
	Statistics   *statistics
	Measurements []struct {
		IterationMode, IterationStage string
		Operations                    float64
		Nanoseconds                   jsonstream.Number
	}
	Memory struct {
		BytesAllocatedPerOperation, TotalOperations jsonstream.Number
	}
	Metrics []struct {
		Value      jsonstream.Number
		Descriptor descriptor
	}
}

// statistics are in nanoseconds for each operation.
type statistics struct {
	N                                int
	OriginalValues                   []jsonstream.Number
	Mean, Median, Min, Max, Q1, Q3   jsonstream.Number
	StandardDeviation, StandardError jsonstream.Number
	ConfidenceInterval               struct {
		Level        any
		Lower, Upper jsonstream.Number
	}
	Percentiles map[string]jsonstream.Number
}

type info struct {
	Parameters string `json:"parameters,omitzero"`
	Runtime    string `json:"host_runtime,omitzero"`
}

type descriptor struct {
	ID, Unit            string
	TheGreaterTheBetter bool
}

// level999 is the number of ConfidenceLevel.L999, the default. Old versions number the levels differently.
const level999 = 12.0

func (b *benchmark) add(r *row.Row, runtime string) {
	times := r.Expect(units.Lookup("ns"))
	rest := info{b.Parameters, runtime}
	if s := b.Statistics; s == nil || s.N == 0 && s.Mean == "" {
		times.Fail("failed")
		r.Describe(nil, rest)
		return
	}
	b.addSamples(r, times.Unit)
	b.Statistics.addSummaries(r, times.Unit)
	r.Describe(row.Procedure{Repetitions: int64(b.Statistics.N)}, rest)
	if len(times.Values) > 0 && slices.Max(times.Values) == 0 {
		r.Warnf("took no time: BenchmarkDotNet could not tell it from an empty method")
	}
	// Without the memory diagnoser, some versions write zeros for no operations.
	allocated := b.Memory.BytesAllocatedPerOperation != "" && b.Memory.TotalOperations != "0"
	if allocated {
		r.Estimate(r.Expect(units.Lookup("B/op")).Unit, "mean", b.Memory.BytesAllocatedPerOperation)
	}
	for _, m := range b.Metrics {
		switch {
		case m.Descriptor.ID == "Allocated Memory" && allocated:
		case m.Value == "" || m.Value == "NaN":
			r.Warnf("has no finite value for %.80q, which is dropped", m.Descriptor.ID)
		default:
			r.Estimate(r.Expect(m.Descriptor.unit()).Unit, "mean", m.Value)
		}
	}
}

// addSamples takes the results proper, which are net of overhead, and never the warm-up or pilot stages.
func (b *benchmark) addSamples(r *row.Row, u *units.Unit) {
	s := b.Statistics
	if n := len(s.OriginalValues); n > 0 {
		if s.N != 0 && s.N != n {
			r.Refuse("has %d OriginalValues but N is %d; decimal commas would split them so", n, s.N)
		}
		r.Observe(u, s.OriginalValues...)
		return
	}
	for _, m := range b.Measurements {
		if m.IterationMode == "Result" || m.IterationMode == "Workload" && m.IterationStage == "Result" {
			if total, ok := r.Number(u, "sample", m.Nanoseconds); ok {
				r.ObserveValue(u, total/m.Operations)
			}
		}
	}
}

func (s *statistics) addSummaries(r *row.Row, u *units.Unit) {
	r.Estimate(u, "mean", s.Mean)
	r.Estimate(u, "median", s.Median)
	r.Statistic(u, "min", s.Min)
	r.Statistic(u, "max", s.Max)
	r.Statistic(u, "q1", s.Q1)
	r.Statistic(u, "q3", s.Q3)
	r.Statistic(u, "stddev", s.StandardDeviation)
	r.Statistic(u, "stderr", s.StandardError)
	var level float64
	if s.ConfidenceInterval.Level == level999 {
		level = 0.999
	}
	r.Interval(u, "mean", level, s.ConfidenceInterval.Lower, s.ConfidenceInterval.Upper)
	byRank := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	for _, rank := range slices.SortedFunc(maps.Keys(s.Percentiles), byRank) {
		r.Statistic(u, strings.ToLower(rank), s.Percentiles[rank])
	}
}

// unit names a quantity for both the unit and the metric, so that none conflicts with another.
func (d descriptor) unit() *units.Unit {
	if d.ID == "Allocated Memory" {
		return units.Lookup("B/op")
	}
	u := units.Lookup(d.Unit)
	if d.Unit == "Count" {
		u.Quantity = events.Quantity{Name: "count", Unit: "1"}
	}
	u.Quantity.Name += ":" + events.Token(d.ID)
	u.Quantity.Direction = events.LowerIsBetter
	if d.TheGreaterTheBetter {
		u.Quantity.Direction = events.HigherIsBetter
	}
	return u
}
