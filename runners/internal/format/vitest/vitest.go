// Package vitest reads the JSON of vitest bench.
package vitest

import (
	"regexp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "vitest".
var Format = harness.Format{
	Name: "vitest", Detect: telltale.Match, Read: read, Hint: "vitest bench --outputJson FILE", Signs: []string{`"sampleCount"`, `"rme"`},
	Markers: []string{`"rme"`},
}

var telltale = regexp.MustCompile(`(?s)^\s*\{\s*(?:"files"\s*:\s*\[\s*\{(?:\s*"filepath".*"groups"|\s*"groups".*"rme")|"numTotalTestSuites".*"rme")\s*:`)

// benchmark has its times in milliseconds. One that threw has none.
type benchmark struct {
	Name    string              `json:"name"`
	Samples []jsonstream.Number `json:"samples"`
	Count   int64               `json:"sampleCount"`
	Mean    jsonstream.Number   `json:"mean"`
	Median  jsonstream.Number   `json:"median"`
	Min     jsonstream.Number   `json:"min"`
	Max     jsonstream.Number   `json:"max"`
	StdDev  jsonstream.Number   `json:"sd"`
	Margin  jsonstream.Number   `json:"moe"`
	P75     jsonstream.Number   `json:"p75"`
	P99     jsonstream.Number   `json:"p99"`
	P995    jsonstream.Number   `json:"p995"`
	P999    jsonstream.Number   `json:"p999"`

	line int
}

type reader struct {
	file   *harness.File
	report *harness.Report
	dec    *jsonstream.Decoder
}

func read(f *harness.File) error {
	r := reader{f, f.NewReport(f.Start.Line), jsonstream.New(f.Text, f.Start)}
	r.report.Runner = &events.Runner{Name: "vitest"}
	err := r.dec.Object("Vitest's output", func(name string) error {
		switch name {
		case "files":
			return r.dec.Array(name, r.testFile)
		case "testResults": // as --reporter=json wrote before version 1.6
			return r.dec.Object(name, func(group string) error {
				list, err := r.benchmarks()
				if err != nil {
					return err
				}
				return r.add(group, list)
			})
		}
		return r.dec.Skip()
	})
	if err != nil {
		return err
	}
	return r.dec.Finish()
}

func (r *reader) testFile() error {
	line, groups := r.dec.Origin().Line, 0
	var path string
	err := r.dec.Object("a file", func(name string) error {
		switch name {
		case "filepath":
			_, err := r.dec.Decode(name, &path)
			return err
		case "groups":
			return r.dec.Array(name, func() error {
				groups++
				return r.group()
			})
		}
		return r.dec.Skip()
	})
	if err == nil && groups == 0 {
		r.file.Warnf(line, "%.200q has no results: it failed to load, or all of it was skipped", path)
	}
	return err
}

func (r *reader) group() error {
	var group string
	var list []benchmark
	err := r.dec.Object("a group", func(name string) (err error) {
		switch name {
		case "fullName":
			_, err = r.dec.Decode(name, &group)
		case "benchmarks":
			list, err = r.benchmarks()
		default:
			err = r.dec.Skip()
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.add(group, list)
}

func (r *reader) benchmarks() (list []benchmark, err error) {
	err = r.dec.Array("benchmarks", func() error {
		var b benchmark
		origin, err := r.dec.Decode("a benchmark", &b)
		b.line = origin.Line
		list = append(list, b)
		return err
	})
	return list, err
}

func (r *reader) add(group string, list []benchmark) error {
	for _, b := range list {
		if group != "" && b.Name != "" {
			b.Name = group + " > " + b.Name
		}
		out := row.New(r.file, r.report, b.line, b.Name, nil)
		b.add(out)
		if err := out.Err(); err != nil {
			return err
		}
	}
	return nil
}

const confidenceLevel = 0.95

var milliseconds = units.Lookup("ms")

func (b *benchmark) add(r *row.Row) {
	u := milliseconds
	result := r.Expect(u)
	if b.Mean == "" && len(b.Samples) == 0 {
		result.Fail("failed")
		return
	}
	r.Observe(u, b.Samples...)
	r.Estimate(u, "median", b.Median)
	r.Estimate(u, "mean", b.Mean)
	r.Estimate(u, "min", b.Min)
	r.Estimate(u, "max", b.Max)
	r.Statistic(u, "stddev", b.StdDev)
	r.Statistic(u, "p75", b.P75)
	r.Statistic(u, "p99", b.P99)
	r.Statistic(u, "p99.5", b.P995)
	r.Statistic(u, "p99.9", b.P999)
	mean, hasMean := r.Number(u, "mean", b.Mean)
	if margin, ok := r.Number(u, "margin of error", b.Margin); ok && hasMean && margin >= 0 {
		result.Add(harness.Interval("mean", confidenceLevel, mean-margin, mean+margin))
	}
	r.Describe(row.Procedure{Repetitions: b.Count}, nil)
}
