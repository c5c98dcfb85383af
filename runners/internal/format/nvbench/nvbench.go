// Package nvbench reads the JSON of NVBench.
package nvbench

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// Format is the format "nvbench".
var Format = harness.Format{
	Name: "nvbench", Detect: detect, Read: read, Hint: "--json FILE", Signs: []string{`"sm_version"`, `"nv/cold/`},
	Markers: []string{`"devices"`},
}

var (
	start     = regexp.MustCompile(`^\s*\{\s*"(?:meta|devices|benchmarks)"\s*:`)
	signature = regexp.MustCompile(`"(?:sm_version|type_config_index)"\s*:|"nvbench"\s*:\s*\{|"tag"\s*:\s*"nv/`)
)

func detect(head []byte) bool { return start.Match(head) && signature.Match(head) }

type device struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// state is a benchmark on one device, with one value of each axis.
type state struct {
	Device    *int      `json:"device"`
	Axes      values    `json:"axis_values"`
	Summaries summaries `json:"summaries"`
	Skipped   bool      `json:"is_skipped"`
	Reason    string    `json:"skip_reason"`

	line int
}

type benchmark struct {
	name   string
	states []state
}

// values is a list of names and values, or before version 1 of the file an object of them.
type values map[string]jsonstream.Number

type value struct {
	Name  string            `json:"name"`
	Value jsonstream.Number `json:"value"`
}

// UnmarshalJSONFrom reads either shape.
func (v *values) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	var list []value
	var byName map[string]value
	if dec.PeekKind() == '{' {
		err = json.UnmarshalDecode(dec, &byName)
	} else {
		err = json.UnmarshalDecode(dec, &list)
	}
	*v = values{}
	for _, item := range list {
		(*v)[item.Name] = item.Value
	}
	for name, item := range byName {
		(*v)[name] = item.Value
	}
	return err
}

func read(f *harness.File) error {
	dec := jsonstream.New(f.Text, f.Start)
	var devices []device
	var benchmarks []benchmark
	err := dec.Object("NVBench's output", func(name string) error {
		switch name {
		case "devices":
			_, err := dec.Decode(name, &devices)
			return err
		case "benchmarks":
			return dec.Array(name, func() error {
				b, err := readBenchmark(dec)
				benchmarks = append(benchmarks, b)
				return err
			})
		}
		return dec.Skip()
	})
	if err != nil {
		return err
	}
	models := map[int]string{}
	for _, d := range devices {
		models[d.ID] = row.Clip(d.Name)
	}
	report := f.NewReport(f.Start.Line)
	report.Runner = &events.Runner{Name: "nvbench"}
	for _, b := range benchmarks {
		for _, s := range b.states {
			r := row.New(f, report, s.line, b.name, s.parameters(models))
			s.add(r)
			if err := r.Err(); err != nil {
				return err
			}
		}
	}
	return dec.Finish()
}

func readBenchmark(dec *jsonstream.Decoder) (b benchmark, err error) {
	readState := func() error {
		var s state
		origin, err := dec.Decode("a state", &s)
		s.line = origin.Line
		b.states = append(b.states, s)
		return err
	}
	err = dec.Object("a benchmark", func(name string) error {
		switch {
		case name == "name":
			_, err := dec.Decode(name, &b.name)
			return err
		case name != "states" || dec.Peek() == 'n':
			return dec.Skip()
		case dec.Peek() == '{':
			return dec.Object(name, func(string) error { return readState() })
		}
		return dec.Array(name, readState)
	})
	return b, err
}

// parameters has the GPU, which is no part of the machine, so that two models never share a series.
func (s *state) parameters(models map[int]string) map[string]any {
	p := map[string]any{}
	for name, value := range s.Axes {
		p[name] = string(value)
	}
	if s.Device != nil {
		p["nvbench.device"], p["nvbench.gpu"] = *s.Device, models[*s.Device]
	}
	return p
}

func (s *state) add(r *row.Row) {
	if !s.Skipped && s.Summaries.add(r) {
		return
	}
	result := r.Expect(gpuTime)
	// NVBench reports an exception as a skip.
	if !s.Skipped || strings.HasPrefix(s.Reason, "Unexpected error") {
		result.Fail("failed")
	} else {
		result.Skip("skipped")
	}
	r.Describe(nil, struct {
		Message string `json:"message,omitzero"`
	}{row.Clip(s.Reason)})
}
