package gab

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// The action stores every row of Google Benchmark as a bench: each repetition under the
// benchmark's name, and each aggregate under that name with a suffix.

// repeatedBenchmarks finds those with aggregates. A benchmark may itself be named X_mean, but then has no X_stddev.
func repeatedBenchmarks(benches []bench) map[string]bool {
	names, repeated := map[string]bool{}, map[string]bool{}
	for _, b := range benches {
		names[b.Name] = true
	}
	for name := range names {
		if base, ok := strings.CutSuffix(name, "_mean"); ok && base != "" && names[base+"_stddev"] {
			repeated[base] = true
		}
	}
	return repeated
}

// isComplexity knows the rows of a fit, which have no time and so no value.
func isComplexity(in *bench) bool {
	return plain(in.Value) == "" && (strings.HasSuffix(in.Name, "_BigO") || strings.HasSuffix(in.Name, "_RMS"))
}

// splitAggregate returns no aggregate for a repetition.
func (b *builder) splitAggregate(written string) (name, aggregate string) {
	if i := strings.LastIndexByte(written, '_'); i >= 0 && b.repeated[written[:i]] &&
		slices.Contains([]string{"mean", "median", "stddev", "cv", "min", "max"}, written[i+1:]) {
		return written[:i], written[i+1:]
	}
	return written, ""
}

// addRepeated adds a bench as the gbench format would: as a sample or a summary.
func (b *builder) addRepeated(in *bench, name, aggregate string, unit *units.Unit, value float64) error {
	workload := events.Workload{Name: events.Token(name)}
	if aggregate == "" {
		_, err := b.report.Observe(in.line, workload, unit, value)
		return err
	}
	result, err := b.report.Result(in.line, workload, unit)
	if err != nil {
		return err
	}
	switch aggregate {
	case "cv": // a fraction, whatever the unit says
		value, _, err = b.value(in, plain(in.Value), &units.Unit{})
		fallthrough
	case "stddev":
		result.Add(harness.Statistic(aggregate, value))
	default:
		result.Add(harness.Estimate(aggregate, value))
	}
	return err
}
