// Package gab reads the files of github-action-benchmark: the JSON list that its custom tools take,
// and the data.js in which it keeps a whole history.
package gab

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/ci"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/machine"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "gab".
var Format = harness.Format{
	Name: "gab", Detect: detect, Read: read,
	Hint: `a JSON list of objects with "name", "value" and "unit"`, Signs: []string{"BENCHMARK_DATA", `"benches"`},
	Markers: []string{`"unit"`},
}

var (
	assignment = regexp.MustCompile(`^\s*window\.BENCHMARK_DATA\s*=`)
	history    = regexp.MustCompile(`(?s)^\s*\{.*"entries"\s*:\s*\{.*"benches"\s*:`)
	list       = regexp.MustCompile(`(?i)^\s*\[\s*\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*"(?:value|unit)"\s*:`)
)

func detect(head []byte) bool {
	return assignment.Match(head) || list.Match(head) || history.Match(head)
}

func read(f *harness.File) error {
	start, err := skipAssignment(f)
	if err != nil {
		return text.Locate(f.Start, err)
	}
	dec := jsonstream.New(f.Text, start)
	kind := dec.Peek()
	switch kind {
	case '[':
		e := entry{origin: dec.Origin()}
		err = e.readBenches(dec)
		if err == nil {
			err = e.addResults(f, f.NewReport(e.origin.Line))
		}
	case '{':
		err = readHistory(f, dec)
	}
	if err != nil {
		return err
	}
	if kind == '[' { // a tool prints the list, perhaps amid a log
		return dec.Finish()
	}
	return dec.End(";")
}

// skipAssignment passes over the JavaScript before the JSON, and returns the place after it.
func skipAssignment(f *harness.File) (events.Origin, error) {
	head, err := f.Text.Peek(1 << 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return f.Start, err
	}
	prefix := assignment.Find(head)
	start := f.At(f.Start.Line + bytes.Count(prefix, []byte("\n")))
	_, err = f.Text.Discard(len(prefix))
	return start, err
}

func readHistory(f *harness.File, dec *jsonstream.Decoder) error {
	var source string
	err := dec.Object("the history", func(name string) error {
		switch name {
		case "repoUrl":
			_, err := dec.Decode(name, &source)
			return err
		case "entries":
			return dec.Object(name, func(suite string) error {
				return dec.Array("a suite", func() error { return readEntry(f, dec, suite) })
			})
		}
		return dec.Skip()
	})
	for _, report := range f.Reports {
		report.Source = source
	}
	return err
}

// entry is one upload: its benches, and in a history its commit.
type entry struct {
	origin events.Origin
	commit struct {
		ID        string `json:"id"`
		Tree      string `json:"tree_id"`
		Timestamp string `json:"timestamp"`
		Message   string `json:"message"`
		Author    struct {
			Name string `json:"name"`
		} `json:"author"`
	}
	// date is in milliseconds since 1970.
	date    float64
	tool    string
	benches []bench
}

// hostedRunner is where the action nearly always runs; the file does not say.
var hostedRunner = machine.Facts{Provider: ci.GitHub, OS: "linux", Arch: "amd64"}

func readEntry(f *harness.File, dec *jsonstream.Decoder, suite string) error {
	e := entry{origin: dec.Origin()}
	if err := dec.Object("an entry", func(name string) error { return e.readMember(dec, name) }); err != nil {
		return err
	}
	if e.commit.ID == "" {
		return e.origin.Errorf("the entry has no commit id")
	}
	report := f.NewReport(e.origin.Line)
	report.Imported, report.Suite, report.Machine = true, suite, hostedRunner
	report.Revision, report.Tree = e.commit.ID, e.commit.Tree
	report.Commit.Subject, _, _ = strings.Cut(strings.TrimSpace(e.commit.Message), "\n")
	report.Commit.Author = e.commit.Author.Name
	if e.tool != "" {
		report.Runner = &events.Runner{Name: e.tool}
	}
	if e.commit.Timestamp != "" {
		committed, ok := row.ParseTime(e.commit.Timestamp)
		if !ok {
			return e.origin.Errorf("the commit's timestamp %.60q is not a time such as 2026-01-05T10:00:00Z", e.commit.Timestamp)
		}
		report.RevisionTime = events.At(committed)
	}
	report.Time = report.RevisionTime
	if e.date != 0 {
		report.Time = events.At(time.UnixMilli(int64(e.date)))
	}
	if len(e.benches) == 0 {
		f.Warnf(e.origin.Line, "passed over the entry for %.12s, which has no benches", e.commit.ID)
	}
	return e.addResults(f, report)
}

func (e *entry) readMember(dec *jsonstream.Decoder, name string) (err error) {
	switch name {
	case "commit":
		_, err = dec.Decode(name, &e.commit)
	case "date":
		_, err = dec.Decode(name, &e.date)
	case "tool":
		_, err = dec.Decode(name, &e.tool)
	case "benches":
		err = e.readBenches(dec)
	default:
		err = dec.Skip()
	}
	return err
}

func (e *entry) readBenches(dec *jsonstream.Decoder) error {
	return dec.Array("benches", func() error {
		var b bench
		origin, err := dec.Decode("a bench", &b)
		b.line = origin.Line
		e.benches = append(e.benches, b)
		return err
	})
}
