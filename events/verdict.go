package events

import "github.com/go-json-experiment/json/jsontext"

// Verdict is the judgement of a case, a point or a run.
type Verdict string

// The verdicts. Only a case can be lost; only a point or a run undefined.
const (
	Undefined Verdict = ""
	Passed    Verdict = "passed"
	Failed    Verdict = "failed"
	Lost      Verdict = "lost"
)

// MarshalJSONTo writes an undefined verdict as null.
func (v Verdict) MarshalJSONTo(enc *jsontext.Encoder) error {
	if v == Undefined {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(string(v)))
}
