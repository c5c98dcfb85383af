package bundle

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

const caseListVersion = "flaggems.benchmark-case-list/v2"

type caseList struct {
	Version    string            `json:"schema_version"`
	Benchmarks []listedBenchmark `json:"benchmarks"`
}

type listedBenchmark struct {
	Version  string       `json:"schema_version"`
	Operator string       `json:"op_name"`
	Phase    string       `json:"phase"`
	Level    string       `json:"level"`
	Cases    []listedCase `json:"cases"`
}

type listedCase struct {
	ID      string                   `json:"case_id"`
	Ordinal int                      `json:"ordinal"`
	DType   string                   `json:"dtype"`
	Shape   map[string][]*int64      `json:"shape"`
	Params  map[string]events.Number `json:"params"`
}

// CaseList returns the plan as a FlagGems case list, in JSON.
func (p *Plan) CaseList() ([]byte, error) {
	benchmark := listedBenchmark{Version: caseListVersion, Operator: p.bundle.signature.Kernel, Phase: "timing", Level: "core"}
	for _, sample := range p.samples {
		layout, err := p.bundle.signature.Layout(sample.Point, nil)
		if err != nil {
			return nil, err
		}
		shapes := map[string][]*int64{}
		for _, t := range layout.Arguments {
			shapes[t.Name] = make([]*int64, len(t.Shape))
			for i, n := range t.Shape {
				if n >= 0 { // otherwise only the bundle's code knows it
					shapes[t.Name][i] = &n
				}
			}
		}
		dtype := slices.Concat(layout.Arguments, layout.Results, []events.Tensor{{}})[0].Type
		for _, seed := range sample.Seeds {
			params := map[string]events.Number{"seed": events.Number(strconv.FormatUint(seed, 10))}
			maps.Copy(params, sample.Point)
			benchmark.Cases = append(benchmark.Cases, listedCase{p.bundle.caseID(sample.Point, seed), len(benchmark.Cases), dtype, shapes, params})
		}
	}
	list, err := json.Marshal(caseList{caseListVersion, []listedBenchmark{benchmark}}, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(list, '\n'), err
}
