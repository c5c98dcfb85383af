package row

import (
	"maps"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

// Metric is one result of a row. Its methods take figures as they were written,
// in the result's unit, and pass over those that are absent.
type Metric struct {
	*harness.Result
	row *Row
}

// Number is [Row.Number] in the metric's unit.
func (m *Metric) Number(what string, written jsonstream.Number) (float64, bool) {
	return m.row.Number(what, m.Unit, string(written))
}

// Sample adds an observation.
func (m *Metric) Sample(written jsonstream.Number) {
	if written == "" {
		m.row.Warnf("has an empty sample, which is dropped")
	} else if value, ok := m.Number("sample", written); ok {
		m.Observe(value)
	}
}

// Observe adds an observation that is already in the canonical unit.
func (m *Metric) Observe(value float64) {
	switch {
	case !finite(value):
		m.row.Warnf("has a sample that is not finite, which is dropped")
	case len(m.Values) == events.MaxSamples:
		m.row.Refuse("has more than %d observations", events.MaxSamples)
	default:
		m.Values = append(m.Values, value)
	}
}

// Estimate adds a central estimate.
func (m *Metric) Estimate(name string, written jsonstream.Number) {
	if value, ok := m.Number(name, written); ok {
		m.Add(harness.Estimate(name, value))
	}
}

// Statistic adds any other figure.
func (m *Metric) Statistic(name string, written jsonstream.Number) {
	if value, ok := m.Number(name, written); ok {
		m.Add(harness.Statistic(name, value))
	}
}

// Interval adds the confidence interval of a statistic. A level of 0 is unknown.
func (m *Metric) Interval(statistic string, level float64, lower, upper jsonstream.Number) {
	low, hasLow := m.Number("lower bound", lower)
	high, hasHigh := m.Number("upper bound", upper)
	if hasLow && hasHigh {
		m.Add(harness.Interval(statistic, level, low, high))
	}
}

// Procedure says how the metric was measured. Zero counts are left out.
func (m *Metric) Procedure(members map[string]any) { m.Details().Procedure = m.given(members) }

// Info keeps what has no field of its own. Empty strings are left out.
func (m *Metric) Info(members map[string]any) { m.Details().Info = m.given(members) }

func (m *Metric) given(members map[string]any) events.Object {
	maps.DeleteFunc(members, func(_ string, v any) bool { return v == "" || v == 0 })
	return m.row.object(members)
}
