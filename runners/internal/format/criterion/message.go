package criterion

import (
	"bytes"
	"regexp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
	"github.com/benchledger/benchledger/runners/internal/text"
	"github.com/benchledger/benchledger/runners/internal/units"
)

var messageLine = regexp.MustCompile(`^\s*\{.*"reason" *: *"benchmark-complete"`)

func isMessage(line []byte) bool {
	return bytes.Contains(line, []byte(`"benchmark-complete"`)) && messageLine.Match(line)
}

// message is a line of cargo criterion --message-format=json.
type message struct {
	ID         string    `json:"id"`
	Unit       string    `json:"unit"`
	Iterations []float64 `json:"iteration_count"`
	// Measured holds each sample's total over its iterations.
	Measured   []jsonstream.Number `json:"measured_values"`
	Throughput []throughput        `json:"throughput"`
	Typical    bounded             `json:"typical"`
	Mean       bounded             `json:"mean"`
	Median     bounded             `json:"median"`
	MAD        bounded             `json:"median_abs_dev"`
	Slope      bounded             `json:"slope"`
}

type throughput struct {
	PerIteration float64 `json:"per_iteration"`
	Unit         string  `json:"unit"`
}

type bounded struct {
	Estimate jsonstream.Number `json:"estimate"`
	Lower    jsonstream.Number `json:"lower_bound"`
	Upper    jsonstream.Number `json:"upper_bound"`
}

// readMessage adds the current line's benchmark, and returns its id.
func readMessage(f *harness.File, report *harness.Report, lines *text.Lines) (string, error) {
	var m message
	dec := jsonstream.New(bytes.NewReader(lines.Text), lines.Origin)
	if _, err := dec.Decode("a message", &m); err != nil {
		return "", err
	}
	if err := dec.End(""); err != nil {
		return "", err
	}
	r := row.New(f, report, lines.Origin.Line, m.ID, nil)
	m.add(r)
	return m.ID, r.Err()
}

// add returns the times, or nil if it refuses them.
func (m *message) add(r *row.Row) (times *harness.Result) {
	switch {
	case m.Unit == "":
		r.Refuse(`has no "unit"`)
	case len(m.Measured) != len(m.Iterations):
		r.Refuse("has %d measured values for %d iteration counts", len(m.Measured), len(m.Iterations))
	case len(m.Throughput) > maxThroughputs:
		r.Refuse("has more than %d throughputs", maxThroughputs)
	default:
		times = m.addTime(r)
		m.addThroughput(r, times)
	}
	return times
}

// maxThroughputs bounds the copies that are made of the samples.
const maxThroughputs = 4

func (m *message) addTime(r *row.Row) *harness.Result {
	metric := r.Expect(units.Lookup(m.Unit))
	for i, written := range m.Measured {
		if m.Iterations[i] < 1 {
			r.Refuse("has a sample of %v iterations", m.Iterations[i])
		} else if total, ok := r.Number(metric.Unit, "sample", written); ok {
			r.ObserveValue(metric.Unit, total/m.Iterations[i])
		}
	}
	for _, s := range []struct {
		add  func(*units.Unit, string, jsonstream.Number)
		name string
		bounded
	}{
		{r.Estimate, "mean", m.Mean},
		{r.Estimate, "median", m.Median},
		{r.Statistic, "typical", m.Typical},
		{r.Statistic, "slope", m.Slope},
		{r.Statistic, "mad", m.MAD},
	} {
		s.add(metric.Unit, s.name, s.Estimate)
		r.Interval(metric.Unit, s.name, 0, s.Lower, s.Upper)
	}
	var total float64
	for _, n := range m.Iterations {
		total += n
	}
	if total > 0 && total < 1<<53 {
		r.Describe(map[string]int64{"total_iterations": int64(total)}, nil)
	}
	return metric
}

var rates = map[string]string{"bytes": "B/s", "elements": "items/s", "bits": "bit/s"}

// addThroughput works out each sample's rate, which the console shows and a message does not.
func (m *message) addThroughput(r *row.Row, times *harness.Result) {
	for _, t := range m.Throughput {
		if times.Unit.Quantity != units.WallTime || rates[t.Unit] == "" {
			r.Warnf("has a throughput in %.40q per %.40q, which is dropped", t.Unit, m.Unit)
			continue
		}
		metric := r.Expect(rateUnit(rates[t.Unit]))
		for _, seconds := range times.Values {
			r.ObserveValue(metric.Unit, t.PerIteration/seconds)
		}
	}
}

func rateUnit(text string) *units.Unit {
	if text == "bit/s" {
		return &units.Unit{Original: text, Quantity: events.Quantity{Name: "throughput-bits", Unit: text, Direction: events.HigherIsBetter}}
	}
	return units.Lookup(text)
}
