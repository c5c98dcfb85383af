// Package row turns the many figures that a harness prints for one benchmark
// into results. A row keeps its first error, so a reader checks once, at the end.
package row

import (
	"fmt"
	"math"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Row is one run of one benchmark.
type Row struct {
	file     *harness.File
	report   *harness.Report
	line     int
	name     string
	workload events.Workload
	err      error
}

// New starts a row, which never joins an earlier one of the same name and parameters.
func New(f *harness.File, report *harness.Report, line int, name string, parameters map[string]any) *Row {
	r := &Row{file: f, report: report, line: line, name: name}
	if strings.TrimSpace(name) == "" {
		r.check(f.At(line).Errorf("the benchmark has no name"))
		return r
	}
	w, err := report.Fresh(line, events.Workload{Name: events.Token(name), Parameters: r.object(parameters)})
	r.workload = w
	r.check(err)
	return r
}

// Err returns the row's first error, an [*events.InputError].
func (r *Row) Err() error { return r.err }

// Refuse gives the row an error. The message continues a sentence that starts with the row's name.
func (r *Row) Refuse(format string, args ...any) {
	r.check(fmt.Errorf("%.80q %s", r.name, fmt.Sprintf(format, args...)))
}

// Warnf is like Refuse, but only warns.
func (r *Row) Warnf(format string, args ...any) {
	r.file.Warnf(r.line, "%.80q %s", r.name, fmt.Sprintf(format, args...))
}

func (r *Row) check(err error) {
	if r.err == nil && err != nil {
		r.err = text.Locate(r.file.At(r.line), err)
	}
}

func (r *Row) object(members map[string]any) events.Object {
	if len(members) == 0 {
		return events.Object{}
	}
	o, err := events.NewObject(members)
	r.check(err)
	return o
}

// Number converts a figure, and reports false for one that is absent, not finite or malformed.
func (r *Row) Number(what string, u *units.Unit, written string) (float64, bool) {
	if value, err := u.Value(written); err == nil {
		return value, true
	}
	_, _, err := r.file.Number(r.line, fmt.Sprintf("the %.40s of %.80q", what, r.name), u, written)
	r.check(err)
	return 0, false
}

// Metric adds the row's result for a unit's quantity.
func (r *Row) Metric(u *units.Unit) *Metric {
	m := &Metric{Result: &harness.Result{Unit: u}, row: r}
	if r.err != nil {
		return m
	}
	if r.report.Find(r.workload, u) != nil {
		r.Refuse("gives %.80s twice", u.Quantity.Name)
		return m
	}
	result, err := r.report.Result(r.line, r.workload, u)
	if r.check(err); err == nil {
		m.Result = result
	}
	return m
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
