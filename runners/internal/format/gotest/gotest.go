// Package gotest reads the output of go test -bench, as text or with -json.
//
// It does not use golang.org/x/perf/benchfmt, which drops failures and lines
// split by log text, and scales values by a multiplication that rounds.
package gotest

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "go".
var Format = harness.Format{
	Name: "go", Detect: detect, InLogs: true, Read: read,
	Hint: "go test -run '^$' -bench . -benchmem -count 10", Signs: []string{"PASS\nok ", "[no test files]", "[no tests to run]", "=== RUN"},
	Markers: []string{" ns/op"},
}

var telltale = regexp.MustCompile(`^(?:goos: |goarch: |pkg: \S+$|Unit \S+ .*better=|--- (?:FAIL|SKIP): Benchmark|FAIL\s+\S+\s+[\[\d]` +
	`|Benchmark\S*\s+\d+\s+[-+.\d]|Benchmark\S*\s.*ns/op|Benchmark\S+ *\t|\{.*"Action": ?")`)

func detect(head []byte) bool {
	for line := range strings.Lines(string(head)) {
		if telltale.MatchString(strings.Trim(line, " \n")) {
			return true
		}
	}
	return false
}

// testEvent is a line of go test -json. Its Test field is often wrong for benchmarks.
type testEvent struct {
	Time                    events.Time
	Action, Package, Output string
}

// reader gives each package's output to a parser of its own, since -json may
// interleave them. Plain text belongs to the package "".
type reader struct {
	sink    *sink
	streams map[string]*stream
	order   []*stream
	sawJSON bool
}

// stream joins the fragments in which -json delivers a line.
type stream struct {
	parser
	partial strings.Builder
	start   int
}

func read(f *harness.File) error {
	r := reader{sink: newSink(f), streams: map[string]*stream{}}
	plain := r.stream("")
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		isEvent, err := r.event(lines)
		if !isEvent {
			err = plain.line(string(lines.Text), lines.Origin.Line, lines.Whole)
		}
		if err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	for _, s := range r.order {
		if err := s.line(s.partial.String(), s.start, false); err != nil {
			return err
		}
		if err := s.endPackage(); err != nil {
			return err
		}
	}
	r.sink.finish()
	return nil
}

func (r *reader) stream(pkg string) *stream {
	s := r.streams[pkg]
	if s == nil {
		s = &stream{parser: parser{sink: r.sink, pkg: pkg, ownPackage: pkg}}
		r.streams[pkg], r.order = s, append(r.order, s)
	}
	return s
}

// event reads the current line if it is a test event. Other JSON is log text.
func (r *reader) event(lines *text.Lines) (bool, error) {
	if jsontext.Value(lines.Text).Kind() != '{' {
		return false, nil
	}
	var e testEvent
	if err := json.Unmarshal(lines.Text, &e); err != nil {
		if r.sawJSON || strings.Contains(string(lines.Text), `"Action":"output"`) {
			return true, lines.Origin.Errorf("this line of go test -json is damaged or cut short: %.60q", lines.Text)
		}
		return false, nil
	}
	if e.Action != "output" && !r.sawJSON && (e.Action == "" || e.Package == "") {
		return false, nil
	}
	r.sawJSON = true
	if r.sink.started.IsZero() {
		r.sink.started = e.Time
	}
	if e.Action != "output" {
		return true, nil
	}
	return true, r.stream(e.Package).write(e.Output, lines.Origin)
}

func (s *stream) write(output string, origin events.Origin) error {
	for fragment := range strings.Lines(output) {
		if s.partial.Len() == 0 {
			s.start = origin.Line
		}
		s.partial.WriteString(fragment)
		if s.partial.Len() > events.MaxLineBytes {
			return text.Locate(origin, text.ErrLongLine)
		}
		if line, whole := strings.CutSuffix(s.partial.String(), "\n"); whole {
			s.partial.Reset()
			if err := s.line(line, s.start, true); err != nil {
				return err
			}
		}
	}
	return nil
}
