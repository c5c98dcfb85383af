package events

import (
	"errors"
	"slices"
)

// Nearly every event in a log is a result, so its common fields are an array,
// coded by hand:
//
//	[name, parameters, quantity, unit, direction, status, original unit, procedure, samples, rest]
//
// rest is nil or a map of the other fields, and is where new ones go. Part
// digests hash these bytes: an unchanged result must always encode the same.
const resultFields = 10

type resultRest struct {
	IngestKey     string               `json:"ingest_key"`
	AttemptKey    string               `json:"attempt_key"`
	Dataset       *Dataset             `json:"dataset"`
	Deterministic *bool                `json:"deterministic"`
	Kind          Kind                 `json:"kind"`
	Reason        string               `json:"reason"`
	Details       []*ObservationDetail `json:"details"`
	Summaries     []Summary            `json:"summaries"`
	Constraint    *Constraint          `json:"constraint"`
	Derivation    *Estimator           `json:"derivation"`
	NativeID      string               `json:"native_id"`
	References    []Reference          `json:"references"`
	Artifacts     []Artifact           `json:"artifacts"`
	Info          Object               `json:"info"`
	Quality       *Quality             `json:"quality"`
}

var noRest resultRest

func hasRest(r *Result, details []*ObservationDetail) bool {
	m, t := &r.Measurement, &r.Trace
	return r.IngestKey != "" || r.AttemptKey != "" || r.Workload.Dataset != nil || r.Quality != nil ||
		m.Quantity.Deterministic != nil || m.Kind != "" || m.Reason != "" || m.Constraint != nil || m.Derivation != nil ||
		len(details)+len(m.Summaries)+len(t.References)+len(t.Artifacts) > 0 ||
		t.NativeID != "" || !t.Info.IsZero()
}

func (p *packer) result(r *Result) {
	m, t := &r.Measurement, &r.Trace
	p.array(resultFields)
	p.str(r.Workload.Name)
	p.str(r.Workload.Parameters.text)
	p.str(m.Quantity.Name)
	p.str(m.Quantity.Unit)
	p.str(string(m.Quantity.Direction))
	p.str(string(m.Status))
	p.str(t.OriginalUnit)
	p.str(r.Procedure.text)
	var scratch [128]byte
	p.bytes(appendSamples(scratch[:0], m.Observations.Values))
	details := m.Observations.Details
	if !slices.ContainsFunc(details, func(d *ObservationDetail) bool { return d != nil }) {
		details = nil // as JSON reads it back, or the part's digest would not survive a merge
	}
	if !hasRest(r, details) {
		p.absent()
		return
	}
	p.do(p.library().Encode(&resultRest{
		r.IngestKey, r.AttemptKey, r.Workload.Dataset, m.Quantity.Deterministic, m.Kind, m.Reason,
		details, m.Summaries, m.Constraint, m.Derivation,
		t.NativeID, t.References, t.Artifacts, t.Info, r.Quality,
	}))
}

// result overwrites r and its samples, and keeps those of its strings that are equal.
func (u *unpacker) result(r *Result) {
	m, t := &r.Measurement, &r.Trace
	u.array(resultFields)
	r.Workload.Name = u.str(r.Workload.Name)
	r.Workload.Parameters.text = u.str(r.Workload.Parameters.text)
	m.Quantity.Name = u.str(m.Quantity.Name)
	m.Quantity.Unit = u.str(m.Quantity.Unit)
	m.Quantity.Direction = Direction(u.str(string(m.Quantity.Direction)))
	m.Status = Status(u.str(string(StatusSuccess)))
	t.OriginalUnit = u.str(t.OriginalUnit)
	r.Procedure.text = u.str(r.Procedure.text)
	values, err := parseSamples(m.Observations.Values, u.bytes())
	u.do(err)
	m.Observations.Values = values
	rest := &noRest
	if len(u.rest) != 1 || !u.absent() {
		rest = new(resultRest)
		u.last(rest, 2)
	}
	if rest.Details != nil && len(rest.Details) != len(m.Observations.Values) {
		u.do(errors.New("the observations and their details differ in number"))
	}
	r.IngestKey, r.AttemptKey, r.Workload.Dataset, r.Quality = rest.IngestKey, rest.AttemptKey, rest.Dataset, rest.Quality
	m.Quantity.Deterministic, m.Kind, m.Reason = rest.Deterministic, rest.Kind, rest.Reason
	m.Observations.Details, m.Summaries, m.Constraint, m.Derivation = rest.Details, rest.Summaries, rest.Constraint, rest.Derivation
	t.NativeID, t.References, t.Artifacts, t.Info = rest.NativeID, rest.References, rest.Artifacts, rest.Info
}
