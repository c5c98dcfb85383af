// Package k6 reads k6's summary: that of --summary-export, and the data of handleSummary as JSON.
package k6

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// Format is the format "k6".
var Format = harness.Format{
	Name: "k6", Detect: detect, Read: read, Hint: "k6 run --summary-export FILE", Signs: []string{`"root_group"`, `"iteration_duration"`},
	Markers: []string{`"metrics"`},
}

var (
	start     = regexp.MustCompile(`^\s*\{\s*"(?:root_group|metrics|options|state|setup_data)"\s*:`)
	signature = regexp.MustCompile(`"(?:root_group|iteration_duration|http_req_duration)"\s*:\s*\{`)
)

func detect(head []byte) bool { return start.Match(head) && signature.Match(head) }

type metric struct {
	name string
	// contains is "time", "data" or "default". The export does not have it.
	contains string
	values   map[string]jsonstream.Number
	// thresholds has true for a crossed one in the export, and {"ok": false} in handleSummary's data.
	thresholds map[string]any
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	report := f.NewReport(f.Start.Line)
	report.Runner = &events.Runner{Name: "k6"}
	err := dec.Object("k6's summary", func(name string) error {
		if name != "metrics" {
			return dec.Skip()
		}
		return dec.Object(name, func(name string) error {
			line := dec.Origin().Line
			m, err := readMetric(dec, name)
			if err != nil || name == "vus" || name == "vus_max" { // these are the load that was asked for
				return err
			}
			r := row.New(f, report, line, name, nil)
			m.add(r)
			return r.Err()
		})
	})
	if err != nil {
		return err
	}
	return dec.Finish()
}

func readMetric(dec *jsonstream.Decoder, name string) (*metric, error) {
	m := &metric{name: name, values: map[string]jsonstream.Number{}}
	return m, dec.Object("a metric", func(name string) (err error) {
		switch name {
		case "type":
			err = dec.Skip()
		case "contains":
			_, err = dec.Decode(name, &m.contains)
		case "thresholds":
			_, err = dec.Decode(name, &m.thresholds)
		case "values":
			var values map[string]jsonstream.Number
			_, err = dec.Decode(name, &values)
			maps.Copy(m.values, values)
		default:
			var value jsonstream.Number
			_, err = dec.Decode(name, &value)
			m.values[name] = value
		}
		return err
	})
}

var (
	builtInTime = regexp.MustCompile(`^(?:http_req_(?:duration|blocked|connecting|tls_handshaking|sending|waiting|receiving)|` +
		`(?:iteration|group|grpc_req|ws_session|browser_http_req)_duration|ws_connecting|ws_ping|browser_web_vital_(?:fcp|fid|inp|lcp|ttfb))$`)
	directions = map[string]events.Direction{
		"checks": events.HigherIsBetter, "http_req_failed": events.LowerIsBetter, "browser_http_req_failed": events.LowerIsBetter,
		"dropped_iterations": events.LowerIsBetter, "browser_web_vital_cls": events.LowerIsBetter,
	}
	estimators = map[string]string{"med": "median", "avg": "mean", "min": "min", "max": "max"}
)

func (m *metric) add(r *row.Row) {
	base, _, _ := strings.Cut(m.name, "{") // tags select a part of a metric
	u, v := units.Lookup("").Directed(directions[base]), m.values
	if m.contains == "time" || builtInTime.MatchString(base) {
		u = units.Lookup("ms")
	}
	switch isCounter := v["count"] != "" && v["rate"] != ""; {
	case v["passes"] != "":
		r.Observe(u.Named("fraction"), cmp.Or(v["value"], v["rate"]))
	case isCounter && (base == "iterations" || base == "http_reqs"):
		r.Observe(units.Lookup("1/s"), v["rate"])
	case isCounter && (m.contains == "data" || strings.HasSuffix(base, "data_sent") || strings.HasSuffix(base, "data_received")):
		// A faster server moves more data, and so does a bloated response.
		u = units.Lookup("B").Named("data")
		u.Quantity.Direction = ""
		r.Observe(u, v["count"])
	case isCounter:
		r.Observe(u.Named("count"), v["count"])
	case v["value"] != "":
		r.Observe(u, v["value"])
	default:
		m.addTrend(r, u)
	}
	for _, rule := range slices.Sorted(maps.Keys(m.thresholds)) {
		if outcome, _ := m.thresholds[rule].(map[string]any); outcome["ok"] == false || m.thresholds[rule] == true {
			r.Warnf("crossed its threshold %.80q", rule)
			r.Fail("threshold-crossed")
		}
	}
}

func (m *metric) addTrend(r *row.Row, u *units.Unit) {
	result := r.Expect(u)
	for _, name := range slices.Sorted(maps.Keys(m.values)) {
		if rank, ok := strings.CutPrefix(name, "p("); ok {
			r.Statistic(u, events.Token("p"+strings.TrimSuffix(rank, ")")), m.values[name])
		} else if estimators[name] != "" {
			r.Estimate(u, estimators[name], m.values[name])
		}
	}
	if !result.Measured() {
		r.Warnf("has no med or avg; add one to --summary-trend-stats")
	}
}
