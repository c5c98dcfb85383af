// Package row builds the results of one benchmark from the figures that a harness wrote for it, and
// reads the facts that harnesses spell alike.
package row

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Row is one benchmark. A quantity gets a result with its first usable figure.
// After a fault the methods do nothing, and Err returns it, so a reader checks once.
type Row struct {
	file     *harness.File
	report   *harness.Report
	line     int
	name     string
	workload events.Workload
	results  []*harness.Result
	err      error
}

// New starts a benchmark that joins no earlier one. parameters is a flat map or struct, or nil.
func New(f *harness.File, report *harness.Report, line int, name string, parameters any) *Row {
	r := &Row{file: f, report: report, line: line, name: name}
	switch {
	case strings.TrimSpace(name) == "":
		r.Errorf("the benchmark has no name")
	case len(name) > events.MaxNameBytes:
		r.Errorf("the name %.80q is longer than %d bytes", name, events.MaxNameBytes)
	}
	if p := r.object(parameters); r.err == nil {
		r.workload, r.err = report.Fresh(line, events.Workload{Name: events.Token(name), Parameters: p})
	}
	return r
}

// At moves to another line, for a benchmark that has several.
func (r *Row) At(line int) { r.line = line }

// Errorf records a fault, unless there is an earlier one.
func (r *Row) Errorf(format string, args ...any) {
	if r.err == nil {
		r.err = r.file.At(r.line).Errorf(format, args...)
	}
}

// Refuse is Errorf for a message that continues a sentence after the row's name.
func (r *Row) Refuse(format string, args ...any) {
	r.Errorf("%.80q %s", r.name, fmt.Sprintf(format, args...))
}

// Warnf is like Refuse, but only warns.
func (r *Row) Warnf(format string, args ...any) {
	r.file.Warnf(r.line, "%.80q %s", r.name, fmt.Sprintf(format, args...))
}

// Err returns the first fault, an [*events.InputError].
func (r *Row) Err() error { return r.err }

// Expect gives a quantity its result now, which is an error if no figure follows.
// It refuses a quantity that already has one.
func (r *Row) Expect(u *units.Unit) *harness.Result {
	if r.err == nil && r.report.Find(r.workload, u) != nil {
		r.Refuse("gives %.80s twice", u.Quantity.Name)
	}
	return r.result(u)
}

// result finds or adds a quantity's result. After a fault it returns one that no report holds.
func (r *Row) result(u *units.Unit) *harness.Result {
	if r.err != nil {
		return &harness.Result{Unit: u}
	}
	result := r.report.Find(r.workload, u)
	if result == nil {
		result, r.err = r.report.Result(r.line, r.workload, u)
		if r.err != nil {
			return &harness.Result{Unit: u}
		}
		r.results = append(r.results, result)
	}
	return result
}

// TimeUnit is [units.Time], and refuses a damaged unit.
func (r *Row) TimeUnit(written string) *units.Unit {
	u, ok := units.Time(written)
	if !ok {
		r.Refuse("has a time in %.40q, which is no unit; save the output as UTF-8", written)
	}
	return u
}

// Number converts a figure. It reports false for one that is absent, dropped or malformed.
func (r *Row) Number(u *units.Unit, what string, written jsonstream.Number) (value float64, ok bool) {
	if r.err != nil || written == "" {
		return 0, false
	}
	if value, err := u.Value(string(written)); err == nil { // spares the common case a description
		return value, true
	}
	what = fmt.Sprintf("the %.40s of %.60s in %.80q", what, strings.TrimPrefix(u.Quantity.Name, "value:"), r.name)
	value, ok, r.err = r.file.Number(r.line, what, u, string(written))
	return value, ok
}

// Observe adds raw samples.
func (r *Row) Observe(u *units.Unit, samples ...jsonstream.Number) {
	for _, written := range samples {
		if written == "" {
			r.Warnf("has an empty sample, which is dropped")
		} else if value, ok := r.Number(u, "value", written); ok {
			r.ObserveValue(u, value)
		}
	}
}

// ObserveValue adds a sample that the reader worked out, in the canonical unit.
func (r *Row) ObserveValue(u *units.Unit, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		r.Warnf("has a sample that is not finite, which is dropped")
	} else if result := r.result(u); len(result.Values) == events.MaxSamples {
		r.Refuse("has more than %d observations", events.MaxSamples)
	} else {
		result.Values = append(result.Values, value)
	}
}

// Estimate adds the harness's mean, median, min or max.
func (r *Row) Estimate(u *units.Unit, name string, written jsonstream.Number) {
	if value, ok := r.Number(u, name, written); ok {
		r.result(u).Add(harness.Estimate(name, value))
	}
}

// Statistic adds any other figure of the samples.
func (r *Row) Statistic(u *units.Unit, name string, written jsonstream.Number) {
	if value, ok := r.Number(u, name, written); ok {
		r.result(u).Add(harness.Statistic(name, value))
	}
}

// Interval adds the confidence interval of a statistic. A level of 0 is unstated; see [harness.Interval].
func (r *Row) Interval(u *units.Unit, statistic string, level float64, lower, upper jsonstream.Number) {
	low, hasLow := r.Number(u, "lower bound", lower)
	high, hasHigh := r.Number(u, "upper bound", upper)
	if hasLow && hasHigh {
		r.result(u).Add(harness.Interval(statistic, level, low, high))
	}
}

// Procedure is how a benchmark was run, in the terms that most harnesses share.
type Procedure struct {
	Iterations  int64 `json:"inner_iterations,omitzero"`
	Attempted   int64 `json:"attempted_repetitions,omitzero"`
	Repetitions int64 `json:"completed_repetitions,omitzero"`
}

// Describe gives every result so far the procedure and the info. Each is a map or struct, or nil.
func (r *Row) Describe(procedure, info any) {
	p, i := r.object(procedure), r.object(info)
	for _, result := range r.results {
		result.Details().Procedure, result.Details().Info = p, i
	}
}

// object leaves out an empty object, which as parameters would name another series than none.
func (r *Row) object(v any) events.Object {
	if v == nil || r.err != nil {
		return events.Object{}
	}
	o, err := events.NewObject(v)
	if err != nil {
		r.err = text.Locate(r.file.At(r.line), fmt.Errorf("%.80q: %w", r.name, err))
	}
	if err != nil || o.String() == "{}" {
		return events.Object{}
	}
	return o
}

// Fail marks every result so far as an error, or as partial where it has a value.
func (r *Row) Fail(reason string) {
	for _, result := range r.results {
		result.Fail(reason)
	}
}

var (
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
	dotted  = regexp.MustCompile(`^[1-9]\d{0,2}(?:\.\d{3})+$`)
)

// Ungroup takes the commas out of 1,234.56, for harnesses that print at most two
// decimals in every locale. So 83,3333 and 1.234 were rewritten, and are refused.
func (r *Row) Ungroup(written string) jsonstream.Number {
	switch {
	case grouped.MatchString(written):
		return jsonstream.Number(strings.ReplaceAll(written, ",", ""))
	case dotted.MatchString(written) || strings.ContainsAny(written, ",'’ \u00a0\u202f"):
		r.Refuse("has the figure %.40q, with another locale's decimal comma or digit grouping; write it as 1,234.56", written)
		return ""
	}
	return jsonstream.Number(written)
}
