package gbench

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Console is the format "gbench-console". It gives the same series as the JSON, with fewer digits.
var Console = harness.Format{
	Name: "gbench-console", Detect: detectConsole, InLogs: true, Read: readConsole, Prefers: &Format,
	Hint: Format.Hint, Markers: []string{" Iterations"},
}

const printed = `(-?[\d.,]+(?:e[-+]?\d+)?|-?nan|-?inf)`

var (
	// The oldest versions have the unit in the heading.
	heading    = regexp.MustCompile(`(?m)^[ \t]*Benchmark[ \t]+Time(\(ns\))?[ \t]+CPU(?:\(ns\))?[ \t]+Iterations(.*)$`)
	timedRow   = regexp.MustCompile(`^(\S.*?)\s+` + printed + ` (\S{1,3})\s+` + printed + ` \S{1,3}\s+(\d+)(\s.*)?$`)
	bareRow    = regexp.MustCompile(`^(\S+)\s+(\d+)()\s+(\d+)\s+(\d+)(\s.*)?$`)
	startedRow = regexp.MustCompile(`^\S.*  [\d.]+ [num]?s(?:$|\s+[\d.]+(?: [num]?s?)?$)`)
	fittedRow  = regexp.MustCompile(`^(\S.*_(?:BigO|RMS))\s+` + printed + ` (\S+)\s+` + printed + ` `)
	stoppedRow = regexp.MustCompile(`^(\S.*?)\s+(ERROR OCCURRED|SKIPPED): '(.*?)'?$`)
	dateLine   = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S*$`)
)

func detectConsole(head []byte) bool {
	return bytes.Contains(head, []byte("Iterations")) && heading.Match(head)
}

// console holds what the latest heading says.
type console struct {
	started, bare bool
	// columns names the counters under --benchmark_counters_tabular.
	columns []string
}

func readConsole(f *harness.File) error {
	report := f.NewReport(f.Start.Line)
	report.Runner = &events.Runner{Name: "google-benchmark"}
	var c console
	var entries []*entry
	var date string
	lines := text.NewLines(f.Text, f.Start)
	for lines.Next() {
		line := strings.TrimSpace(string(lines.Text))
		switch m := heading.FindStringSubmatch(line); {
		case m != nil:
			c = console{true, m[1] != "", strings.Fields(strings.Replace(m[2], "UserCounters...", "", 1))}
		case !c.started && dateLine.MatchString(line):
			date = line
		case !c.started && strings.HasPrefix(line, "Run on ("):
			report.Time = row.Time(f, lines.Origin.Line, date)
		case c.started:
			if e := c.entry(line); e != nil {
				e.line, e.runName = lines.Origin.Line, e.name
				entries = append(entries, e)
				if err := c.check(f, e); err != nil {
					return err
				}
			} else if !lines.Whole && startedRow.MatchString(line) {
				return lines.Origin.Errorf("this row is cut short")
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	markOldAggregates(entries)
	markOwnStatistics(entries)
	for _, b := range group(f, entries) {
		if err := b.add(f, report); err != nil {
			return err
		}
	}
	return nil
}

// check looks for what the console cannot show.
func (c *console) check(f *harness.File, e *entry) error {
	const times = 2
	if e.figure("real_time") != "" && len(e.figures) < times+len(c.columns) {
		return f.At(e.line).Errorf("%.80q has fewer counters than its heading has words, as when a counter's name has a space; use %s", e.name, Format.Hint)
	}
	if e.figure("real_time") == "0.000" && !strings.HasSuffix(e.name, "_stddev") {
		f.Warnf(e.line, "%.80q took less than its time unit can show; the JSON has every digit", e.name)
	}
	return nil
}

// entry returns nil for a line that is no row.
func (c *console) entry(line string) *entry {
	m := timedRow.FindStringSubmatch(line)
	if m == nil && c.bare {
		m = bareRow.FindStringSubmatch(line)
	}
	if m != nil {
		e := &entry{name: m[1], timeUnit: m[3]}
		e.iterations, _ = strconv.ParseFloat(m[5], 64) // it is digits
		exponent := ""
		if m[3] == "%" {
			e.timeUnit, e.aggregateUnit, exponent = "", "percentage", "e-2"
		}
		e.figures = []figure{{name: "real_time", value: number(m[2], exponent)}, {name: "cpu_time", value: number(m[4], exponent)}}
		c.addCounters(e, m[6])
		return e
	}
	if m := stoppedRow.FindStringSubmatch(line); m != nil {
		return &entry{name: m[1], failed: m[2] != "SKIPPED", skipped: m[2] == "SKIPPED", message: m[3]}
	}
	if m := fittedRow.FindStringSubmatch(line); m != nil && m[3] == "%" {
		return &entry{name: m[1], figures: []figure{{name: "rms", value: number(m[2], "e-2")}}}
	} else if m != nil {
		return &entry{name: m[1], bigO: m[3], figures: []figure{{name: "real_coefficient", value: number(m[2], "")}, {name: "cpu_coefficient", value: number(m[4], "")}}}
	}
	return nil
}

// number takes a comma for the decimal mark, since printf groups no digits.
func number(written, exponent string) jsonstream.Number {
	if strings.HasSuffix(written, "nan") {
		return "NaN"
	} else if strings.ContainsAny(written, "ei") {
		exponent = ""
	}
	return jsonstream.Number(strings.Replace(written, ",", ".", 1) + exponent)
}

const counterValue = printed + `([kKMGTPEZY]i?|[munpfazy%])?`

var (
	namedCounter = regexp.MustCompile(`^\s*([^=]+)=` + counterValue + `(?:/s|s)?(?:\s|$)`)
	cellCounter  = regexp.MustCompile(`^\s*()` + counterValue + `(?:/s|s)?(?:\s|$)`)
	// Before version 1.5, the two throughputs are no counters.
	oldRate  = regexp.MustCompile(`^\s*()` + counterValue + ` ?(B|items)/s(?:\s|$)`)
	oldNames = map[string]string{"B": "bytes_per_second", "items": "items_per_second"}
)

func (c *console) addCounters(e *entry, rest string) {
	for i := 0; ; i++ {
		m := oldRate.FindStringSubmatch(rest)
		isOld := m != nil
		switch {
		case isOld:
			m[1] = oldNames[m[4]]
		case i < len(c.columns):
			m = cellCounter.FindStringSubmatch(rest)
			if m != nil {
				m[1] = c.columns[i]
			}
		case len(c.columns) == 0:
			m = namedCounter.FindStringSubmatch(rest)
		}
		// Counters are printed in the order of their names, so what breaks it is the label.
		if m == nil || !isOld && i > 0 && m[1] <= e.figures[len(e.figures)-1].name {
			e.label = strings.TrimSpace(rest)
			return
		}
		// These count in 1024s, also where an older version prints k, M or G.
		binary := isOld || m[1] == "bytes_per_second" || strings.HasSuffix(m[3], "i")
		e.figures, rest = append(e.figures, figure{name: m[1], value: scaled(m[2], m[3], binary)}), rest[len(m[0]):]
	}
}

func scaled(written, prefix string, binary bool) jsonstream.Number {
	switch prefix {
	case "":
		return number(written, "")
	case "%":
		return number(written, "e-2")
	}
	power := cmp.Or(strings.IndexByte("KMGTPEZY", prefix[0])+1, strings.IndexByte("k", prefix[0])+1, -strings.IndexByte("munpfazy", prefix[0])-1)
	if value, err := strconv.ParseFloat(string(number(written, "")), 64); err == nil && binary {
		return jsonstream.Number(strconv.FormatFloat(math.Ldexp(value, 10*power), 'g', -1, 64))
	}
	return number(written, "e"+strconv.Itoa(3*power))
}

// markOwnStatistics finds a program's own aggregates. They follow the library's, and count the same repetitions.
func markOwnStatistics(entries []*entry) {
	for i := 1; i < len(entries); i++ {
		e, before := entries[i], entries[i-1]
		name, ok := strings.CutPrefix(e.name, before.runName+"_")
		if ok && e.aggregate == "" && before.aggregate != "" && e.iterations == before.iterations {
			e.runName, e.aggregate = before.runName, name
		}
	}
}
