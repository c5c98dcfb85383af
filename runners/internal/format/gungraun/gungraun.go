// Package gungraun reads the counts that Gungraun prints, as do its forerunners iai-callgrind and iai.
package gungraun

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "gungraun".
var Format = harness.Format{
	Name: "gungraun", Detect: detect, InLogs: true, Read: read, Hint: "cargo bench > FILE",
	Markers: []string{" Instructions: ", " Total bytes: "}, Includes: []string{cargo.Format.Name},
}

var (
	telltale = regexp.MustCompile(`(?m)^[ |]*(?:Instructions: +\d+.*\n[ |]*(?:L1 |Estimated Cycles)|\w[\w +-]*: +\d+\|(?:N/A|\d+) +\()`)
	// A figure may be followed by that of the harness's own baseline, and by the change.
	figureLine = regexp.MustCompile(`^(\w[\w +-]*): +(\d[\d.,]*|N/A)(\|\S*)?(?: +\(.*)?$`)
	pathLine   = regexp.MustCompile(`^\w+(?:::[\w#]+)+(?: |$)`)
	wordLine   = regexp.MustCompile(`^\w+$`)
	toolLine   = regexp.MustCompile(`^=+ ([A-Z]+) =+$`)
	errorLine  = regexp.MustCompile(`(?:gungraun|iai.callgrind)\S*: Error|Failed to run benchmark in cachegrind`)
)

func detect(head []byte) bool {
	return (bytes.Contains(head, []byte("Instructions: ")) || bytes.Contains(head, []byte("Total bytes: "))) && telltale.Match(head)
}

func read(f *harness.File) error {
	report := f.NewReport(f.Start.Line)
	return cargo.ReadBeside(f, report, NewParser(f, report))
}

// section is what the figures under a heading are of.
type section int

const (
	whole      section = iota
	part               // one thread or process, of which there is a total if there are several
	total              // of the parts
	comparison         // the same figures again, beside another benchmark's
)

// Parser reads the counts among the lines of a log.
type Parser struct {
	file   *harness.File
	report *harness.Report
	// path and word may name the next benchmark. Gungraun prints a path, and iai one word.
	path, word string
	tool       string
	section    section
	// inBlock says that the last line was a figure.
	inBlock bool
	row     *row.Row
	results map[string]*harness.Result
}

// NewParser adds to report.
func NewParser(f *harness.File, report *harness.Report) *Parser {
	return &Parser{file: f, report: report}
}

// Line reads line n.
func (p *Parser) Line(n int, line string) error {
	line = strings.ReplaceAll(line, "\u00a0", " ")          // as pasted from a web page
	line = strings.TrimSpace(strings.TrimLeft(line, " |-")) // the option show_grid draws these
	if m := figureLine.FindStringSubmatch(line); m != nil && (p.inBlock || m[1] == "Instructions" || m[3] != "") {
		return p.figure(n, m[1], m[2])
	}
	p.inBlock = false
	switch tool := toolLine.FindStringSubmatch(line); {
	case tool != nil:
		p.tool, p.section = strings.ToLower(tool[1]), whole
	case line == "## Total":
		p.section = total
	case strings.HasPrefix(line, "## "):
		p.section = part
	case strings.HasPrefix(line, "Comparison with "):
		p.section = comparison
	case pathLine.MatchString(line):
		p.path, p.tool, p.section = line, "", whole
	case wordLine.MatchString(line):
		p.word = line
	case strings.HasPrefix(line, "Running "), strings.HasPrefix(line, "time: "): // that name was another harness's
		p.path, p.word = "", ""
	case errorLine.MatchString(line):
		return p.fail(n, line)
	}
	return nil
}

// End has nothing left to add, since each figure is added as it comes.
func (*Parser) End() error { return nil }

func (p *Parser) start(n int) {
	p.row = row.New(p.file, p.report, n, cmp.Or(p.path, p.word), nil)
	p.path, p.word, p.results = "", "", map[string]*harness.Result{}
}

func (p *Parser) fail(n int, line string) error {
	if p.path == "" && p.word == "" {
		p.file.Failf(n, "the harness failed: %.200s", line)
		return nil
	}
	p.start(n)
	p.row.Expect(unit("", "Instructions")).Fail("failed")
	return p.row.Err()
}

func (p *Parser) figure(n int, label, written string) error {
	p.inBlock = true
	if p.section == comparison || written == "N/A" {
		return nil
	}
	if p.row == nil || p.path != "" || p.word != "" && p.tool == "" {
		p.start(n)
	}
	p.word = ""
	p.row.At(n)
	u := unit(p.tool, label)
	result := p.results[u.Quantity.Name]
	if result == nil || p.section == whole {
		result = p.row.Expect(u)
		p.results[u.Quantity.Name] = result
	}
	result.Values = nil // the total comes last
	figure := jsonstream.Number(written)
	if strings.Contains(written, ",") {
		figure = p.row.Ungroup(written)
	}
	p.row.Observe(u, figure)
	return p.row.Err()
}

var (
	separators = strings.NewReplacer(" ", "-", "+", "-")
	// inexact matches what the simulated caches and branches give, which moves with addresses, and system calls' times.
	inexact = regexp.MustCompile(`hit|accesses|miss|cycles|time|^[id][1l]d?m[rw]$|^b[ci]m$`)
)

func unit(tool, label string) *units.Unit {
	name := separators.Replace(strings.ToLower(label))
	if name == "l2-hits" { // as older versions call the last level
		name = "ll-hits"
	}
	q := events.Quantity{Name: name, Unit: "1", Direction: events.LowerIsBetter, Deterministic: new(!inexact.MatchString(name))}
	switch {
	case strings.HasSuffix(name, "bytes"):
		q.Unit = "By"
	case name == "l1-hit-rate":
		q.Unit, q.Direction = "%", events.HigherIsBetter
	case name == "ll-hit-rate": // it grows at the cost of either other level
		q.Unit, q.Direction = "%", ""
	case strings.HasSuffix(name, "rate"):
		q.Unit = "%"
	}
	if tool != "" && tool != "callgrind" {
		q.Name = tool + ":" + name
	}
	q.Name = events.Token(q.Name)
	return &units.Unit{Original: label, Quantity: q}
}
