package hyperfine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// reading is a member of a measurement: an object with a value, or a bare figure such as the exit code.
type reading struct {
	Value jsonstream.Number `json:"value"`
	Unit  string            `json:"unit"`
}

// UnmarshalJSONFrom reads either form.
func (r *reading) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	type fields reading
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, (*fields)(r))
	}
	return json.UnmarshalDecode(dec, &r.Value)
}

// parameter is a parameter's value, which may be wrapped as a reading is.
type parameter string

// UnmarshalJSONFrom reads either form.
func (p *parameter) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*string)(p))
	}
	var r reading
	err := r.UnmarshalJSONFrom(dec)
	*p = parameter(r.Value)
	return err
}

type summary struct {
	Unit                           string
	Mean, Median, Min, Max, Stddev jsonstream.Number
}

const wallClock = "time_wall_clock"

// quantities are those of version 1, so that its series go on.
var quantities = map[string]*units.Unit{
	wallClock: wallTime, "time_cpu": cpuTime, "time_user": userTime, "time_system": systemTime, "memory_peak_resident": peakRSS,
}

// unit returns the unit of a metric. Any that version 1 lacks counts a cost, such as instructions.
func unit(r *row.Row, metric, written string) *units.Unit {
	known := quantities[metric]
	if known == nil {
		return &units.Unit{Original: written, Quantity: events.Quantity{Name: "value:" + events.Token(metric), Unit: metric, Direction: events.LowerIsBetter}}
	}
	u := units.Lookup(cmp.Or(written, known.Original)).Named(known.Quantity.Name)
	if u.Quantity != known.Quantity {
		r.Refuse("has its %s in the unknown unit %.40q", metric, written)
	}
	return u
}

func (c *command) addVersion2(r *row.Row) {
	wall := r.Expect(wallTime)
	for _, m := range c.Measurements {
		for _, metric := range slices.Sorted(maps.Keys(m)) {
			if read := m[metric]; metric == "exit_code" {
				c.addExitCode(r, read.Value)
			} else if read.Value != "" {
				r.Observe(unit(r, metric, read.Unit), read.Value)
			}
		}
	}
	means := map[string]float64{}
	for _, metric := range slices.Sorted(maps.Keys(c.Summary)) {
		s := c.Summary[metric]
		u := unit(r, metric, s.Unit)
		r.Estimate(u, "mean", s.Mean)
		r.Estimate(u, "median", s.Median)
		r.Estimate(u, "min", s.Min)
		r.Estimate(u, "max", s.Max)
		r.Statistic(u, "stddev", s.Stddev)
		if mean, err := u.Value(string(s.Mean)); err == nil {
			means[metric] = mean
		}
	}
	user, hasUser := means["time_user"]
	system, hasSystem := means["time_system"]
	if _, hasCPU := means["time_cpu"]; hasUser && hasSystem && !hasCPU {
		r.Expect(cpuTime).Add(harness.Estimate("mean", user+system))
	}
	if !wall.Measured() {
		r.Refuse("has no %q", wallClock)
	}
}

func (c *command) addExitCode(r *row.Row, written jsonstream.Number) {
	if code, ok := r.Number(&units.Unit{}, "exit code", written); ok {
		c.ExitCodes = append(c.ExitCodes, &code)
	} else {
		c.ExitCodes = append(c.ExitCodes, nil)
	}
}
