// Package bmf reads the Bencher Metric Format: a JSON object of benchmarks, each an object of
// measures. It has no units, so only Bencher's built-in measures get a unit and a direction.
package bmf

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "bmf".
var Format = harness.Format{
	Name: "bmf", Detect: telltale.Match, Read: read,
	Hint:    `JSON such as {"NAME": {"latency": {"value": 88.0}}}`,
	Signs:   []string{`"lower_value"`, `"upper_value"`},
	Markers: []string{`"value"`},
}

// telltale matches a first measure that has Bencher's members and no others.
var telltale = regexp.MustCompile(`^\s*(?:\{\s*"(?:[^"\\]|\\.)*"\s*:\s*){2}\{(?:\s*"(?:lower_|upper_)?value"\s*:[^,{}\[]+,?)+(?:\}|\s*$)`)

type measure struct {
	Value *jsonstream.Number `json:"value"`
	Lower jsonstream.Number  `json:"lower_value"`
	Upper jsonstream.Number  `json:"upper_value"`
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(f.Start.Line)
	err := dec.Object("the report", func(benchmark string) error {
		r := row.New(f, report, dec.Origin().Line, benchmark, nil)
		measures := 0
		err := dec.Object("a benchmark", func(name string) error {
			var m measure
			if _, err := dec.Decode("a measure", &m); err != nil {
				return err
			}
			measures++
			m.add(r, name)
			return r.Err()
		})
		if err != nil {
			return err
		}
		if measures == 0 {
			r.Warnf("has no measures")
		}
		return r.Err()
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}

func (m *measure) add(r *row.Row, name string) {
	switch {
	case strings.TrimSpace(name) == "":
		r.Refuse("has a measure with no name")
		return
	case m.Value == nil:
		r.Refuse(`has no "value" for %.80q`, name)
		return
	}
	metric := r.Expect(unit(name))
	r.Estimate(metric.Unit, "mean", *m.Value)
	lower, hasLower := r.Number(metric.Unit, "lower_value", m.Lower)
	upper, hasUpper := r.Number(metric.Unit, "upper_value", m.Upper)
	switch {
	case hasLower && hasUpper:
		metric.Add(harness.Bounds("lower_value..upper_value", lower, upper))
	case hasLower:
		metric.Add(harness.Statistic("lower_value", lower))
	case hasUpper:
		metric.Add(harness.Statistic("upper_value", upper))
	}
}

// unit knows a built-in measure by its slug or its name, as Bencher does.
func unit(measure string) *units.Unit {
	switch slug := strings.ReplaceAll(strings.ToLower(measure), " ", "-"); slug {
	case "latency":
		return units.Lookup("ns")
	case "throughput":
		return units.Lookup("ops/s")
	case "build-time":
		return units.Lookup("s").Named(slug)
	case "file-size":
		return units.Lookup("B").Named(slug)
	}
	return &units.Unit{Quantity: events.Quantity{Name: "value:" + events.Token(measure), Unit: measure}}
}
