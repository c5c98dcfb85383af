package harness

import (
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Number converts a figure to its canonical unit. It reports false for one that
// is empty, and with a warning for one that is not finite. what names the figure.
func (f *File) Number(line int, what string, u *units.Unit, written string) (float64, bool, error) {
	if written == "" {
		return 0, false, nil
	}
	value, err := u.Value(written)
	switch {
	case errors.Is(err, units.ErrNotFinite):
		f.Warnf(line, "dropped %.200s, which is not finite", what)
		return 0, false, nil
	case err != nil:
		return 0, false, f.At(line).Errorf("%.200s is %.40q, which %w", what, written, err)
	}
	return value, true, nil
}

// Estimate returns a producer's estimate, such as its "mean", "median" or "min".
func Estimate(name string, value float64) events.Summary {
	return events.Summary{
		Type: events.SummaryEstimate, Source: events.ProducerSource, Value: &value,
		Estimator: &events.Estimator{Name: name, MethodVersion: "producer/v1", InputLevel: "observations"},
	}
}

// Statistic returns any other figure of the samples, such as their "stddev".
func Statistic(name string, value float64) events.Summary {
	return events.Summary{Type: events.SummaryStatistic, Source: events.ProducerSource, Name: name, Value: &value}
}

// Interval returns the confidence interval of a statistic. A level of 0 is unknown.
func Interval(statistic string, level, lower, upper float64) events.Summary {
	s := Bounds(lower, upper)
	s.Type, s.Statistic = events.SummaryConfidenceInterval, statistic
	if level != 0 {
		s.Level = &level
	}
	return s
}

// Bounds returns a range whose meaning the producer does not give.
func Bounds(lower, upper float64) events.Summary {
	return events.Summary{Type: events.SummarySourceBounds, Source: events.ProducerSource, Lower: new(min(lower, upper)), Upper: new(max(lower, upper))}
}

// Details returns the result's Detail, which it makes if there is none.
func (r *Result) Details() *Detail {
	if r.Detail == nil {
		r.Detail = &Detail{}
	}
	return r.Detail
}

// Add adds summaries.
func (r *Result) Add(summaries ...events.Summary) {
	r.Details().Summaries = append(r.Details().Summaries, summaries...)
}

// Fail marks the result as an error. reason is a lower-case token.
func (r *Result) Fail(reason string) {
	r.Details().Status, r.Details().Reason = events.StatusError, reason
}

// Skip marks the result as skipped. reason is a lower-case token.
func (r *Result) Skip(reason string) {
	r.Details().Status, r.Details().Reason = events.StatusSkipped, reason
}

// Fresh returns the workload for a row whose results must not join an earlier
// row's: w itself the first time, and after that w with the parameter "occurrence".
func (r *Report) Fresh(line int, w events.Workload) (events.Workload, error) {
	if r.rows == nil {
		r.rows = map[events.Workload]int{}
	}
	r.rows[w]++
	if r.rows[w] == 1 {
		return w, nil
	}
	n := r.rows[w]
	r.file.Warnf(line, "%.80q comes again; this one is kept apart, with the parameter occurrence=%d", events.Untoken(w.Name), n)
	parameters, err := object.With(w.Parameters, map[string]any{"occurrence": n})
	if err != nil {
		return w, r.file.At(line).Errorf("%w", err)
	}
	w.Parameters = parameters
	return w, nil
}
