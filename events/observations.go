package events

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Observations are a result's raw samples. In JSON each is a bare number, or an
// object when it has a detail.
type Observations struct {
	Values []float64
	// Details is nil, or has an item for each value: nil for a bare number.
	Details []*ObservationDetail
}

// ObservationDetail is what a producer knows of one sample besides its value.
type ObservationDetail struct {
	Ordinal         *int64 `json:"ordinal,omitzero"`
	Slot            *int64 `json:"slot,omitzero"`
	Time            Time   `json:"time,omitzero"`
	Group           string `json:"group,omitzero"`
	Pair            string `json:"pair,omitzero"`
	Included        *bool  `json:"included,omitzero"`
	ExclusionReason string `json:"exclusion_reason,omitzero"`
}

type detailedObservation struct {
	Value *float64 `json:"value"`
	ObservationDetail
}

// IsZero reports whether there are no observations.
func (o Observations) IsZero() bool { return len(o.Values) == 0 }

// AppendIncluded appends the values that the producer did not exclude.
func (o Observations) AppendIncluded(dst []float64) []float64 {
	if o.Details == nil {
		return append(dst, o.Values...)
	}
	for i, value := range o.Values {
		if o.Includes(i) {
			dst = append(dst, value)
		}
	}
	return dst
}

// Includes is false of a value that the producer excluded.
func (o Observations) Includes(i int) bool {
	return i >= len(o.Details) || o.Details[i] == nil || o.Details[i].Included == nil || *o.Details[i].Included
}

func (o Observations) check(r *rules) {
	const field = "measurement.observations"
	if len(o.Values) > MaxSamples {
		r.failf(field, "has %d samples; the limit is %d", len(o.Values), MaxSamples)
	}
	for i, v := range o.Values {
		if !isFinite(v) {
			r.failf(fmt.Sprintf("%s[%d]", field, i), "is %v; it must be finite", v)
		}
	}
	if o.Details != nil && len(o.Details) != len(o.Values) {
		r.failf(field, "has %d values but %d details", len(o.Values), len(o.Details))
	}
	for i, d := range o.Details {
		if d != nil {
			r.within(field, i, func() {
				r.optionalTime("time", d.Time)
				r.optionalName("group", d.Group)
				r.optionalName("pair", d.Pair)
				r.optionalText("exclusion_reason", d.ExclusionReason)
			})
		}
	}
}

// MarshalJSONTo writes the list.
func (o Observations) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for i, v := range o.Values {
		var err error
		if i < len(o.Details) && o.Details[i] != nil {
			err = json.MarshalEncode(enc, detailedObservation{&v, *o.Details[i]})
		} else {
			err = enc.WriteToken(jsontext.Float(v))
		}
		if err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

// UnmarshalJSONFrom reads the list.
func (o *Observations) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*o = Observations{}
	tok, err := dec.ReadToken()
	if err != nil || tok.Kind() == 'n' {
		return err
	}
	if tok.Kind() != '[' {
		return errors.New("expected a list")
	}
	for dec.PeekKind() != ']' {
		if len(o.Values) == MaxSamples {
			return fmt.Errorf("more than %d samples", MaxSamples)
		}
		value, detail, err := readObservation(dec, len(o.Values))
		if err != nil {
			return err
		}
		if detail != nil && o.Details == nil {
			o.Details = make([]*ObservationDetail, len(o.Values))
		}
		o.Values = append(o.Values, value)
		if o.Details != nil {
			o.Details = append(o.Details, detail)
		}
	}
	_, err = dec.ReadToken()
	return err
}

func readObservation(dec *jsontext.Decoder, index int) (float64, *ObservationDetail, error) {
	if dec.PeekKind() == '{' {
		var d detailedObservation
		if err := json.UnmarshalDecode(dec, &d); err != nil {
			return 0, nil, err
		}
		if d.Value == nil {
			return 0, nil, fmt.Errorf("item [%d] needs a value", index)
		}
		return *d.Value, &d.ObservationDetail, nil
	}
	text, err := dec.ReadValue()
	if err != nil {
		return 0, nil, err
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, nil, fmt.Errorf("item [%d] must be a finite number, not %.40s", index, text)
	}
	return value, nil, nil
}
