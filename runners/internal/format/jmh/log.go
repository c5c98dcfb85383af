package jmh

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

// runLog reads what JMH prints while it runs: each benchmark's full name, threads and samples, and its failure.
type runLog struct {
	table   *table
	version string
	// next gathers the settings that come before a name.
	next    benchmark
	current *listed
	// measuring is false during a warm-up. due says that an iteration's score has not come yet.
	measuring, due bool
	// waiting holds the benchmarks that have no row yet, by rowKey. The first filed of the table's have been put there.
	waiting map[string][]*listed
	filed   int
}

var (
	modes = map[string]string{"Throughput": "thrpt", "Average time": "avgt", "Sampling time": "sample", "Single shot invocation time": "ss"}

	leadingCount = regexp.MustCompile(`^\d+`)
	batchSize    = regexp.MustCompile(`(\d+) calls per op`)
	paramName    = regexp.MustCompile(`(?:^|, )([\w$]+) = `)
	iteration    = regexp.MustCompile(`^Iteration +\d+: ?`)
	scoreLine    = regexp.MustCompile(`^(?:(\S+): +)?(` + figure + `)(?: \S*\(99[.,]9%\) +\S+)? +(\S+)$`)
)

func (l *runLog) line(n int, line string) {
	if setting, ok := strings.CutPrefix(line, "# "); ok {
		name, value, _ := strings.Cut(setting, ": ")
		l.measuring = false
		l.setting(n, name, value)
		return
	}
	if l.current == nil {
		return
	}
	if label := iteration.FindString(line); label != "" {
		line, l.measuring, l.due = line[len(label):], true, true
	}
	switch {
	case strings.Contains(line, "<failure>") || strings.HasPrefix(line, "<forked VM failed"):
		l.current.failure, l.measuring = "failed", false
	case strings.HasPrefix(line, "Result"):
		l.measuring = false
	case l.measuring:
		l.score(line)
	}
}

func (l *runLog) score(line string) {
	m := scoreLine.FindStringSubmatch(line)
	if m == nil || (m[1] == "") != l.due || m[2] == notANumber {
		return
	}
	l.due = false
	metric := l.current.metric(m[1])
	if metric.Raw == nil {
		metric.Raw = make([][]jsonstream.Number, 1)
	}
	metric.Unit, metric.Raw[0] = m[3], append(metric.Raw[0], decimal(m[2]))
}

func (l *runLog) setting(n int, name, value string) {
	switch name {
	case "JMH version":
		l.version, _, _ = strings.Cut(value, " ")
	case "Threads":
		l.next.Threads, _ = strconv.Atoi(leadingCount.FindString(value)) // unknown counts as one
	case "Measurement":
		if m := batchSize.FindStringSubmatch(value); m != nil {
			l.next.BatchSize, _ = strconv.Atoi(m[1])
		}
	case "Benchmark mode":
		title, _, _ := strings.Cut(value, ",")
		l.next.Mode = modes[title]
	case "Benchmark":
		l.next.Name, l.next.Params = value, map[string]any{}
		l.current, l.next = &listed{benchmark: l.next, line: n, failure: "no-result"}, benchmark{}
		l.table.all = append(l.table.all, l.current)
	case "Parameters":
		value = strings.TrimSuffix(strings.TrimPrefix(value, "("), ")")
		names, values := paramName.FindAllStringSubmatch(value, -1), paramName.Split(value, -1)
		for i := 0; l.current != nil && i < len(names) && i+1 < len(values); i++ {
			l.current.Params[names[i][1]] = values[i+1]
		}
	}
}

// take returns the logged benchmark that a primary row is of, or nil.
func (l *runLog) take(r tableRow) *listed {
	for _, b := range l.table.all[l.filed:] {
		if key := rowKey(b.Name, b.Mode, b.Params); b.failure != "" {
			l.waiting[key] = append(l.waiting[key], b)
		}
	}
	l.filed = len(l.table.all)
	key := rowKey(r.name, r.mode, r.params)
	queue := l.waiting[key]
	if len(queue) == 0 {
		return nil
	}
	l.waiting[key] = queue[1:]
	return queue[0]
}

// rowKey leaves out the package, which the table shortens. Namesakes come in the same order in both.
func rowKey(name, mode string, params map[string]any) string {
	parts := strings.Split(name, ".")
	return fmt.Sprint(parts[max(len(parts)-2, 0):], mode, params)
}
