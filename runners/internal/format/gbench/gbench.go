// Package gbench reads the JSON of Google Benchmark.
package gbench

import (
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "gbench".
var Format = harness.Format{
	Name: "gbench", Detect: detect, Read: read,
	Hint:    "--benchmark_out=FILE --benchmark_out_format=json",
	Signs:   []string{`"real_time"`, `"mhz_per_cpu"`, "CPU Caches:", "CPU   Iterations", "name,iterations,real_time"},
	Markers: []string{`"mhz_per_cpu"`},
}

var (
	start     = regexp.MustCompile(`^\s*\{\s*"(?:context|benchmarks)"\s*:`)
	signature = regexp.MustCompile(`"(?:mhz_per_cpu|library_build_type|real_time)"\s*:`)
)

func detect(head []byte) bool { return start.Match(head) && signature.Match(head) }

// context does not name the system or the CPU, so the machine is the recording one.
type context struct {
	Date    string `json:"date"`
	Version string `json:"library_version"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start, jsontext.AllowDuplicateNames(true)) // a counter may have a field's name
	report := f.NewReport(dec.Origin().Line)
	report.Runner = &events.Runner{Name: "google-benchmark"}
	var entries []*entry
	err := dec.Object("Google Benchmark's output", func(name string) error {
		switch name {
		case "context":
			var c context
			origin, err := dec.Decode(name, &c)
			report.Time, report.Runner.Version = row.Time(f, origin.Line, c.Date), c.Version
			return err
		case "benchmarks":
			return dec.Array(name, func() error {
				e, err := readEntry(dec)
				entries = append(entries, e)
				return err
			})
		}
		return dec.Skip()
	})
	if err != nil {
		return err
	}
	markOldAggregates(entries)
	for _, b := range group(f, entries) {
		if err := b.add(f, report); err != nil {
			return err
		}
	}
	return dec.Finish()
}
