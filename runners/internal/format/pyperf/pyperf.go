// Package pyperf reads the JSON that pyperf and pyperformance write with --output.
package pyperf

import (
	"regexp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "pyperf".
var Format = harness.Format{
	Name: "pyperf", Detect: detect, Read: read,
	Hint:    "python -m pyperf timeit -o FILE, or -o FILE to a pyperf script",
	Signs:   []string{`"perf_version"`, `"warmups"`, "Mean +- std dev"},
	Markers: []string{`"runs"`},
}

var (
	start     = regexp.MustCompile(`^\s*\{\s*"(?:benchmarks|metadata|version)"\s*:`)
	list      = regexp.MustCompile(`"benchmarks"\s*:\s*\[\s*\{\s*"(?:runs|metadata)"\s*:`)
	signature = regexp.MustCompile(`"runs"\s*:\s*\[\s*\{\s*"(?:metadata|values|samples|warmups)"\s*:`)
)

func detect(head []byte) bool { return start.Match(head) && list.Match(head) && signature.Match(head) }

// suite is a whole file. Its metadata comes last, so no benchmark can be added before the end.
type suite struct {
	metadata   metadata
	benchmarks []benchmark
}

func read(f *harness.File) error {
	var s suite
	dec := jsonstream.New(f.Text, f.Start)
	if err := dec.Object("pyperf's output", func(name string) error { return s.readMember(dec, name) }); err != nil {
		return err
	}
	if err := dec.Finish(); err != nil {
		return err
	}
	// A file that was appended to may hold several machines.
	reports := map[machine.Facts]*harness.Report{}
	for i := range s.benchmarks {
		b := &s.benchmarks[i]
		m := b.Metadata.over(s.metadata)
		facts := row.Machine(row.Clip(m.Platform), row.Clip(m.Platform), row.Clip(m.CPU))
		report := reports[facts]
		if report == nil {
			report = f.NewReport(b.line)
			report.Machine, report.Runner = facts, &events.Runner{Name: "pyperf", Version: row.Clip(m.Version)}
			if len(b.Runs) > 0 {
				report.Time = row.Time(f, b.line, row.Clip(b.Runs[0].Metadata.over(m).Date))
			}
			reports[facts] = report
		}
		if err := b.add(f, report, m); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) readMember(dec *jsonstream.Decoder, name string) error {
	switch name {
	case "metadata":
		_, err := dec.Decode(name, &s.metadata)
		return err
	case "version":
		var version jsonstream.Number
		origin, err := dec.Decode(name, &version)
		if err == nil && version != "1.0" && version != "6" && version != "5" {
			return origin.Errorf("version %.20q of pyperf's format is not one of 1.0, 6 and 5", version)
		}
		return err
	case "benchmarks":
		return dec.Array(name, func() error {
			var b benchmark
			origin, err := dec.Decode("a benchmark", &b)
			b.line = origin.Line
			s.benchmarks = append(s.benchmarks, b)
			return err
		})
	}
	return dec.Skip()
}
