package catch2

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/text"
)

var (
	banner      = regexp.MustCompile(` is a Catch2? v(\S+) host application\.$`)
	tableHeader = regexp.MustCompile(`^(benchmark name +)samples +iterations +(mean|estimated|est run time)$`)
	// An assertion closes the table, and its report is no part of it.
	assertion = regexp.MustCompile(`^\S.*(?::\d+|\(\d+\)): ?(?:FAILED|PASSED|SKIPPED|warning|info)?(?: - but was ok)?:?$`)
	// noFailure is totals in which every test case that failed was allowed to.
	noFailure = regexp.MustCompile(`^test cases: +\d+(?: \| +\d+ (?:passed|skipped|failed as expected))+$`)
)

// place is the part of the output that a line is in.
type place int

const (
	outside place = iota
	inHeading
	inTableHeader
	inTable
)

// console reads the console reporter's output: for each test case or section a
// heading between two rules, and then a table.
type console struct {
	file   *harness.File
	report *harness.Report
	place  place
	// heading is that of the current table. candidate is the text since a rule, which may be a log's own.
	heading, candidate []string
	// meanOnly is for the one-line rows of --benchmark-no-analysis.
	meanOnly bool
	// width is that of the names' column.
	width   int
	pending tableRow
	// testCases are those since the last totals.
	testCases []*testCase
}

const maxHeadingLines = 64

func readConsole(f *harness.File, report *harness.Report) error {
	c := console{file: f, report: report}
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		if err := c.read(lines.Origin.Line, string(lines.Text)); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if p := &c.pending; p.line != 0 && !c.complete() {
		return f.At(p.line).Errorf("the output ends before the figures of %.80q do", p.name(c.width))
	}
	if c.place == inTable || c.place == inTableHeader { // a cut may even turn "ms" into "m"
		return f.At(lines.Origin.Line).Errorf("the output is cut short: it ends in a table, without Catch2's totals")
	}
	err := c.flush()
	c.endTestCases()
	return err
}

// testCase returns the current one. A heading starts with its name, and its sections follow one another.
func (c *console) testCase() *testCase {
	name := strings.Join(c.heading[:min(len(c.heading), 1)], "")
	if n := len(c.testCases); n == 0 || c.testCases[n-1].name != name {
		c.testCases = append(c.testCases, &testCase{name: name})
	}
	return c.testCases[len(c.testCases)-1]
}

func (c *console) endTestCases() {
	for _, t := range c.testCases {
		t.end(c.file)
	}
	c.testCases = nil
}

// readOutcome reads failed assertions, and the totals that say whether they count.
func (c *console) readOutcome(number int, line string) {
	switch {
	case line == "FAILED:" || strings.HasSuffix(line, ": FAILED:"):
		c.testCase().failedAt = number
	case noFailure.MatchString(line):
		c.testCases = nil
	case strings.HasPrefix(line, "test cases: "), strings.HasPrefix(line, "All tests passed"):
		c.endTestCases()
	}
}

func isRule(line, character string) bool {
	return len(line) >= 20 && strings.Trim(line, character) == ""
}

func (c *console) read(number int, padded string) error {
	line := strings.TrimRight(padded, " \t")
	c.readOutcome(number, line)
	if m := tableHeader.FindStringSubmatch(line); m != nil {
		c.place, c.meanOnly, c.width = inTableHeader, m[2] == "mean", len(m[1])
		if c.meanOnly {
			c.width -= len("     ") // its titles are set off to the right
		}
		return nil
	}
	switch {
	case isRule(line, "-"):
		return c.readRule()
	case isRule(line, "=") || isRule(line, "~"):
		c.place = outside
		return c.flush()
	case c.place == inHeading && line != "" && len(c.candidate) < maxHeadingLines:
		c.candidate = append(c.candidate, line)
	case c.place == inHeading:
		c.place = outside
	case c.place == inTable && assertion.MatchString(line):
		c.place = outside // a benchmark that it interrupts goes on in the next table
	case c.place == inTable:
		return c.readRow(number, line, line != padded)
	case c.place == outside && strings.HasSuffix(line, "host application."):
		if m := banner.FindStringSubmatch(line); m != nil {
			c.report.Runner.Version = m[1]
		}
	}
	return nil
}

func (c *console) readRule() error {
	switch {
	case c.place == inTableHeader:
		c.place = inTable
	case c.place == inHeading && len(c.candidate) > 0:
		c.place, c.heading = outside, c.candidate
	default:
		c.place, c.candidate = inHeading, nil
		return c.flush()
	}
	return nil
}
