// Package benchmarkjs reads the lines that Benchmark.js makes of its benchmarks, such as "fib(20) x
// 12,146 ops/sec ±0.32% (96 runs sampled)".
package benchmarkjs

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "benchmarkjs".
var Format = harness.Format{
	Name: "benchmarkjs", Detect: detect, InLogs: true, Read: read,
	Hint:    "suite.on('cycle', e => console.log(String(e.target)))",
	Signs:   []string{" ops/sec", " runs sampled)", "Fastest is "},
	Markers: []string{" sampled)"},
}

var (
	// The name is greedy, since it may hold " x ". Consoles mangle "±" in many ways.
	resultLine = regexp.MustCompile(`^(.*) x +(\S.*?) ops/sec +[^\d\s]*? ?(NaN|Infinity|\d[\d.,]*)% +\((\d{1,9}) runs? sampled\)\s*$`)
	damaged    = regexp.MustCompile(` x +\d[\d.,]* ops/sec`)
	cutShort   = regexp.MustCompile(` x +\d[\d.,]*(?: (?:o|op|ops|ops/|ops/s|ops/se)?)?$`)
	// A benchmark that throws prints its name, ": " and the error's enumerable members, often none.
	failureLine = regexp.MustCompile(`^(\S.*?): +((?:\w*Error\b|(?:name|message|code|errno|generatedMessage): ).*)?$`)

	rate = units.Lookup("ops/sec")
)

func detect(head []byte) bool {
	for line := range strings.Lines(string(head)) {
		if strings.Contains(line, " sampled)") && resultLine.MatchString(line) {
			return true
		}
	}
	return false
}

type failure struct {
	line          int
	name, message string
}

type info struct {
	Message string `json:"message,omitzero"`
}

// maxWaiting bounds the lines held in a log that only looks like failures.
const maxWaiting = 10_000

type reader struct {
	file   *harness.File
	report *harness.Report
	// A failure looks much like log text, so it counts only in an unbroken run
	// of lines that has a result. Until then it waits.
	inResults bool
	waiting   []failure
	// doubtful is the last line since a result that ends in a colon, and was not taken for a failure.
	doubtful int
}

func read(f *harness.File) error {
	r := reader{file: f, report: f.NewReport(f.Start.Line)}
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	margin := findMargin(string(head))
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		if margin != nil {
			lines.Text = lines.Text[len(margin.Find(lines.Text)):]
		}
		if err := r.line(lines); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (r *reader) line(lines *text.Lines) error {
	line, n := string(lines.Text), lines.Origin.Line
	if strings.Contains(line, " ops/sec") {
		if m := resultLine.FindStringSubmatch(line); m != nil {
			if r.doubtful > 0 && len(r.waiting) == 0 {
				r.file.Warnf(r.doubtful, "passed over as a heading; a benchmark that threw can look the same")
			}
			r.inResults, r.doubtful = true, 0
			if err := r.addFailures(); err != nil {
				return err
			}
			return r.addResult(n, strings.TrimSpace(m[1]), m[2], m[3], m[4])
		}
		if damaged.MatchString(line) {
			return lines.Origin.Errorf("this result is damaged or cut short: %.120q", line)
		}
	}
	if !lines.Whole && cutShort.MatchString(line) {
		return lines.Origin.Errorf("this result is cut short: %.120q", line)
	}
	m := failureLine.FindStringSubmatch(line)
	if strings.HasSuffix(strings.TrimSpace(line), ":") && !r.report.Empty() && (m == nil || !r.inResults) {
		r.doubtful = n
	}
	if m == nil || len(r.waiting) == maxWaiting {
		r.inResults, r.waiting = false, r.waiting[:0]
		return nil
	}
	r.waiting = append(r.waiting, failure{n, strings.TrimSpace(m[1]), m[2]})
	if r.inResults {
		return r.addFailures()
	}
	return nil
}

func (r *reader) addFailures() error {
	for _, failed := range r.waiting {
		if failed.message == "" {
			r.file.Warnf(failed.line, "%.80q is read as a benchmark that threw; a heading can look the same", failed.name)
		}
		bench := row.New(r.file, r.report, failed.line, failed.name, nil)
		bench.Expect(rate).Fail("failed")
		bench.Describe(nil, info{failed.message})
		if err := bench.Err(); err != nil {
			return err
		}
	}
	r.waiting = r.waiting[:0]
	return nil
}

func (r *reader) addResult(line int, name, hertz, margin, runs string) error {
	bench := row.New(r.file, r.report, line, name, nil)
	metric := bench.Expect(rate)
	samples, _ := strconv.Atoi(runs) // the pattern allows nine digits
	if samples == 0 {
		metric.Fail("no-samples")
		return bench.Err()
	}
	bench.Describe(row.Procedure{Repetitions: int64(samples)}, nil)
	if mean, ok := bench.Number(rate, "rate", bench.Ungroup(hertz)); ok {
		metric.Add(harness.Estimate("mean", mean))
		percent, ok := bench.Number(rate, "margin of error", bench.Ungroup(margin))
		if spread := mean / 100 * percent; ok && !math.IsInf(spread, 0) {
			metric.Add(harness.Statistic("margin-of-error", spread))
		}
	}
	return bench.Err()
}
