package gab

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// bench is one figure. Writers differ on whether its fields are strings or numbers.
type bench struct {
	Name  string         `json:"name"`
	Unit  *string        `json:"unit"`
	Value jsontext.Value `json:"value"`
	Range jsontext.Value `json:"range"`
	Extra jsontext.Value `json:"extra"`

	line int
}

// info is what a bench says that has no field of its own in a result.
type info struct {
	Value string `json:"value,omitzero"`
	Range string `json:"range,omitzero"`
	Extra string `json:"extra,omitzero"`
}

func (i info) object() (events.Object, error) {
	if i == (info{}) {
		return events.Object{}, nil
	}
	return events.NewObject(i)
}

// plain returns a string without its quotes, null as "", and other values as JSON.
func plain(v jsontext.Value) string {
	if v.Kind() == 'n' {
		return ""
	} else if v.Kind() != '"' {
		return string(v)
	}
	return strings.TrimSpace(events.Member{JSON: string(v)}.Text())
}

// builder adds the benches of one entry to its report.
type builder struct {
	file   *harness.File
	report *harness.Report
	tool   string
	// repeats counts the results that share a workload and a quantity.
	repeats map[*harness.Result]int
	golang  goState
	// repeated holds the benchmarks of Google Benchmark that have aggregates.
	repeated map[string]bool
}

func (e *entry) addResults(f *harness.File, report *harness.Report) error {
	b := builder{file: f, report: report, tool: e.tool, repeats: map[*harness.Result]int{}}
	if e.tool == "googlecpp" {
		b.repeated = repeatedBenchmarks(e.benches)
	}
	for i := range e.benches {
		if err := b.add(&e.benches[i]); err != nil {
			return text.Locate(f.At(e.benches[i].line), err)
		}
	}
	return nil
}

func (b *builder) add(in *bench) error {
	switch {
	case strings.TrimSpace(in.Name) == "":
		return errors.New(`the bench has no "name"`)
	case b.tool == "googlecpp" && isComplexity(in):
		return nil
	case in.Value == nil:
		return fmt.Errorf(`%.80q has no "value"`, in.Name)
	case in.Unit == nil:
		return fmt.Errorf(`%.80q has no "unit"`, in.Name)
	case b.tool == "go":
		return b.addGo(in)
	}
	unit := b.unit(strings.TrimSpace(*in.Unit))
	value, ok, err := b.value(in, plain(in.Value), unit)
	if !ok {
		return err
	}
	if name, aggregate := b.splitAggregate(in.Name); b.repeated[name] {
		return b.addRepeated(in, name, aggregate, unit, value)
	}
	estimator, rest := cmp.Or(estimators[b.tool], "reported"), info{Range: plain(in.Range), Extra: plain(in.Extra)}
	// The action stores 1/mean for pytest-benchmark, which itself reports times.
	if unit.Original == "iter/sec" && (b.tool == "pytest" || b.tool == "" && strings.HasPrefix(rest.Extra, "mean: ")) && value > 0 {
		unit = &units.Unit{Original: unit.Original, Quantity: units.WallTime}
		value, estimator, rest.Value = 1/value, "mean", plain(in.Value)
	}
	detail := &harness.Detail{Summaries: []events.Summary{{
		Type: events.SummaryEstimate, Source: events.ProducerSource, Value: &value,
		Estimator: &events.Estimator{Name: estimator, MethodVersion: "gab/v1", InputLevel: "observations"},
	}}}
	// For Catch2 the action drops the range's unit, which is often not the value's.
	if spread, ok := parseRange(rest.Range, value, unit); ok && b.tool != "catch2" {
		detail.Summaries, rest.Range = append(detail.Summaries, spread), ""
	}
	if detail.Info, err = rest.object(); err != nil {
		return err
	}
	result, err := b.newResult(in, events.Workload{Name: events.Token(in.Name)}, unit)
	if err == nil {
		result.Detail = detail
	}
	return err
}

// estimators says which figure the action takes from each tool.
var estimators = map[string]string{
	"cargo": "median", "pytest": "mean", "catch2": "mean", "googlecpp": "mean",
	"benchmarkdotnet": "mean", "benchmarkjs": "mean", "jmh": "mean",
}

var toolDirections = map[string]events.Direction{
	"customBiggerIsBetter": events.HigherIsBetter, "customSmallerIsBetter": events.LowerIsBetter,
}

// unit takes the direction from a custom tool's name, as the action did when it judged the history.
func (b *builder) unit(written string) *units.Unit {
	if b.tool == "cargo" { // its console prints µs
		u, _ := units.Time(written) // a history cannot be printed again, so nothing is refused
		return u
	}
	return units.Lookup(written).Directed(toolDirections[b.tool])
}

// value reports false for a value that is dropped or malformed. JavaScript writes NaN as null.
func (b *builder) value(in *bench, written string, unit *units.Unit) (float64, bool, error) {
	value, err := unit.Value(written)
	switch {
	case in.Value.Kind() == 'n' || errors.Is(err, units.ErrNotFinite):
		b.file.Warnf(in.line, "dropped the %.40s of %.80q, which is not finite", unit.Original, in.Name)
		return 0, false, nil
	case err != nil:
		return 0, false, fmt.Errorf("the value %.40q of %.80q %w", written, in.Name, err)
	}
	return value, true, nil
}

// newResult keeps a repeated name apart from the first by a parameter, since
// nothing says whether it is the same benchmark.
func (b *builder) newResult(in *bench, w events.Workload, unit *units.Unit) (*harness.Result, error) {
	if first := b.report.Find(w, unit); first != nil {
		b.repeats[first]++
		n := b.repeats[first] + 1
		occurrence, err := events.NewObject(map[string]int{"occurrence": n})
		if err != nil {
			return nil, err
		}
		if w.Parameters, err = object.Merge(w.Parameters, occurrence); err != nil {
			return nil, err
		}
		b.file.Warnf(in.line, "%.80q is also on line %d; this one is kept apart, with the parameter occurrence=%d", in.Name, first.Line, n)
	}
	return b.report.Result(in.line, w, unit)
}

var rangePattern = regexp.MustCompile(`^(stddev:|±|\+/-)?\s*(\d{1,3}(?:,\d{3})+(?:\.\d+)?|[\d.]+(?:[eE][-+]?\d+)?)\s*(%)?$`)

// parseRange reads "± 35", "1.9%" or "stddev: 0.007". Only the last says what it measures.
func parseRange(written string, value float64, unit *units.Unit) (events.Summary, bool) {
	m := rangePattern.FindStringSubmatch(written)
	if m == nil {
		return events.Summary{}, false
	}
	name, relative := "range", m[3] != ""
	if m[1] == "stddev:" {
		name = "stddev"
	}
	if relative {
		unit = &units.Unit{}
	}
	spread, err := unit.Value(strings.ReplaceAll(m[2], ",", ""))
	if relative {
		spread = math.Abs(value) / 100 * spread
	}
	summary := events.Summary{Type: events.SummaryStatistic, Source: events.ProducerSource, Name: name, Value: &spread}
	return summary, err == nil && !math.IsInf(spread, 0)
}
