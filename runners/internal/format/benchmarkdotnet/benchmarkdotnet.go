// Package benchmarkdotnet reads the reports of BenchmarkDotNet's JSON exporters, full or brief.
package benchmarkdotnet

import (
	"regexp"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "benchmarkdotnet".
var Format = harness.Format{
	Name: "benchmarkdotnet", Detect: telltale.Match, Read: read,
	Hint:    "dotnet run -c Release -- --exporters json",
	Signs:   []string{"BenchmarkDotNet v", "BenchmarkDotNet=v", "// * Summary *", "// Benchmark: ", "HostEnvironmentInfo", "Method,Job,", "Method;Job;"},
	Markers: []string{`"HostEnvironmentInfo"`},
}

var telltale = regexp.MustCompile(`(?s)^\s*\{.*"HostEnvironmentInfo"\s*:\s*\{`)

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(f.Start.Line)
	var h host
	err := dec.Object("the report", func(name string) error {
		switch name {
		case "HostEnvironmentInfo":
			_, err := dec.Decode(name, &h)
			report.Machine, report.Runner = h.facts(), h.runner()
			return err
		case "Benchmarks":
			return dec.Array(name, func() error {
				var b benchmark
				origin, err := dec.Decode("a benchmark", &b)
				if err != nil {
					return err
				}
				r := row.New(f, report, origin.Line, b.name(), b.parameters())
				b.add(r, h.Runtime)
				return r.Err()
			})
		}
		return dec.Skip()
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}
