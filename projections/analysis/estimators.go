package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/internal/stats"
)

// Estimator is a way to make one value of a result.
type Estimator int

// The estimators.
const (
	// Typical is the median of the included observations or, where there are no
	// observations, the producer's one central estimate.
	Typical Estimator = iota
	Median
	Mean
	Min
	// EstimatorCount is how many there are.
	EstimatorCount
)

var estimatorNames = [EstimatorCount]string{"typical", "median", "mean", "min"}

// String returns the estimator's versioned name.
func (e Estimator) String() string {
	if e == Typical {
		return "benchledger/typical/v1"
	}
	return "benchx/" + estimatorNames[e] + "/v1"
}

// ParseEstimator reads a short name such as "min", or a full one with or without its version. None is [Typical].
func ParseEstimator(name string) (Estimator, error) {
	for e := range EstimatorCount {
		if name == "" || name == estimatorNames[e] || name == e.String() || name+"/v1" == e.String() {
			return e, nil
		}
	}
	return 0, fmt.Errorf("%.80q is not an estimator; choose one of %s", name, strings.Join(estimatorNames[:], ", "))
}

// Declaration returns the estimator as documents state it.
func (e Estimator) Declaration() events.Estimator {
	d := events.Estimator{Name: estimatorNames[e], MethodVersion: e.String(), InputLevel: "observations"}
	if e == Typical {
		d.Parameters, _ = events.ParseObject([]byte(`{"statistic":"median","without_observations":"producer-estimate"}`)) // a constant
	}
	return d
}

// Estimates returns each estimator's value, or NaN where it has none. sorted
// holds the included observations, and mean is theirs.
func Estimates(m *events.Measurement, sorted []float64, mean float64) (values [EstimatorCount]float64) {
	if len(sorted) > 0 {
		median := stats.Median(sorted)
		return [...]float64{median, median, mean, sorted[0]}
	}
	for e := range values {
		values[e] = producerEstimate(m, func(name string) bool { return name == estimatorNames[e] })
	}
	central := producerEstimate(m, func(name string) bool { return !slices.Contains([]string{"min", "max"}, name) })
	for _, v := range []float64{central, values[Mean], values[Median]} { // the last one present wins
		if !math.IsNaN(v) {
			values[Typical] = v
		}
	}
	return values
}

// Of returns the estimate of a measurement, or NaN.
func (e Estimator) Of(m *events.Measurement) float64 {
	samples, mean := m.Observations.AppendIncluded(nil), 0.0
	if len(samples) > 0 {
		mean = stats.Mean(samples)
	}
	slices.Sort(samples)
	return Estimates(m, samples, mean)[e]
}

// ProducerTypical returns the typical value of a result that has no included observations.
func ProducerTypical(m *events.Measurement) (float64, bool) {
	value := Estimates(m, nil, 0)[Typical]
	return value, !math.IsNaN(value)
}

// producerEstimate returns the value of the only estimate whose name matches, or NaN.
func producerEstimate(m *events.Measurement, match func(name string) bool) float64 {
	value, found := math.NaN(), 0
	for i := range m.Summaries {
		s, name := &m.Summaries[i], m.Summaries[i].Name
		if s.Estimator != nil {
			name = s.Estimator.Name
		}
		if s.Type == events.SummaryEstimate && s.Value != nil && match(name) {
			value, found = *s.Value, found+1
		}
	}
	if found != 1 {
		return math.NaN()
	}
	return value
}

// Spread returns the standard deviation of sorted samples, which it changes: a fifth at each end
// is moved in, since a few preempted samples can be a thousand times the rest. Without samples it
// comes from the producer's quartiles, else its "stddev", else half of its widest interval, else is -1.
func Spread(m *events.Measurement, sorted []float64) float64 {
	if n := len(sorted); n > 1 {
		for i := range n / 5 {
			sorted[i], sorted[n-1-i] = sorted[n/5], sorted[n-1-n/5]
		}
		return stats.StdDev(sorted)
	}
	const normalRange = 1.349 // between the quartiles, in standard deviations
	spread, figures := -1.0, map[string]float64{}
	for i := range m.Summaries {
		switch s := &m.Summaries[i]; {
		case s.Value != nil:
			figures[s.Name] = *s.Value
		case s.Lower != nil && s.Upper != nil && *s.Upper > *s.Lower:
			spread = max(spread, *s.Upper/2-*s.Lower/2)
		}
	}
	if figures["q1"] > 0 && figures["q3"] > figures["q1"] {
		return (figures["q3"] - figures["q1"]) / normalRange
	}
	return cmp.Or(max(0, figures["stddev"]), spread)
}
