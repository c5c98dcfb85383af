package events

import (
	"slices"
	"strings"
)

// Measurement is what an attempt found.
type Measurement struct {
	Quantity Quantity `json:"quantity"`
	Kind     Kind     `json:"kind,omitzero"`
	Status   Status   `json:"status"`
	// Reason is a lower-case token such as "timeout". Every status but success needs one.
	Reason       string       `json:"reason,omitzero"`
	Observations Observations `json:"observations,omitzero"`
	Summaries    []Summary    `json:"summaries,omitempty"`
	Constraint   *Constraint  `json:"constraint,omitzero"`
	Derivation   *Estimator   `json:"derivation,omitzero"`
}

// Quantity is what was measured, in a UCUM unit such as s, By, By/s, 1/s or 1.
type Quantity struct {
	Name          string    `json:"name"`
	Unit          string    `json:"unit"`
	Direction     Direction `json:"direction,omitzero"`
	Deterministic *bool     `json:"deterministic,omitzero"`
}

// Direction says which way a quantity improves. It is empty when unknown.
type Direction string

// The directions.
const (
	LowerIsBetter  Direction = "lower-is-better"
	HigherIsBetter Direction = "higher-is-better"
)

// Kind tells results from the conditions that they were measured under.
type Kind string

// The kinds. The empty kind is a measurand; a condition is stored and never compared.
const (
	Measurand Kind = "measurand"
	Condition Kind = "condition"
)

// Status says how an attempt ended.
type Status string

// The statuses.
const (
	StatusSuccess  Status = "success"
	StatusPartial  Status = "partial"
	StatusCensored Status = "censored"
	StatusError    Status = "error"
	StatusSkipped  Status = "skipped"
)

// SummaryType names a kind of figure that a producer computed.
type SummaryType string

// The summary types.
const (
	SummaryEstimate            SummaryType = "estimate"
	SummaryStatistic           SummaryType = "statistic"
	SummaryConfidenceInterval  SummaryType = "confidence_interval"
	SummaryCoverageInterval    SummaryType = "coverage_interval"
	SummarySourceBounds        SummaryType = "source_bounds"
	SummaryStandardUncertainty SummaryType = "standard_uncertainty"
	SummaryExpandedUncertainty SummaryType = "expanded_uncertainty"
)

// ProducerSource is the source of every stored summary.
const ProducerSource = "producer"

// Summary is a figure that the producer computed from observations.
type Summary struct {
	Type           SummaryType `json:"type"`
	Source         string      `json:"source"`
	Estimator      *Estimator  `json:"estimator,omitzero"`
	Value          *float64    `json:"value,omitzero"`
	Name           string      `json:"name,omitzero"`
	Method         string      `json:"method,omitzero"`
	Statistic      string      `json:"statistic,omitzero"`
	Level          *float64    `json:"level,omitzero"`
	Lower          *float64    `json:"lower,omitzero"`
	Upper          *float64    `json:"upper,omitzero"`
	Label          string      `json:"label,omitzero"`
	CoverageFactor *float64    `json:"coverage_factor,omitzero"`
}

// Estimator declares how one value is made from many.
type Estimator struct {
	Name          string `json:"name"`
	MethodVersion string `json:"method_version"`
	// InputLevel is "observations" or "estimates".
	InputLevel string   `json:"input_level"`
	Parameters Object   `json:"parameters,omitzero"`
	Inputs     []Object `json:"inputs,omitempty"`
}

// Constraint is all that is known of a censored value.
type Constraint struct {
	// Kind is "lower_bound", "upper_bound" or "interval".
	Kind           string   `json:"kind"`
	Cause          string   `json:"cause"`
	Lower          *float64 `json:"lower,omitzero"`
	Upper          *float64 `json:"upper,omitzero"`
	LowerInclusive *bool    `json:"lower_inclusive,omitzero"`
	UpperInclusive *bool    `json:"upper_inclusive,omitzero"`
}

func (m *Measurement) check(r *rules) {
	r.token("measurement.quantity.name", m.Quantity.Name)
	r.name("measurement.quantity.unit", m.Quantity.Unit)
	oneOf(r, "measurement.quantity.direction", m.Quantity.Direction, "", LowerIsBetter, HigherIsBetter)
	oneOf(r, "measurement.kind", m.Kind, "", Measurand, Condition)
	m.checkStatus(r)
	m.Observations.check(r)
	for i := range m.Summaries {
		r.within("measurement.summaries", i, func() { m.Summaries[i].check(r) })
	}
	if m.Constraint != nil {
		m.Constraint.check(r)
	}
	m.Derivation.check(r, "measurement.derivation")
}

func (m *Measurement) checkStatus(r *rules) {
	const field = "measurement.status"
	oneOf(r, field, m.Status, StatusSuccess, StatusPartial, StatusCensored, StatusError, StatusSkipped)
	r.optionalToken("measurement.reason", m.Reason)
	if m.Status != StatusSuccess && m.Reason == "" {
		r.failf(field, "%q needs a reason", m.Status)
	}
	if m.Reason != strings.ToLower(m.Reason) {
		r.failf("measurement.reason", "%.80q must be in lower case", m.Reason)
	}
	measured := len(m.Observations.Values) > 0 ||
		slices.ContainsFunc(m.Summaries, func(s Summary) bool { return s.Type == SummaryEstimate })
	switch m.Status {
	case StatusSuccess, StatusPartial:
		if !measured {
			r.failf(field, "%q needs observations or an estimate summary", m.Status)
		}
	case StatusCensored:
		if m.Constraint == nil {
			r.failf(field, "%q needs a constraint", m.Status)
		}
	case StatusError, StatusSkipped:
		if measured || m.Constraint != nil {
			r.failf(field, "%q cannot have observations, an estimate or a constraint", m.Status)
		}
	}
}

func (s *Summary) check(r *rules) {
	oneOf(r, "type", s.Type, SummaryEstimate, SummaryStatistic, SummaryConfidenceInterval, SummaryCoverageInterval,
		SummarySourceBounds, SummaryStandardUncertainty, SummaryExpandedUncertainty)
	oneOf(r, "source", s.Source, ProducerSource)
	s.Estimator.check(r, "estimator")
	if s.Type == SummaryEstimate {
		r.require("value", s.Value != nil)
	}
	r.finite("value", s.Value)
	r.finite("level", s.Level)
	r.finite("coverage_factor", s.CoverageFactor)
	checkBounds(r, "lower", s.Lower, s.Upper)
	r.optionalName("name", s.Name)
	r.optionalName("method", s.Method)
	r.optionalName("statistic", s.Statistic)
	r.optionalText("label", s.Label)
}

func checkBounds(r *rules, field string, lower, upper *float64) {
	r.finite(field, lower)
	r.finite(strings.TrimSuffix(field, "lower")+"upper", upper)
	if lower != nil && upper != nil && *lower > *upper {
		r.failf(field, "%v is above upper %v", *lower, *upper)
	}
}

func (e *Estimator) check(r *rules, field string) {
	if e == nil {
		return
	}
	r.token(field+".name", e.Name)
	r.token(field+".method_version", e.MethodVersion)
	oneOf(r, field+".input_level", e.InputLevel, "observations", "estimates")
	if slices.Contains(e.Inputs, Object{}) {
		r.failf(field+".inputs", "holds an item that is not an object")
	}
}

func (c *Constraint) check(r *rules) {
	const field = "measurement.constraint."
	oneOf(r, field+"kind", c.Kind, "lower_bound", "upper_bound", "interval")
	r.name(field+"cause", c.Cause)
	r.require(field+"lower", c.Lower != nil || c.Kind == "upper_bound")
	r.require(field+"upper", c.Upper != nil || c.Kind == "lower_bound")
	checkBounds(r, field+"lower", c.Lower, c.Upper)
}
