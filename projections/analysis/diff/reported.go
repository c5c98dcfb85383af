package diff

import (
	"cmp"
	"math"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// reported is an estimate and its error, from a harness that keeps its samples to itself.
type reported struct {
	estimate, standardError float64
	// samples is 0 if the harness does not say.
	samples int
}

// df takes an unknown count to be ten, the fewest that Criterion allows.
func (r *reported) df() float64 { return float64(cmp.Or(r.samples, 10) - 1) }

// reportOf reads a mean with its deviation and count, or else an estimate with its
// confidence interval. It returns nil if there is neither.
func reportOf(result *events.Result) *reported {
	var r reported
	for _, m := range result.Procedure.Members() {
		if m.Name == "completed_repetitions" {
			r.samples, _ = strconv.Atoi(m.JSON) // anything else is unknown
		}
	}
	if r.samples != 0 && r.samples < MinSamples {
		return nil
	}
	figures := map[string]float64{}
	var interval *events.Summary
	for i, s := range result.Measurement.Summaries {
		switch {
		case s.Value != nil && s.Estimator != nil:
			figures[s.Estimator.Name] = *s.Value
		case s.Value != nil:
			figures[s.Name] = *s.Value
		case s.Type == events.SummaryConfidenceInterval && s.Lower != nil && s.Upper != nil && (s.Statistic == "mean" || s.Statistic == "median"):
			interval = &result.Measurement.Summaries[i]
		}
	}
	var ok bool
	r.estimate, ok = figures["mean"]
	if ok && figures["stddev"] > 0 && r.samples > 0 {
		r.standardError = figures["stddev"] / math.Sqrt(float64(r.samples))
	} else if interval != nil {
		// Harnesses bootstrap, so the normal quantile applies. To take 95% for a higher level errs on the safe side.
		const deviations = 1.96
		r.estimate, ok = figures[interval.Statistic]
		ok = ok && (interval.Level == nil || *interval.Level >= 0.95)
		r.standardError = stats.Finite(*interval.Upper-*interval.Lower) / (2 * deviations)
	}
	if !ok || r.standardError == 0 || r.estimate <= 0 {
		return nil
	}
	return &r
}

// asReported returns what a side reported, or the like of it for its samples, or nil if it has too few.
func (b *benchmark) asReported() *reported {
	n := len(b.values)
	if b.reported != nil || n < MinSamples || stats.Mean(b.values) <= 0 {
		return b.reported
	}
	return &reported{stats.Mean(b.values), stats.StdDev(b.values) / math.Sqrt(float64(n)), n}
}

// testReported is Welch's test. A relative error stands for that of a logarithm.
func testReported(x, y *reported) evidence {
	squared := func(r *reported) float64 {
		relative := min(r.standardError/r.estimate, 1e100) // so that the square is finite
		return float64(relative * relative)
	}
	return evidence{tests: []tTest{welch(stats.Log(y.estimate)-stats.Log(x.estimate), squared(x), squared(y), x.df(), y.df())}}
}

// describe gives a summary the harness's count, and the 95% interval of its estimate.
func (r *reported) describe(s *Summary) {
	reach := float64(1.96 * r.standardError)
	s.Samples, s.Reported = r.samples, true
	if *s.Median == r.estimate { // a mean's interval says little about a median
		s.Low, s.High = new(stats.Finite(r.estimate-reach)), new(stats.Finite(r.estimate+reach))
	}
}
