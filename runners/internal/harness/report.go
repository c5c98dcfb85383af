package harness

import (
	"errors"
	"iter"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// maxQuantities bounds the metrics of one workload, which are searched in turn.
const maxQuantities = 1000

// Report is results that share a machine, a revision and a time. Whatever the
// file does not say is left zero.
type Report struct {
	Line    int
	Suite   string
	Machine machine.Facts
	Runner  *events.Runner
	// System holds facts that are shown with the machine and separate no series, such as a toolchain.
	System map[string]any
	// Time is when the benchmarks ran.
	Time events.Time

	// Reports that name a revision are a history: each revision is a run.
	Revision     string
	RevisionTime events.Time
	Tree, Source string
	// Commit describes the revision, if the file does.
	Commit events.Commit
	// Dirty says that the checkout had uncommitted changes.
	Dirty bool
	// Imported marks an entry of another tracker's history. It is a run of its
	// own, and nothing about it comes from the current checkout.
	Imported bool

	file *File
	// firsts holds each workload's first result, in order of appearance.
	firsts []*Result
	index  map[events.Workload]*Result
	// recent is the one of firsts that was last asked for, which mostly is again.
	recent *Result
	// usual is how many observations the last result with several has. A new one gets room for as many.
	usual int
	// rows counts the uses of each workload by [Report.Fresh].
	rows map[events.Workload]int
}

// Result is one quantity of one workload. It is a quarter the size of the event
// that it becomes, since a file may hold millions.
type Result struct {
	Line     int
	Workload events.Workload
	Unit     *units.Unit
	// Values are the observations, in the canonical unit.
	Values []float64
	Detail *Detail

	next *Result // of the same workload
}

// Detail is what a result has beyond successful observations.
type Detail struct {
	// Status and Reason are empty for a success.
	Status events.Status
	Reason string
	// Kind is [events.Condition] for a figure that is kept but must not be compared.
	Kind      events.Kind
	Summaries []events.Summary
	Info      events.Object
	// Procedure says how it was measured, such as the number of iterations.
	Procedure events.Object
}

// NewReport adds a report that starts at a line.
func (f *File) NewReport(line int) *Report {
	r := &Report{Line: line, file: f, index: map[events.Workload]*Result{}}
	f.Reports = append(f.Reports, r)
	return r
}

// Empty reports whether there are no results.
func (r *Report) Empty() bool { return len(r.firsts) == 0 }

// Find returns a workload's result for a unit's quantity, or nil.
func (r *Report) Find(w events.Workload, u *units.Unit) *Result {
	result := r.index[w]
	for result != nil && result.Unit.Quantity.Name != u.Quantity.Name {
		result = result.next
	}
	return result
}

// Result is like Find, but adds the result if it is new.
func (r *Report) Result(line int, w events.Workload, u *units.Unit) (*Result, error) {
	var last *Result
	quantities := 0
	if r.recent == nil || r.recent.Workload != w {
		r.recent = r.index[w]
	}
	for result := r.recent; result != nil; result = result.next {
		if result.Unit.Quantity.Name == u.Quantity.Name {
			return result, nil
		}
		last, quantities = result, quantities+1
	}
	added := &Result{Line: line, Workload: w, Unit: u}
	switch {
	case quantities == maxQuantities:
		return nil, r.file.At(line).Errorf("%.80q has more than %d different units", w.Name, maxQuantities)
	case last == nil:
		r.firsts, r.index[w] = append(r.firsts, added), added
	default:
		last.next = added
	}
	return added, r.file.count(line, w, resultBytes)
}

// Observe adds an observation to a workload's result, and returns that result.
func (r *Report) Observe(line int, w events.Workload, u *units.Unit, value float64) (*Result, error) {
	result, err := r.Result(line, w, u)
	if err != nil {
		return nil, err
	}
	if len(result.Values) == events.MaxSamples {
		return nil, r.file.At(line).Errorf("%.80q has more than %d observations", w.Name, events.MaxSamples)
	}
	if result.Values == nil {
		const most = 16
		result.Values = make([]float64, 0, min(r.usual, most))
	} else {
		r.usual = len(result.Values) + 1
	}
	result.Values = append(result.Values, value)
	return result, nil
}

// Results yields the results, with those of one workload together.
func (r *Report) Results() iter.Seq[*Result] {
	return func(yield func(*Result) bool) {
		for _, first := range r.firsts {
			for result := first; result != nil; result = result.next {
				if !yield(result) {
					return
				}
			}
		}
	}
}

// Measured reports whether the result has an observation or an estimate.
func (r *Result) Measured() bool {
	isEstimate := func(s events.Summary) bool { return s.Type == events.SummaryEstimate }
	return len(r.Values) > 0 || (r.Detail != nil && slices.ContainsFunc(r.Detail.Summaries, isEstimate))
}

// Event returns the result as it is logged. An error beside observations, as
// when one repetition of ten fails, is a partial result.
func (r *Result) Event() events.Result {
	e := events.Result{
		Workload: r.Workload,
		Measurement: events.Measurement{
			Quantity: r.Unit.Quantity, Status: events.StatusSuccess, Observations: events.Observations{Values: r.Values},
		},
		Trace: events.Trace{OriginalUnit: r.Unit.Original},
	}
	if d, m := r.Detail, &e.Measurement; d != nil {
		m.Kind, m.Summaries, m.Reason, e.Trace.Info, e.Procedure = d.Kind, d.Summaries, d.Reason, d.Info, d.Procedure
		if d.Status != "" {
			m.Status = d.Status
			if r.Measured() {
				m.Status = events.StatusPartial
			}
		}
	}
	if m := &e.Measurement; m.Status == events.StatusSuccess && !r.Measured() { // every figure was dropped
		m.Status, m.Reason = events.StatusError, "no-value"
	}
	return e
}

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

// Interval returns the confidence interval of a statistic. A level of 0 is one that the
// output does not state. BenchX requires one, so it gets the default of those harnesses, and says so.
func Interval(statistic string, level, lower, upper float64) events.Summary {
	s := Bounds("", lower, upper)
	s.Type, s.Statistic, s.Level = events.SummaryConfidenceInterval, statistic, &level
	if level == 0 {
		s.Level, s.Method = new(0.95), "level assumed to be the harness's default"
	}
	return s
}

// Bounds returns a range whose meaning the producer does not give. label is the producer's word for it.
func Bounds(label string, lower, upper float64) events.Summary {
	return events.Summary{
		Type: events.SummarySourceBounds, Source: events.ProducerSource, Label: label, Lower: new(min(lower, upper)), Upper: new(max(lower, upper)),
	}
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
