package catch2

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var nanoseconds = units.Lookup("ns")

type xmlBenchmark struct {
	Name       string      `xml:"name,attr"`
	Samples    int64       `xml:"samples,attr"`
	Iterations int64       `xml:"iterations,attr"`
	Mean       xmlEstimate `xml:"mean"`
	Stddev     xmlEstimate `xml:"standardDeviation"`
	Outliers   struct {
		Counts []xml.Attr `xml:",any,attr"`
	} `xml:"outliers"`
	Failed *struct {
		Message string `xml:"message,attr"`
	} `xml:"failed"`
}

type xmlEstimate struct {
	Value jsonstream.Number `xml:"value,attr"`
	Lower jsonstream.Number `xml:"lowerBound,attr"`
	Upper jsonstream.Number `xml:"upperBound,attr"`
	Level float64           `xml:"ci,attr"`
}

// readXML reads the document that follows the text before.
func readXML(f *harness.File, report *harness.Report, before []byte) error {
	first := f.Start.Line + bytes.Count(before, []byte("\n"))
	if _, err := f.Text.Discard(len(before)); err != nil {
		return text.Locate(f.Start, err)
	}
	dec := xml.NewDecoder(f.Text)
	line := func() int {
		n, _ := dec.InputPos()
		return first + n - 1
	}
	if err := walkXML(f, report, dec, line); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return f.At(line()).Errorf("invalid XML: %.200s", syntax.Msg)
		}
		return text.Locate(f.At(line()), err)
	}
	rest := text.NewLines(f.Text, f.At(line()))
	for rest.Next() {
		if xmlStart.Match(rest.Text) {
			return rest.Origin.Errorf("a second report follows; give each a file of its own")
		}
	}
	return rest.Err()
}

func walkXML(f *harness.File, report *harness.Report, dec *xml.Decoder, line func() int) error {
	// open has an item for each open element: the name of a test case or section, else nothing.
	var open []string
	var current testCase
	for {
		token, err := dec.Token()
		if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.EndElement:
			open = open[:len(open)-1]
			if len(open) == 0 {
				return nil
			}
		case xml.StartElement:
			switch element.Name.Local {
			case "BenchmarkResults":
				var b xmlBenchmark
				start := line()
				if err := dec.DecodeElement(&b, &element); err != nil {
					return err
				}
				if err := b.add(newRow(f, report, start, b.Name, open), &current); err != nil {
					return err
				}
			case "OverallResult": // it ends a test case, and is a success for one that may fail
				if attribute(element, "success") == "false" {
					current.failedAt = line()
				}
				current.end(f)
				current, open = testCase{}, append(open, "")
			case "TestCase":
				current = testCase{name: attribute(element, "name")}
				open = append(open, current.name)
			case "Section":
				open = append(open, attribute(element, "name"))
			default:
				report.Runner.Version = cmp.Or(report.Runner.Version, attribute(element, "catch2-version"))
				open = append(open, "")
			}
			if len(open) > events.MaxDepth {
				return f.At(line()).Errorf("the XML is nested more than %d deep", events.MaxDepth)
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (b *xmlBenchmark) add(r *row.Row, in *testCase) error {
	result := r.Expect(nanoseconds)
	in.results = append(in.results, result)
	if b.Failed != nil {
		result.Fail("failed")
		r.Describe(nil, info{Message: b.Failed.Message})
		return r.Err()
	}
	var rest info
	r.Estimate(nanoseconds, "mean", b.Mean.Value)
	// With --benchmark-no-analysis all else is a placeholder, at a level of 0.
	if b.Mean.Level > 0 && b.Mean.Level < 1 {
		r.Interval(nanoseconds, "mean", b.Mean.Level, b.Mean.Lower, b.Mean.Upper)
		r.Statistic(nanoseconds, "stddev", b.Stddev.Value)
		r.Interval(nanoseconds, "stddev", b.Mean.Level, b.Stddev.Lower, b.Stddev.Upper)
		rest.Outliers = map[string]string{}
		for _, count := range b.Outliers.Counts {
			rest.Outliers[count.Name.Local] = count.Value
		}
	}
	r.Describe(row.Procedure{Iterations: b.Iterations, Repetitions: b.Samples}, rest)
	return r.Err()
}
