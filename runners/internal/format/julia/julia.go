// Package julia reads what Julia's BenchmarkTools.save writes.
package julia

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "julia".
var Format = harness.Format{
	Name: "julia", Detect: telltale.Match, Read: read,
	Hint: `BenchmarkTools.save("FILE.json", run(suite))`, Signs: []string{`"BenchmarkGroup"`, `"gctimes"`},
	Markers: []string{`"BenchmarkTools"`},
}

var telltale = regexp.MustCompile(`^\s*\[\s*\{(?:[^{}]*,)?\s*"BenchmarkTools"\s*:`)

type reader struct {
	file   *harness.File
	report *harness.Report
	dec    *jsonstream.Decoder
}

func read(f *harness.File) error {
	r := reader{f, f.NewReport(f.Start.Line), jsonstream.New(f.Text, f.Start)}
	var versions map[string]any
	err := r.pair("BenchmarkTools' output", &versions, func() error {
		return r.dec.Array("the saved values", func() error { return r.value("") })
	})
	if err != nil {
		return err
	}
	version, _ := versions["BenchmarkTools"].(string)
	r.report.Runner = &events.Runner{Name: "BenchmarkTools.jl", Version: version}
	return r.dec.Finish()
}

// pair reads a list of two: its first item into first, and its second with second.
func (r *reader) pair(what string, first any, second func() error) error {
	origin, items := r.dec.Origin(), 0
	err := r.dec.Array(what, func() error {
		items++
		if items > 1 {
			return second()
		}
		_, err := r.dec.Decode("the first item of "+what, first)
		return err
	})
	if err == nil && items != 2 {
		return origin.Errorf("%s must be a list of two", what)
	}
	return err
}

// value reads a type's name and its fields. path is the keys of the groups around it.
func (r *reader) value(path string) error {
	if len(path) > events.MaxNameBytes {
		return r.dec.Origin().Errorf("the name %.80q is longer than %d bytes", path, events.MaxNameBytes)
	}
	var kind string
	return r.pair("a saved value", &kind, func() error {
		switch strings.TrimPrefix(kind, "BenchmarkTools.") {
		case "BenchmarkGroup":
			return r.group(path)
		case "Trial", "TrialEstimate":
			return r.trial(cmp.Or(strings.TrimPrefix(path, "/"), "benchmark"))
		}
		r.file.Warnf(r.dec.Origin().Line, "passed over a %.40q, which is no measurement; save what run returns", kind)
		return r.dec.Skip()
	})
}

func (r *reader) group(path string) error {
	return r.dec.Object("a group", func(name string) error {
		if name != "data" {
			return r.dec.Skip()
		}
		return r.dec.Object(name, func(key string) error { return r.value(path + "/" + key) })
	})
}

// trial has the figures of one evaluation. An estimate has one time, and does not say which statistic that is.
type trial struct {
	Times   []jsonstream.Number `json:"times"`
	GCTimes []jsonstream.Number `json:"gctimes"`
	Time    jsonstream.Number   `json:"time"`
	GCTime  jsonstream.Number   `json:"gctime"`
	Memory  jsonstream.Number   `json:"memory"`
	Allocs  jsonstream.Number   `json:"allocs"`
}

var nanoseconds, allocatedBytes, allocations = units.Lookup("ns"), units.Lookup("B/op"), units.Lookup("allocs/op")

func (r *reader) trial(name string) error {
	var t trial
	origin, err := r.dec.Decode("a trial", &t)
	if err != nil {
		return err
	}
	out := row.New(r.file, r.report, origin.Line, name, nil)
	out.Expect(nanoseconds)
	observe := func(u *units.Unit, samples []jsonstream.Number, one jsonstream.Number) {
		if one != "" {
			samples = append(samples, one)
		}
		out.Observe(u, samples...)
	}
	observe(nanoseconds, t.Times, t.Time)
	observe(nanoseconds.Named("gc-time"), t.GCTimes, t.GCTime)
	observe(allocatedBytes, nil, t.Memory)
	observe(allocations, nil, t.Allocs)
	return out.Err()
}
