// Package catch2 reads the benchmarks in the output of Catch2's console and XML reporters. Neither has
// the raw samples.
package catch2

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "catch2".
var Format = harness.Format{
	Name: "catch2", Detect: detect, InLogs: true, Read: read,
	Hint:    "--reporter xml --out FILE, or the console output",
	Signs:   []string{"host application.", "<BenchmarkResults", "low std dev"},
	Markers: []string{"benchmark name  ", "<BenchmarkResults"},
}

var (
	xmlStart = regexp.MustCompile(`(?m)^<(?:Catch2TestRun|Catch) name=`)
	// The banner counts as well as a table, so that the heading between them is not passed over as log text.
	consoleStart = regexp.MustCompile(`(?m)^benchmark name +samples +iterations | is a Catch2? v\S+ host application\.$`)
)

func detect(head []byte) bool {
	s := string(head) // a plain search is far faster than these patterns on a long log
	return (strings.Contains(s, "Catch") || strings.Contains(s, "benchmark name")) && (xmlStart.Match(head) || consoleStart.Match(head))
}

func read(f *harness.File) error {
	head, err := f.Text.Peek(f.Text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return text.Locate(f.Start, err)
	}
	report := f.NewReport(f.Start.Line)
	report.Runner = &events.Runner{Name: "catch2"}
	if at := xmlStart.FindIndex(head); at != nil {
		return readXML(f, report, head[:at[0]])
	}
	return readConsole(f, report)
}

// parameters keep apart benchmarks of one name, which Catch2 allows in each test case and section.
type parameters struct {
	// TestCase is followed by the sections. Their words are joined by spaces,
	// since the console does not tell a new section from a wrapped line.
	TestCase string `json:"test_case,omitzero"`
}

func newRow(f *harness.File, report *harness.Report, line int, name string, heading []string) *row.Row {
	testCase := strings.Join(strings.Fields(strings.Join(heading, " ")), " ")
	r := row.New(f, report, line, name, parameters{testCase})
	if len(testCase) > events.MaxNameBytes {
		r.Errorf("the test case of %.80q has a name longer than %d bytes", name, events.MaxNameBytes)
	}
	return r
}

type info struct {
	Message  string            `json:"message,omitzero"`
	Outliers map[string]string `json:"outliers,omitempty"`
}
