// Package divan reads the tree that Divan prints.
package divan

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/format/gungraun"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "divan".
var Format = harness.Format{
	Name: "divan", Detect: detect, InLogs: true, Read: read, Hint: "cargo bench > FILE",
	Markers: []string{marker}, Includes: []string{cargo.Format.Name, gungraun.Format.Name},
}

const marker = "│ slowest "

var (
	heading = regexp.MustCompile(`(?m)^ *(\S.*?) +fastest +│ slowest +│ median +│ mean +│ samples +│ iters`)
	branch  = regexp.MustCompile(`^([│ ]*)[├╰]─ (.*)`)
	// firstCell parts a name from the first time, which no bar does.
	firstCell = regexp.MustCompile(`^(.*?) *(\(ignored\)|(?:^| )[\d.]+ \S+)$`)
)

func detect(head []byte) bool { return bytes.Contains(head, []byte(marker)) && heading.Match(head) }

func read(f *harness.File) error {
	report := f.NewReport(f.Start.Line)
	return cargo.ReadBeside(f, report, NewParser(f, report), gungraun.NewParser(f, report))
}

// node is a line of the tree. Its path starts with the names of its parents.
type node struct {
	column int
	path   string
}

// Parser reads Divan's trees among the lines of a log.
type Parser struct {
	file   *harness.File
	report *harness.Report
	// parents leads from the root to the latest node. It is empty outside a tree.
	parents []node
	// row is the latest benchmark. Divan prints its name, runs it, and only then prints its times.
	row     *row.Row
	running bool
	// operation heads the allocator's figures that follow, such as "alloc".
	operation string
}

// NewParser adds to report.
func NewParser(f *harness.File, report *harness.Report) *Parser {
	return &Parser{file: f, report: report}
}

const columns = 6

// cut returns what is before a line's last five bars, and the cells after them. They are nil if there are fewer.
func cut(line string) (string, []string) {
	cells := strings.Split(line, "│")
	n := len(cells) - (columns - 1)
	if n < 1 {
		return line, nil
	}
	for i := n; i < len(cells); i++ {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return strings.TrimRight(strings.Join(cells[:n], "│"), " "), cells[n:]
}

// Line reads line n.
func (p *Parser) Line(n int, line string) error {
	if strings.Contains(line, marker) {
		if m := heading.FindStringSubmatch(line); m != nil {
			p.parents = []node{{-1, m[1]}}
			return p.End()
		}
	}
	if len(p.parents) == 0 {
		return nil
	}
	if m := branch.FindStringSubmatch(line); m != nil {
		return p.node(n, utf8.RuneCountInString(m[1]), m[2])
	}
	if strings.HasPrefix(strings.TrimSpace(line), "Running ") && !p.running { // the next program of cargo bench
		p.parents = nil
		return p.End()
	}
	first, cells := cut(line)
	if cells == nil || p.row == nil {
		return nil
	}
	p.row.At(n)
	first = strings.TrimLeft(first, "│ ")
	switch {
	case p.running: // the benchmark printed something itself
		p.times(first, cells)
	case strings.HasSuffix(first, ":"):
		p.operation = strings.TrimSuffix(first, ":")
	case p.operation != "":
		addAllocations(p.row, p.operation, cells)
	case first != "":
		addRates(p.row, first, cells)
	}
	return p.row.Err()
}

func (p *Parser) node(n, column int, rest string) error {
	if err := p.End(); err != nil {
		return err
	}
	for p.parents[len(p.parents)-1].column >= column {
		p.parents = p.parents[:len(p.parents)-1]
	}
	parent := p.parents[len(p.parents)-1].path + "/"
	name, cells := cut(rest)
	m := firstCell.FindStringSubmatch(name)
	switch ignored := m != nil && m[2] == "(ignored)"; {
	case cells == nil:
		name, _, _ = strings.Cut(name, "  ")
		p.row, p.running = row.New(p.file, p.report, n, parent+strings.TrimSpace(name), nil), true
		if strings.Contains(rest, "│") {
			p.row.Refuse("has fewer than %d columns; this line is damaged or cut short", columns)
		}
	case ignored:
		p.row = row.New(p.file, p.report, n, parent+m[1], nil)
		p.row.Expect(units.Lookup("ns")).Skip("skipped")
	case cells[0] == "":
		if len(parent) > maxPathBytes {
			return p.file.At(n).Errorf("the names of this group and its parents are longer than %d bytes", maxPathBytes)
		}
		p.parents = append(p.parents, node{column, parent + name})
		return nil
	case m == nil:
		return p.file.At(n).Errorf("expected a name and a time, not %.80q", name)
	default:
		p.row = row.New(p.file, p.report, n, parent+m[1], nil)
		p.times(m[2], cells)
	}
	return p.row.Err()
}

// maxPathBytes keeps the memory of a deep tree in step with its text.
const maxPathBytes = 4096

func (p *Parser) times(fastest string, cells []string) {
	p.running = false
	addTimes(p.row, fastest, cells)
	samples, _ := strconv.ParseInt(cells[3], 10, 64) // a damaged count is left out
	iterations, _ := strconv.ParseInt(cells[4], 10, 64)
	p.row.Describe(row.Procedure{Repetitions: samples, Iterations: iterations / max(samples, 1)}, nil)
}

// End closes the latest benchmark. One that got no times has panicked or was stopped.
func (p *Parser) End() error {
	r, running := p.row, p.running
	p.row, p.running, p.operation = nil, false, ""
	if !running {
		return nil
	}
	r.Expect(units.Lookup("ns")).Fail("failed")
	return r.Err()
}
