package catch2

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Columns are found from the right, since their widths differ between versions.
// A comma is taken into a number so that it is refused and not lost.
const duration = `(-?(?:\d[\d.,]*(?:e[-+]?\d+)?|nan|inf)) (ns|us|µs|ms|s|m)`

var (
	// Its last column is the time that the run is expected to take, unless it is the only line.
	countsLine  = regexp.MustCompile(`^(?:(.*?) +)?(\d{1,18}) +(\d{1,18}) +` + duration + `(?: +Benchmark failed \((.*))?$`)
	figuresLine = regexp.MustCompile(`^(?:(.*?) +)?` + duration + ` +` + duration + ` +` + duration + `$`)
	failureLine = regexp.MustCompile(`^(.*?) *Benchmark failed \((.*)$`)

	timeUnits = map[string]*units.Unit{
		"ns": nanoseconds, "us": units.Lookup("us"), "µs": units.Lookup("us"), "ms": units.Lookup("ms"), "s": units.Lookup("s"), "m": units.Lookup("min"),
	}
)

// tableRow is the lines of one benchmark so far: its counts, its mean and its
// standard deviation, with its name wrapped before or beside them.
type tableRow struct {
	line   int
	pieces []string
	// padded is the pieces that spaces follow, as they do in the table and not in what a test prints.
	padded    []string
	counted   bool
	procedure row.Procedure
	// figures has a value and its two bounds for the mean, and then for the standard deviation.
	figures []figure
	failure *string
}

type figure struct {
	value jsonstream.Number
	unit  *units.Unit
}

// maxNameLines is about what the longest name allowed would take.
const maxNameLines = 128

func (c *console) complete() bool {
	return c.pending.failure != nil || len(c.pending.figures) == 6 || c.meanOnly && c.pending.counted
}

func (c *console) readRow(number int, line string, padded bool) error {
	p := &c.pending
	if line == "" {
		if p.counted && !c.complete() {
			return nil
		}
		return c.flush()
	}
	if p.line == 0 {
		p.line = number
	}
	piece := line
	if m := figuresLine.FindStringSubmatch(line); m != nil {
		if !p.counted {
			return c.file.At(number).Errorf("these figures follow no line of samples and iterations")
		}
		for piece, m = m[1], m[2:]; len(m) > 0; m = m[2:] {
			p.figures = append(p.figures, figure{jsonstream.Number(m[0]), timeUnits[m[1]]})
		}
	} else if m := countsLine.FindStringSubmatch(line); m != nil {
		if p.counted {
			return c.file.At(p.line).Errorf("%.80q lacks its mean or its standard deviation", p.name(c.width))
		}
		piece, p.counted = m[1], true
		p.procedure.Repetitions, _ = strconv.ParseInt(m[2], 10, 64) // 18 digits always fit
		p.procedure.Iterations, _ = strconv.ParseInt(m[3], 10, 64)
		if m[6] != "" {
			p.failure = &m[6]
		} else if c.meanOnly {
			p.figures = []figure{{jsonstream.Number(m[4]), timeUnits[m[5]]}}
		}
	} else if m := failureLine.FindStringSubmatch(line); m != nil {
		piece, p.failure = m[1], &m[2]
	} else if p.counted || len(line) > c.width || len(p.pieces) == maxNameLines {
		c.file.Warnf(number, "passed over %.60q, which is no part of the table", strings.TrimSpace(line))
		if len(p.pieces) == 0 && !p.counted {
			p.line = 0
		}
		return nil
	}
	if padded && len(p.padded) < len(p.pieces) && len(p.figures) < 3 {
		c.file.Warnf(p.line, "passed over text before line %d, which is no part of the table", number)
		p.pieces = slices.Clone(p.padded)
	}
	piece = strings.TrimSpace(piece)
	if piece != "" {
		p.pieces = append(p.pieces, piece)
		if padded {
			p.padded = append(p.padded, piece)
		}
	}
	if c.complete() {
		return c.flush()
	}
	return nil
}

// flush adds the pending benchmark, if there is one.
func (c *console) flush() error {
	p, complete := c.pending, c.complete()
	c.pending = tableRow{}
	switch {
	case p.line == 0:
		return nil
	case !complete && p.counted:
		return c.file.At(p.line).Errorf("%.80q lacks its mean or its standard deviation", p.name(c.width))
	case !complete:
		c.file.Warnf(p.line, "passed over %.80q, which has no figures", p.name(c.width))
		return nil
	}
	r := newRow(c.file, c.report, p.line, p.name(c.width), c.heading)
	in := c.testCase()
	if p.failure != nil {
		result := r.Expect(nanoseconds)
		result.Fail("failed")
		in.results = append(in.results, result)
		r.Describe(nil, info{Message: strings.TrimSuffix(*p.failure, ")")})
		return r.Err()
	}
	mean := p.figures[0]
	result := r.Expect(mean.unit)
	in.results = append(in.results, result)
	r.Estimate(mean.unit, "mean", mean.value)
	if len(p.figures) == 6 {
		result.Add(interval(r, "mean", p.figures[1], p.figures[2])...)
		r.Statistic(p.figures[3].unit, "stddev", p.figures[3].value)
		result.Add(interval(r, "stddev", p.figures[4], p.figures[5])...)
	}
	r.Describe(p.procedure, nil)
	return r.Err()
}

// interval has no level, which the console does not print. Its bounds may differ in unit.
func interval(r *row.Row, statistic string, lower, upper figure) []events.Summary {
	low, hasLow := r.Number(lower.unit, "lower bound", lower.value)
	high, hasHigh := r.Number(upper.unit, "upper bound", upper.value)
	if !hasLow || !hasHigh {
		return nil
	}
	return []events.Summary{harness.Interval(statistic, 0, low, high)}
}

// name undoes Catch2's wrapping, which drops a space, breaks at punctuation, or
// else adds a hyphen. Beside punctuation a space is assumed only among other words.
func (p *tableRow) name(width int) string {
	const after, before = `])}>.,:;*+-=&/\`, "[({<|"
	pieces := slices.Clone(p.pieces)
	for i := 0; i+1 < len(pieces); i++ {
		piece := pieces[i]
		body, last := piece[:len(piece)-1], piece[len(piece)-1:]
		switch {
		case last == "-" && len(piece) == width-2 && !strings.ContainsAny(body, " "+after):
			pieces[i] = body
		case strings.Contains(piece, " ") || !strings.Contains(after, last) && !strings.Contains(before, pieces[i+1][:1]):
			pieces[i] += " "
		}
	}
	return strings.Join(pieces, "")
}
