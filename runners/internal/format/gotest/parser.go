package gotest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/goname"
	"github.com/benchledger/benchledger/runners/internal/machine"
)

// parser reads lines of text. Go prints a benchmark's name, runs it, and then
// prints the figures, so whatever the benchmark logs lands between the two.
type parser struct {
	sink *sink
	// ownPackage is the package that -json named; pkg is the current one.
	ownPackage, pkg string
	machine         machine.Facts

	// open is a benchmark whose name has come and whose figures have not.
	open *opened
	// announced is the last name that -v printed on a line of its own.
	announced string
	// failures wait for the next result or the package's end, because the first
	// benchmark can fail before the package and the machine are printed.
	failures []*failure
	// explaining is the failure that an indented line would be about.
	explaining *failure
	// crash is the line with which the process died, if it did.
	crash string
	// lastFailed names the package's last benchmark to fail.
	lastFailed string
	// pastHeader says that "cpu: " would now be a benchmark's own log text.
	pastHeader bool
}

type opened struct {
	printed string
	line    int
	// running is false for -v's announcement, which a parent of sub-benchmarks also gets.
	running bool
	// stopped says that it ended after no iterations: skipped, unless a crash follows.
	stopped bool
	// Unless Go's own figures come after all, malformed is the error to give,
	// and doubtful, which may be log text, are the figures to take.
	malformed error
	doubtful  []figure
	lastLog   string
}

func (o *opened) awaitsFigures() bool { return o != nil && o.running && !o.stopped }

// glued finds a second name straight after a result's last unit, where a newline was lost.
var glued = regexp.MustCompile(`\d \S*?[^\s/_-](Benchmark(?:[^\sa-z]\S*)?(?: *\t| +\d))`)

// line reads one line. whole is false if the output ends in the middle of it.
func (p *parser) line(line string, at int, whole bool) error {
	for len(line) > 1 && strings.Contains(line[1:], "Benchmark") && !isIndentedLog(line) && line[0] != '#' && line[0] != '/' {
		m := glued.FindStringSubmatchIndex(line)
		if m == nil || !strings.Contains(line[:m[2]], "/op") {
			break
		}
		if err := p.single(line[:m[2]], at, true); err != nil {
			return err
		}
		line = line[m[2]:]
	}
	return p.single(line, at, whole)
}

// single reads a line that has at most one result.
func (p *parser) single(line string, at int, whole bool) error {
	first, rest := cutField(line)
	if first == "" {
		return nil
	}
	explaining := p.explaining
	p.explaining = nil
	switch {
	case isName(first):
		return p.benchmark(first, rest, at, whole)
	case first == "---":
		return p.outcome(rest, at)
	case explaining != nil && line[0] == ' ':
		explaining.message = cmp.Or(explaining.message, strings.TrimSpace(line))
		return nil
	case strings.HasPrefix(line, first):
		if known, err := p.keyword(first, strings.TrimSpace(rest), at); known {
			return err
		}
	}
	if tail := p.behindLog(line); tail != "" {
		return p.single(tail, at, whole)
	}
	return p.logText(line, at, whole)
}

var goLineStart = regexp.MustCompile(`--- FAIL: Benchmark|Benchmark[^\sa-z]\S* *\t`)

// behindLog returns a line of Go's that log text without a newline has pushed
// off the margin. A line that someone commented out stays so.
func (p *parser) behindLog(line string) string {
	if p.machine.OS == "" || !strings.Contains(line, "Benchmark") || isIndentedLog(line) || line[0] == '#' || line[0] == '/' {
		return ""
	}
	if found := goLineStart.FindStringIndex(line); found != nil && found[0] > 0 {
		return line[found[0]:]
	}
	return ""
}

// keyword reads the lines that go test itself prints around the results.
func (p *parser) keyword(word, rest string, at int) (known bool, err error) {
	oneWord := rest != "" && !strings.ContainsAny(rest, " \t")
	switch running := p.open.awaitsFigures(); {
	case word == "goos:" && oneWord:
		err = p.abandon(false)
		if p.machine.OS != "" && p.machine.OS != rest {
			p.machine = machine.Facts{}
		}
		p.machine.OS = rest
	case word == "goarch:" && oneWord:
		p.machine.Arch = rest
	case word == "cpu:" && !running && !p.pastHeader:
		p.machine.CPU = rest
	case word == "pkg:" && oneWord:
		err = p.abandon(false)
		if err == nil && p.pkg != "" && p.pkg != rest {
			err = p.flushFailures()
		}
		p.pkg = rest
	case word == "Unit":
		p.sink.declareUnit(rest)
	case word == "PASS" && rest == "" && !running:
		err = p.abandon(false)
	case (word == "ok" || word == "FAIL") && packageSummary.MatchString(rest):
		return true, p.summary(word == "FAIL", rest, at)
	default:
		return false, nil
	}
	p.pastHeader = false
	return true, err
}

// benchmark reads a line that starts with a benchmark's name.
func (p *parser) benchmark(printed, rest string, at int, whole bool) error {
	figures, malformed := p.sink.parseResult(rest)
	next, after := cutField(rest)
	tabbed := strings.HasPrefix(strings.TrimLeft(rest, " "), "\t")
	running := p.open.awaitsFigures()
	meantAsResult := strings.Contains(rest, "/op") ||
		isCount(next) && (tabbed || !running && printed != "Benchmark" && (after != "" || !whole))
	if malformed != nil && !meantAsResult && !tabbed && (next != "" || running) {
		if !running && printed != "Benchmark" {
			p.sink.file.Warnf(at, "passed over %.80q, which starts like a result but has no figures", printed+rest)
		}
		return nil
	}
	if err := p.abandon(false); err != nil {
		return err
	}
	if malformed == nil && tabbed && whole && !strings.HasPrefix(after, "\t") && !strings.Contains(rest, "/op") {
		p.open = &opened{printed: printed, line: at, running: true, doubtful: slices.Clone(figures)} // Go would have put a tab
		return nil
	} else if malformed == nil {
		return p.result(printed, figures, at, whole)
	}
	p.open = &opened{printed: printed, line: at, running: tabbed || next != ""}
	switch {
	case !p.open.running:
		p.announced = printed
		return nil
	case next == "---":
		return p.outcome(after, at)
	case meantAsResult:
		p.open.malformed = p.sink.file.At(at).Errorf("%.80s: %w", printed, malformed)
	}
	return p.logText(rest, at, whole)
}

// logText reads any other line, which may hold the open benchmark's figures.
func (p *parser) logText(line string, at int, whole bool) error {
	text := strings.TrimSpace(line)
	if p.crash == "" && crashLine.MatchString(text) {
		p.crash = text
	}
	if isIndentedLog(line) {
		if p.open != nil {
			p.open.lastLog = text
		}
		return nil
	}
	first, rest := cutField(line)
	timed := strings.Contains(line, " ns/op")
	if p.open == nil || !p.open.running && !isCount(first) {
		if timed {
			p.sink.file.Warnf(at, "passed over %.80q, which has figures but does not start with a benchmark's name", text)
		}
		return nil
	}
	figures, malformed := p.sink.parseResult(line)
	if malformed == nil && (timed || strings.HasPrefix(rest, "\t")) {
		return p.result(p.open.printed, figures, at, whole)
	}
	if figures, found := p.sink.parseAfterLog(line); found {
		return p.result(p.open.printed, figures, at, whole)
	}
	if timed && isCount(first) && p.open.malformed == nil {
		p.open.running, p.open.malformed = true, p.sink.file.At(at).Errorf("%.80s: %w", p.open.printed, malformed)
	}
	return nil
}

// isIndentedLog knows the output of b.Log, which starts "    file.go:12: ".
func isIndentedLog(line string) bool {
	first, _ := cutField(line)
	return strings.HasPrefix(line, " ") && strings.Contains(first, ".go:")
}

func (p *parser) result(printed string, figures []figure, at int, whole bool) error {
	if len(figures) == 0 {
		p.open = &opened{printed: printed, line: at, running: true, stopped: true}
		return nil
	}
	if !whole && endsInCutUnit(figures) {
		return p.sink.file.At(at).Errorf("%.80s: the output is cut short in the middle of a unit", printed)
	}
	p.open, p.crash, p.pastHeader = nil, "", true
	if err := p.flushFailures(); err != nil {
		return err
	}
	name, procs := goname.Split(printed)
	return p.sink.observe(p.machine, name, goname.Parameters{Package: p.pkg, Procs: procs}, figures, at)
}

// abandon closes a benchmark whose figures never came. An announced one is a
// failure only if nothing came after it.
func (p *parser) abandon(last bool) error {
	open := p.open
	p.open = nil
	if open == nil || !open.running && !last {
		return nil
	}
	switch {
	case p.crash != "":
	case open.malformed != nil:
		return open.malformed
	case open.doubtful != nil:
		return p.result(open.printed, open.doubtful, open.line, true)
	case open.stopped:
		p.fail(open.failure(events.StatusSkipped, "skipped"))
		return nil
	}
	f := open.failure(events.StatusError, crashReason(p.crash))
	f.message = cmp.Or(p.crash, f.message)
	p.sink.file.Warnf(open.line, "%.80s started and gave no result; it is recorded as an error (%s)", open.printed, f.reason)
	p.fail(f)
	return nil
}
