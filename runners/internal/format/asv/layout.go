package asv

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

// benchmark is the columns of version 2. Each has an item for each combination of Params.
type benchmark struct {
	// Result is null for a failure and NaN for a skip. It is empty if all failed.
	Result column
	// Params holds the values of each parameter, as Python's repr gives them.
	Params    [][]string
	Version   string
	StartedAt float64

	Low, High, Q25, Q75 column
	Number, Repeat      column
	Samples             []column
	// Only version 1 has these.
	Mean, Min, Max, Stddev column
}

// column is a list of figures, or one figure alone.
type column []jsonstream.Number

// UnmarshalJSONFrom reads a list, a figure or null.
func (c *column) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(dec, (*[]jsonstream.Number)(c))
	}
	*c = make(column, 1)
	return json.UnmarshalDecode(dec, &(*c)[0])
}

func (c column) at(i int) jsonstream.Number {
	if i >= len(c) {
		return ""
	}
	return c[i]
}

func (d *document) decode(origin events.Origin, s stored) (*benchmark, error) {
	b := &benchmark{Version: d.versions[s.name], StartedAt: d.started[s.name]}
	decode := func(what string, value jsontext.Value, out any) error {
		if json.Unmarshal(value, out, json.MatchCaseInsensitiveNames(true)) != nil {
			return origin.Errorf("asv does not write %s of %.80q as %.60q", what, s.name, bytes.Join(bytes.Fields(value), []byte(" ")))
		}
		return nil
	}
	switch {
	case d.columns != nil:
		var cells []jsontext.Value
		if err := decode("the columns", s.value, &cells); err != nil {
			return nil, err
		}
		if len(cells) > len(d.columns) {
			return nil, origin.Errorf("%.80q has %d columns, and result_columns names %d", s.name, len(cells), len(d.columns))
		}
		fields := b.fields()
		for i, cell := range cells {
			if field := fields[d.columns[i]]; field != nil {
				if err := decode(fmt.Sprintf("%q", d.columns[i]), cell, field); err != nil {
					return nil, err
				}
			}
		}
		return b, nil
	case s.value.Kind() == '{':
		var old version1
		err := decode("the result", s.value, &old)
		old.fill(b)
		return b, err
	case s.value.Kind() == '[':
		return nil, origin.Errorf(`%.80q is a list, and the file has no "result_columns"`, s.name)
	}
	return b, decode("the result", s.value, &b.Result)
}

func (b *benchmark) fields() map[string]any {
	return map[string]any{
		"result": &b.Result, "params": &b.Params, "version": &b.Version, "started_at": &b.StartedAt, "samples": &b.Samples,
		"stats_ci_99_a": &b.Low, "stats_ci_99_b": &b.High, "stats_q_25": &b.Q25, "stats_q_75": &b.Q75,
		"stats_number": &b.Number, "stats_repeat": &b.Repeat,
	}
}

// version1 is a benchmark of the first layout that is more than a bare figure.
type version1 struct {
	Result  column
	Params  [][]string
	Samples []column
	Stats   []struct {
		Interval                            column            `json:"ci_99"`
		Q25                                 jsonstream.Number `json:"q_25"`
		Q75                                 jsonstream.Number `json:"q_75"`
		Mean, Min, Max, Std, Number, Repeat jsonstream.Number
	}
}

func (v *version1) fill(b *benchmark) {
	b.Result, b.Params, b.Samples = v.Result, v.Params, v.Samples
	for _, s := range v.Stats {
		b.Low, b.High = append(b.Low, s.Interval.at(0)), append(b.High, s.Interval.at(1))
		b.Q25, b.Q75 = append(b.Q25, s.Q25), append(b.Q75, s.Q75)
		b.Mean, b.Stddev = append(b.Mean, s.Mean), append(b.Stddev, s.Std)
		b.Min, b.Max = append(b.Min, s.Min), append(b.Max, s.Max)
		b.Number, b.Repeat = append(b.Number, s.Number), append(b.Repeat, s.Repeat)
	}
}
