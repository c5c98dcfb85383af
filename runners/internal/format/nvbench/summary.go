package nvbench

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

type summary struct {
	Tag  string `json:"tag"`
	Hint string `json:"hint"`
	Data values `json:"data"`
}

// summaries is a list, or before version 1 of the file an object by title.
type summaries []summary

var oldTitles = map[string]string{
	"Number of Samples (Cold)":               "nv/cold/sample_size",
	"Average CPU Time (Cold)":                "nv/cold/time/cpu/mean",
	"CPU Relative Standard Deviation (Cold)": "nv/cold/time/cpu/stdev/relative",
	"Average GPU Time (Cold)":                "nv/cold/time/gpu/mean",
	"GPU Relative Standard Deviation (Cold)": "nv/cold/time/gpu/stdev/relative",
	"Element Throughput":                     "nv/cold/bw/item_rate",
	"Average Global Memory Throughput":       "nv/cold/bw/global/bytes_per_second",
	"Percent Peak Global Memory Throughput":  "nv/cold/bw/global/utilization",
	"Average GPU Time (Batch)":               "nv/batch/time/gpu/mean",
}

// UnmarshalJSONFrom reads either shape.
func (s *summaries) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, (*[]summary)(s))
	}
	var byTitle map[string]values
	err := json.UnmarshalDecode(dec, &byTitle)
	for _, title := range slices.Sorted(maps.Keys(byTitle)) {
		if tag := oldTitles[title]; tag != "" {
			*s = append(*s, summary{Tag: tag, Data: byTitle[title]})
		}
	}
	return err
}

var (
	seconds = units.Lookup("s")
	gpuTime = seconds.Named("gpu-time")
	timeTag = regexp.MustCompile(`^nv/(\w+/time/[cg]pu)/(.+)$`)
	// What NVBench calls CPU time is the host's clock.
	clocks = map[string]*units.Unit{
		"cold/time/gpu": gpuTime, "batch/time/gpu": seconds.Named("gpu-time:batch"), "cold/time/cpu": seconds, "cpu_only/time/cpu": seconds,
	}
	statistics = map[string]string{"stdev/absolute": "stddev", "stdev/relative": "cv", "q1": "p25", "q3": "p75", "ir/absolute": "iqr"}
	rateTag    = regexp.MustCompile(`^nv/(?:cold|cpu_only)/bw/(.+)$`)
	rates      = map[string]*units.Unit{
		"item_rate": units.Lookup("items/s"), "global/bytes_per_second": units.Lookup("B/s"),
		"global/utilization": units.Lookup("").Named("bandwidth-utilization").Directed(events.HigherIsBetter),
	}
	hints = map[string]string{"duration": "s", "bytes": "B", "byte_rate": "B/s", "item_rate": "items/s"}
)

// add reports whether there was a time.
func (s summaries) add(r *row.Row) (timed bool) {
	var procedure row.Procedure
	for _, item := range s {
		figure := item.Data["value"]
		_, err := strconv.ParseFloat(string(figure), 64)
		clock, rate := timeTag.FindStringSubmatch(item.Tag), rateTag.FindStringSubmatch(item.Tag)
		switch {
		case clock != nil && clocks[clock[1]] != nil:
			timed = true
			if slices.Contains([]string{"mean", "median", "min", "max"}, clock[2]) {
				r.Estimate(clocks[clock[1]], clock[2], figure)
			} else if figure != "inf" { // the noise of too few samples
				r.Statistic(clocks[clock[1]], events.Token(cmp.Or(statistics[clock[2]], clock[2])), figure)
			}
		case rate != nil && rates[rate[1]] != nil:
			r.Estimate(rates[rate[1]], "mean", figure)
		case item.Tag == "nv/cold/sample_size" || item.Tag == "nv/cpu_only/sample_size":
			procedure.Repetitions, _ = strconv.ParseInt(string(figure), 10, 64) // a damaged count is left out
		case err == nil && (!strings.HasPrefix(item.Tag, "nv/") || strings.HasPrefix(item.Tag, "nv/cupti/")):
			u := units.Lookup(hints[item.Hint])
			r.Observe(u.Named(u.Quantity.Name+":"+item.Tag), figure)
		}
	}
	r.Describe(procedure, nil)
	return timed
}
