package gbench

import (
	"cmp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// benchmark is the entries of one workload. Its name holds its arguments and threads.
type benchmark struct {
	runs, aggregates []*entry
	complexity       complexity
}

// complexity is as it was written, since a poor fit is NaN.
type complexity struct {
	BigO     string `json:"big_o,omitzero"`
	Real     string `json:"real_coefficient,omitzero"`
	CPU      string `json:"cpu_coefficient,omitzero"`
	TimeUnit string `json:"time_unit,omitzero"`
	RMS      string `json:"rms,omitzero"`
}

type info struct {
	Label      string     `json:"label,omitzero"`
	Message    string     `json:"message,omitzero"`
	Threads    float64    `json:"threads,omitzero"`
	Complexity complexity `json:"complexity,omitzero"`
}

var (
	// The oldest versions write no unit, and mean nanoseconds.
	timeUnits = map[string]*units.Unit{
		"": units.Lookup("ns"), "ns": units.Lookup("ns"), "us": units.Lookup("us"), "ms": units.Lookup("ms"), "s": units.Lookup("s"),
	}
	builtIn = map[string]*units.Unit{
		"bytes_per_second": units.Lookup("B/s"),
		"items_per_second": units.Lookup("items/s"),
		"allocs_per_iter":  units.Lookup("allocs/op"),
		"max_bytes_used":   units.Lookup("B").Named("peak-heap"),
		// These two are sums over all iterations of the memory run, so they are not "allocated-bytes".
		"total_allocated_bytes": units.Lookup("B").Named("total-allocated-bytes"),
		"net_heap_growth":       units.Lookup("B").Named("net-heap-growth"),
	}
)

// unit never takes a counter's name, such as "bytes" or "min", for a known unit: the file gives it none.
func (f figure) unit(wallTime *units.Unit) *units.Unit {
	name := f.name
	switch {
	case f.namesake:
	case name == "real_time":
		return wallTime
	case name == "cpu_time":
		return wallTime.Named("cpu-time")
	case builtIn[name] != nil:
		return builtIn[name]
	case name == "":
		return units.Lookup("")
	}
	return &units.Unit{Original: name, Quantity: events.Quantity{Name: "value:" + events.Token(name), Unit: name}}
}

func (b *benchmark) first() *entry {
	if len(b.runs) > 0 {
		return b.runs[0]
	}
	return b.aggregates[0]
}

func (b *benchmark) add(f *harness.File, report *harness.Report) error {
	first := b.first()
	r := row.New(f, report, first.line, first.runName, nil)
	result := r.Expect(cmp.Or(timeUnits[first.timeUnit], timeUnits[""]))
	rest := info{Threads: first.threads, Complexity: b.complexity}
	procedure := row.Procedure{Attempted: int64(len(b.runs))}
	var failed, skipped bool
	for _, e := range append(b.runs, b.aggregates...) {
		r.At(e.line)
		rest.Label, rest.Message = cmp.Or(rest.Label, e.label), cmp.Or(rest.Message, e.message)
		failed, skipped = failed || e.failed, skipped || e.skipped
		if e.failed || e.skipped {
			continue // its zeros are not measurements
		}
		e.addFigures(r)
		if e.aggregate == "" {
			procedure.Iterations = int64(e.iterations)
			procedure.Repetitions++
		}
	}
	if failed {
		r.Fail("failed")
	} else if skipped {
		result.Skip("skipped")
	}
	r.Describe(procedure, rest)
	return r.Err()
}

func (e *entry) addFigures(r *row.Row) {
	wallTime := timeUnits[e.timeUnit]
	switch {
	case wallTime == nil:
		r.Errorf("the time_unit %.40q of %.80q is not ns, us, ms or s", e.timeUnit, e.name)
		return
	case e.figure("real_time") == "" && e.figure("cpu_time") == "":
		r.Errorf(`%.80q has no "real_time"`, e.name)
	}
	for _, f := range e.figures {
		switch u := f.unit(wallTime); {
		case e.aggregate == "":
			r.Observe(u, f.value)
		case e.aggregateUnit == "percentage" || e.aggregate == "cv":
			// It is a fraction, whatever the time unit. That of a counter at zero is NaN, and no loss.
			if f.value != "NaN" {
				r.Statistic(&units.Unit{Original: u.Original, Quantity: u.Quantity}, e.aggregate, f.value)
			}
		case e.aggregate == "mean" || e.aggregate == "median" || e.aggregate == "min" || e.aggregate == "max":
			r.Estimate(u, e.aggregate, f.value)
		default:
			r.Statistic(u, events.Token(e.aggregate), f.value)
		}
	}
}
