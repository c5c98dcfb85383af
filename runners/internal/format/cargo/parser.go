package cargo

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var (
	runningLine = regexp.MustCompile(`^running (\d{1,9}) tests?$`)
	testLine    = regexp.MustCompile(`^test (.+?) +\.\.\.(?: +(.*))?$`)
	benchText   = regexp.MustCompile(`bench: +(\S.*?) (\S+) \(\+/- +([^()]+)\)(?: = (.+) MB/s)?$`)
	benchStart  = regexp.MustCompile(`^bench: +\d`)
)

// Parser reads the harness's output a line at a time, and passes over other text.
// Names and quantities are those of github-action-benchmark, whose series they continue.
type Parser struct {
	file   *harness.File
	report *harness.Report

	// open is the test whose outcome is still to come, after what it prints itself.
	open     string
	openLine int
	// announced is how many tests the binary has yet to start.
	announced int
	last      int
}

// NewParser returns a parser that adds to report.
func NewParser(f *harness.File, report *harness.Report) *Parser {
	return &Parser{file: f, report: report}
}

// Line reads line number n.
func (p *Parser) Line(n int, line string) error {
	line, p.last = strings.TrimSpace(line), n
	if m := testLine.FindStringSubmatch(line); m != nil {
		if err := p.fail("no-result"); err != nil {
			return err
		}
		p.open, p.openLine, p.announced = m[1], n, p.announced-1
		return p.outcome(n, m[2])
	}
	if m := runningLine.FindStringSubmatch(line); m != nil {
		p.announced, _ = strconv.Atoi(m[1]) // the pattern allows nine digits
		return p.fail("no-result")
	}
	switch {
	case strings.HasPrefix(line, "test result: "):
		p.announced = 0
		return p.fail("no-result")
	case strings.HasPrefix(line, "error: bench failed"), strings.HasPrefix(line, "error: test failed"):
		p.announced = 0
		return p.fail("failed")
	case p.open != "":
		return p.outcome(n, line)
	case benchStart.MatchString(line) && benchText.MatchString(line):
		return p.file.At(n).Errorf(`this result has no "test NAME ..." before it`)
	case strings.Contains(line, "/iter (+/- ") && benchText.MatchString(line):
		// Another process wrote at the start of the line.
		if at := strings.LastIndex(line, "test "); at > 0 && testLine.MatchString(line[at:]) {
			return p.Line(n, line[at:])
		}
		p.file.Warnf(n, "passed over a result whose name cannot be found")
	}
	return nil
}

// End checks that the output is whole.
func (p *Parser) End() error {
	switch {
	case p.open != "":
		return p.file.At(p.openLine).Errorf("the output is cut short: %.80q has no result", p.open)
	case p.announced > 0 && !p.report.Empty():
		return p.file.At(p.last).Errorf("the output is cut short: it lacks %d of the tests that it announced", p.announced)
	}
	return nil
}

func (p *Parser) outcome(n int, text string) error {
	if m := benchText.FindStringSubmatch(text); m != nil {
		return p.add(n, m[1], m[2], m[3], m[4])
	}
	switch word, _, _ := strings.Cut(strings.Replace(text, ",", " ", 1), " "); {
	case word == "bench:" || strings.Contains(text, "/iter (+/-"):
		return p.file.At(n).Errorf("the result of %.80q is damaged or cut short: %.80q", p.open, text)
	case word == "FAILED":
		return p.fail("failed")
	case word == "ok", word == "ignored":
		// cargo bench lists every unit test as ignored, so this is no sign of a skipped benchmark.
		p.open = ""
	}
	return nil
}

func (p *Parser) add(n int, median, unit, spread, rate string) error {
	r := row.New(p.file, p.report, n, p.open, nil)
	p.open = ""
	metric := r.Expect(r.TimeUnit(unit))
	r.Estimate(metric.Unit, "median", r.Ungroup(median))
	r.Statistic(metric.Unit, "range", r.Ungroup(spread))
	if rate != "" {
		r.Estimate(r.Expect(units.Lookup("MB/s")).Unit, "median", r.Ungroup(rate))
	}
	return r.Err()
}

// fail records the open test, if there is one, as an error.
func (p *Parser) fail(reason string) error {
	if p.open == "" {
		return nil
	}
	r := row.New(p.file, p.report, p.openLine, p.open, nil)
	p.open = ""
	r.Expect(units.Lookup("ns/iter")).Fail(reason)
	return r.Err()
}
