package asv

import (
	"fmt"
	"maps"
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

// maxImplied bounds the failures that a file states with a single null, since a
// few parameters can make a product of any size.
const maxImplied = 100_000

var (
	wallTime = units.Lookup("s")
	// kinds are asv's rules for the names of benchmarks. Only benchmarks.json has the unit of any other.
	kinds = []struct {
		name *regexp.Regexp
		unit *units.Unit
	}{
		{regexp.MustCompile(`^(?:time_|timeraw_|Time[A-Z_]|Timeraw[A-Z_])`), wallTime},
		{regexp.MustCompile(`^(?:mem_|Mem[A-Z_])`), units.Lookup("B")},
		{regexp.MustCompile(`^(?:peakmem_|PeakMem[A-Z_])`), units.Lookup("B").Named("peak-rss")},
	}
)

func unitOf(name string) *units.Unit {
	for _, kind := range kinds {
		if kind.name.MatchString(name[strings.LastIndexByte(name, '.')+1:]) {
			return kind.unit
		}
	}
	return units.Lookup("")
}

type builder struct {
	file        *harness.File
	report      *harness.Report
	environment map[string]string
	// spare is what is left of maxImplied.
	spare int
}

type info struct {
	// Version is asv's hash of the benchmark's code.
	Version string `json:"benchmark_version,omitzero"`
}

func (b *builder) add(line int, name string, bench *benchmark) error {
	origin, count := b.file.At(line), 1
	for _, values := range bench.Params {
		count *= len(values)
		if count > events.MaxBatchEvents {
			return origin.Errorf("the parameters of %.80q have more than %d combinations", name, events.MaxBatchEvents)
		}
	}
	if len(bench.Result) == 0 {
		b.spare -= count - 1
		if b.spare < 0 {
			return origin.Errorf("with %.80q, more than %d combinations of parameters have no result", name, maxImplied)
		}
	} else if len(bench.Result) != count {
		return origin.Errorf("%.80q has %d results for %d combinations of parameters", name, len(bench.Result), count)
	}
	unit := unitOf(name)
	for i := range count {
		parameters, size := b.parameters(bench.Params, i)
		if size > events.MaxNameBytes {
			return origin.Errorf("the parameters of %.80q are longer than %d bytes", name, events.MaxNameBytes)
		}
		if bench.Version != "" { // asv compares no results across versions
			parameters["version"] = fmt.Sprintf("%.12s", bench.Version)
		}
		r := row.New(b.file, b.report, line, name, parameters)
		bench.addFigures(r, unit, i)
		procedure := row.Procedure{Iterations: integer(bench.Number.at(i)), Repetitions: integer(bench.Repeat.at(i))}
		r.Describe(procedure, info{row.Clip(bench.Version)})
		if err := r.Err(); err != nil {
			return err
		}
	}
	return nil
}

// parameters returns combination i, in which the last parameter varies fastest, and its size in bytes.
// Their own names are only in benchmarks.json, so they get those that asv gives unnamed ones.
func (b *builder) parameters(params [][]string, i int) (parameters map[string]string, size int) {
	parameters = maps.Clone(b.environment)
	for n, values := range slices.Backward(params) {
		parameters["param"+strconv.Itoa(n+1)] = address.ReplaceAllString(values[i%len(values)], ">")
		i /= len(values)
	}
	for name, value := range parameters {
		size += len(name) + len(value)
	}
	return parameters, size
}

// address ends the repr of an object, and differs from run to run. asv itself now removes it.
var address = regexp.MustCompile(` at 0x[0-9a-fA-F]+>`)

func (b *benchmark) addFigures(r *row.Row, unit *units.Unit, i int) {
	result := r.Expect(unit)
	var samples column
	if i < len(b.Samples) {
		samples = b.Samples[i]
	}
	switch value := b.Result.at(i); {
	case value == "":
		result.Fail("failed")
		return
	case value == "NaN":
		result.Skip("skipped")
		return
	case unit == wallTime || len(samples) > 0 || b.Q25.at(i) != "":
		r.Observe(unit, samples...)
		r.Estimate(unit, "median", value)
	default: // it was measured once
		r.Observe(unit, value)
	}
	r.Estimate(unit, "mean", b.Mean.at(i))
	r.Estimate(unit, "min", b.Min.at(i))
	r.Estimate(unit, "max", b.Max.at(i))
	r.Statistic(unit, "stddev", b.Stddev.at(i))
	r.Statistic(unit, "q1", b.Q25.at(i))
	r.Statistic(unit, "q3", b.Q75.at(i))
	// With too few samples the interval is everything.
	if b.High.at(i) != "Infinity" {
		r.Interval(unit, "median", 0.99, b.Low.at(i), b.High.at(i))
	}
}

// integer returns 0, which is left out, for what is not a count.
func integer(n jsonstream.Number) int64 {
	count, err := strconv.ParseInt(string(n), 10, 64)
	if err != nil {
		return 0
	}
	return count
}
