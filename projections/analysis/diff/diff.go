// Package diff compares two sets of results that were measured independently, and
// bounds the chance of a false alarm in the comparison as a whole. It needs no
// ledger. docs/methods.md explains the method.
package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

const (
	// alpha bounds the chance that a comparison of unchanged benchmarks reports any change.
	alpha = 0.05
	// MinSamples is the fewest samples on each side that get a verdict.
	MinSamples = 3
	// coarsest is the largest threshold under which finding nothing means something.
	coarsest = 0.1
)

// Reason says why a benchmark has no verdict.
type Reason string

// The reasons.
const (
	NewFailed     Reason = "new-failed"
	OldFailed     Reason = "old-failed"
	Skipped       Reason = "skipped"
	OnlyOld       Reason = "only-old"
	OnlyNew       Reason = "only-new"
	TooFewSamples Reason = "too-few-samples"
	TooNoisy      Reason = "too-noisy"
	// NoTime is a time that fell to zero or less, which is no measurement.
	NoTime Reason = "no-time"
)

// Report is a comparison.
type Report struct {
	Alpha     float64 `json:"alpha"`
	MinEffect float64 `json:"min_effect"`
	// Benchmarks are in the new side's order, followed by those that it lacks.
	Benchmarks []Benchmark `json:"benchmarks"`
	Geomeans   []Geomean   `json:"geomeans"`
	// MachinesDiffer says that some partners ran on different machines, and
	// SettingsDiffer with another GOMAXPROCS, configuration, protocol or resources.
	MachinesDiffer bool `json:"machines_differ"`
	SettingsDiffer bool `json:"settings_differ"`
}

// Benchmark is one quantity of one workload, on both sides.
type Benchmark struct {
	// Workload, Suite and Machine are the new side's, if it has the benchmark.
	Workload  events.Workload  `json:"workload"`
	Quantity  string           `json:"quantity"`
	Unit      string           `json:"unit"`
	Direction events.Direction `json:"direction,omitzero"`
	Suite     string           `json:"suite"`
	Machine   string           `json:"machine"`

	Old *Summary `json:"old"`
	New *Summary `json:"new"`

	Verdict analysis.Verdict `json:"verdict"`
	Reason  Reason           `json:"reason,omitzero"`
	// Effect is the move of the median, relative to the old one, or ±1 away from zero.
	Effect *float64 `json:"effect,omitzero"`
	// Threshold is about the smallest effect that would have been called a change.
	Threshold *float64 `json:"threshold,omitzero"`
	// P is the benchmark's own p-value, before the correction for their number.
	P *float64 `json:"p,omitzero"`
}

// Summary is one side of a benchmark.
type Summary struct {
	Status events.Status `json:"status"`
	// Reason is the producer's, for a status other than success.
	Reason  string   `json:"reason,omitzero"`
	Samples int      `json:"samples"`
	Median  *float64 `json:"median,omitzero"`
	// Low and High hold the true median with about 95% confidence. Up to eight samples, they are their range.
	Low  *float64 `json:"low,omitzero"`
	High *float64 `json:"high,omitzero"`
	// Reported says that the figures are the harness's own. Median is then its mean
	// if it gave no median, and Samples is 0 if it gave no count.
	Reported bool `json:"reported,omitzero"`
}

// Compare sets one side against another. Effects below minEffect, a ratio, are no change.
func Compare(before, after *Side, minEffect float64) *Report {
	pairs := pairUp(before, after)
	c := &comparison{Report: Report{Alpha: alpha, MinEffect: minEffect, Benchmarks: make([]Benchmark, len(pairs))}}
	c.quantiles = map[[2]int]float64{}
	for i, p := range pairs {
		c.measure(&c.Benchmarks[i], p)
	}
	ps := make([]float64, len(c.tested))
	for i, t := range c.tested {
		ps[i] = *t.P
	}
	level := holm(ps, alpha)
	for _, t := range c.tested {
		c.decide(t.Benchmark, *t.P <= level, max(minEffect, c.resolution(&t.evidence, level, *t.Old.Median)))
	}
	c.Geomeans = geomeans(c.Benchmarks)
	return &c.Report
}

type comparison struct {
	Report
	tester
	sorted [2][]float64
	// tested are the benchmarks that have noise, and so share the false alarms.
	tested []tested
}

type tested struct {
	*Benchmark
	evidence evidence
}

// measure describes a pair, and judges it if that takes no test.
func (c *comparison) measure(b *Benchmark, p pair) {
	named := cmp.Or(p.after, p.before)
	*b = Benchmark{
		Workload: named.workload, Quantity: named.identity.quantity, Unit: named.identity.unit, Direction: named.direction,
		Suite: named.suite, Machine: named.machine, Verdict: analysis.Indeterminate,
		Old: summarize(p.before, &c.sorted[0]), New: summarize(p.after, &c.sorted[1]),
	}
	b.Reason = obstacle(b.Old, b.New)
	if b.Reason != "" {
		return
	}
	c.note(p)
	b.Direction = cmp.Or(b.Direction, p.before.direction)
	b.Effect = new(analysis.Effect(*b.Old.Median, *b.New.Median))
	x, y := c.sorted[0], c.sorted[1]
	test := func(e evidence) { b.P, c.tested = new(e.p(*b.Effect > 0)), append(c.tested, tested{b, e}) }
	switch {
	case p.before.deterministic && p.after.deterministic:
		c.decide(b, true, 0)
	case cmp.Or(p.before.reported, p.after.reported) != nil && p.before.asReported() != nil && p.after.asReported() != nil:
		test(testReported(p.before.asReported(), p.after.asReported()))
	case min(len(x), len(y)) < MinSamples:
		b.Reason = TooFewSamples
	case x[0] == x[len(x)-1] && y[0] == y[len(y)-1]:
		c.decide(b, true, c.MinEffect)
	default:
		test(c.test(x, y))
	}
}

func (c *comparison) note(p pair) {
	a, b := p.before, p.after
	c.MachinesDiffer = c.MachinesDiffer || a.machine != b.machine
	c.SettingsDiffer = c.SettingsDiffer || a.procs != b.procs || a.configuration != b.configuration || a.protocol != b.protocol || a.resources != b.resources
}

// decide gives the verdict on a benchmark whose difference is, or is not, beyond chance.
func (c *comparison) decide(b *Benchmark, significant bool, threshold float64) {
	b.Threshold = &threshold
	switch size := math.Abs(*b.Effect); {
	case significant && b.Unit == "s" && *b.New.Median <= 0 && *b.Old.Median > 0:
		b.Reason = NoTime
	case significant && size > 0 && size >= min(threshold, c.MinEffect):
		b.Verdict = analysis.VerdictOf(true, *b.Effect > 0, b.Direction)
	case threshold > max(coarsest, c.MinEffect):
		b.Reason = TooNoisy
	default:
		b.Verdict = analysis.NoChangeDetected
	}
}

// summarize leaves the sorted samples in a buffer.
func summarize(b *benchmark, buffer *[]float64) *Summary {
	if b == nil {
		return nil
	}
	*buffer = append((*buffer)[:0], b.values...)
	sorted := *buffer
	slices.Sort(sorted)
	s := &Summary{Status: b.status, Reason: b.reason, Samples: len(sorted)}
	if len(sorted) > 0 {
		s.Median = new(stats.Median(sorted))
	}
	if len(sorted) > 1 {
		low, high := stats.MedianInterval(sorted)
		s.Low, s.High = &low, &high
	}
	if b.reported != nil {
		b.reported.describe(s)
	}
	return s
}

// obstacle returns what keeps two sides from being compared at all, or "".
func obstacle(before, after *Summary) Reason {
	failed := func(s *Summary) bool {
		return s != nil && s.Status != events.StatusSuccess && s.Status != events.StatusSkipped
	}
	switch {
	case failed(after):
		return NewFailed
	case after == nil:
		return OnlyOld
	case failed(before):
		return OldFailed
	case before == nil:
		return OnlyNew
	case before.Status == events.StatusSkipped || after.Status == events.StatusSkipped:
		return Skipped
	case before.Median == nil || after.Median == nil:
		return TooFewSamples
	}
	return ""
}
