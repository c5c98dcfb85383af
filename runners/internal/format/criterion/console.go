package criterion

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var (
	startLine = regexp.MustCompile(`^Benchmarking (.+): Warming up for \d`)
	// Criterion pads the label to a fixed width, which log text does not.
	figureLine = regexp.MustCompile(`^(?:(.*\S)\s+)?(time:   |thrpt:  )\[(.*)$`)
	// A pasted log may have lost that padding.
	wholeLine = regexp.MustCompile(`^(?:(.*\S)\s+)?(time: |thrpt: ) *\[((?:[\d.,]+ [^\s\d\]]+ ?){3}\])$`)
	// verboseLine is a line of --verbose.
	verboseLine = regexp.MustCompile(`^(mean|median) +\[([^\]]+)\] +(std\. dev\.|med\. abs\. dev\.) +\[([^\]]+)\]$`)
)

// benchmark is what the console says of one benchmark.
type benchmark struct {
	line int
	name string
	// estimates holds the time and then the throughputs. It is empty for a benchmark that did not end.
	estimates []estimate
	intervals []interval
	panicked  bool
}

// console collects benchmarks until the end of the log, since a message may replace any of them.
type console struct {
	file       *harness.File
	benchmarks []*benchmark
	// running holds those that have started, and have no time yet. Progress goes
	// to stderr and results to stdout, so a log may have them out of step.
	running        map[string]*benchmark
	started, timed *benchmark
	// previous is the last line that may be a long name.
	previous string
	margin   margin
}

func newConsole(f *harness.File) *console {
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	return &console{file: f, running: map[string]*benchmark{}, margin: firstMargin(string(head))}
}

func (c *console) line(n int, line string) error {
	line = strings.ReplaceAll(line, "\u00a0", " ") // as copied from a web page
	if c.margin.learn(line, c.previous) {
		c.previous = strings.TrimSpace(c.margin.cut(c.previous))
	}
	line = strings.TrimSpace(c.margin.cut(line))
	if strings.Contains(line, "time: ") || strings.Contains(line, "thrpt: ") {
		m := figureLine.FindStringSubmatch(line)
		if m == nil {
			m = wholeLine.FindStringSubmatch(line)
		}
		if m != nil {
			return c.figures(n, m[1], strings.HasPrefix(m[2], "time"), m[3])
		}
	}
	if m := startLine.FindStringSubmatch(line); m != nil {
		var err error
		c.started, err = c.add(n, m[1])
		c.running[m[1]] = c.started
		return err
	}
	if m := verboseLine.FindStringSubmatch(line); m != nil && c.timed != nil {
		c.timed.intervals = append(c.timed.intervals, interval{m[1], m[2]}, interval{m[3], m[4]})
		return nil
	}
	switch panicked := strings.Contains(line, "panicked at"); {
	case c.started != nil && len(c.started.estimates) == 0:
		c.started.panicked = c.started.panicked || panicked || strings.HasPrefix(line, "error: ")
	case panicked && c.timed != nil:
		c.file.Failf(n, "the program panicked after %.80q, so later benchmarks may not have run", c.timed.name)
	}
	if line != "" && !strings.HasPrefix(line, "Benchmarking ") && !strings.HasPrefix(line, "Warning: ") {
		c.previous = line
	}
	return nil
}

func (c *console) add(n int, name string) (*benchmark, error) {
	if len(c.benchmarks) == events.MaxBatchEvents {
		return nil, c.file.At(n).Errorf("more than %d benchmarks; split the file", events.MaxBatchEvents)
	}
	b := &benchmark{line: n, name: name}
	c.benchmarks = append(c.benchmarks, b)
	return b, nil
}

// figures reads a "time:" or "thrpt:" line from after its bracket.
func (c *console) figures(n int, name string, isTime bool, rest string) error {
	inside, _, closed := strings.Cut(rest, "]")
	if strings.Contains(inside, "%") { // a change from Criterion's own baseline
		return nil
	}
	words := strings.Fields(inside)
	if !closed || len(words) != len(estimate{}.words) {
		return c.file.At(n).Errorf("expected three figures with their units; this line is damaged or cut short: %.80q", "["+rest)
	}
	if isTime {
		if err := c.resolve(n, name); err != nil {
			return err
		}
	} else if c.timed == nil {
		return c.file.At(n).Errorf("this throughput follows no time")
	}
	c.timed.estimates = append(c.timed.estimates, estimate{[6]string(words)})
	return nil
}

const longestInlineName = 23

// resolve finds the benchmark that a time belongs to. A long name is on an earlier line.
func (c *console) resolve(n int, name string) (err error) {
	if name == "" {
		name = c.previous
		if c.running[name] == nil && c.started != nil && len(c.started.estimates) == 0 {
			name = c.started.name
		} else if c.running[name] == nil && name != "" && len(name) <= longestInlineName {
			c.file.Warnf(n, "%q is taken for the name, but Criterion puts only longer ones on a line of their own", name)
		}
	}
	c.timed, c.previous = c.running[name], ""
	if c.timed == nil {
		c.timed, err = c.add(n, name)
		return err
	}
	c.timed.line = n
	delete(c.running, name)
	return nil
}

// end adds the benchmarks that no message has given in full.
func (c *console) end(report *harness.Report, messaged map[string]bool) error {
	for _, b := range c.benchmarks {
		if messaged[b.name] {
			continue
		}
		r := row.New(c.file, report, b.line, b.name, nil)
		switch {
		case len(b.estimates) > 0:
			b.addFigures(r)
		case b.panicked:
			r.Expect(units.Lookup("ns")).Fail("failed")
		case b == c.started:
			r.Refuse("has no result: the output is cut short")
		default:
			r.Expect(units.Lookup("ns")).Fail("no-result")
		}
		if err := r.Err(); err != nil {
			return err
		}
	}
	return nil
}
