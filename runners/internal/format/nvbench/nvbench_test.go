package nvbench_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/nvbench"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, nvbench.Format, map[string]harnesstest.Case{
		"states": {
			Text: rowtest.Fixture(t, "copy.json"),
			Results: []string{
				`copy {"N":"1","nvbench.device":0,"nvbench.gpu":"G"} wall-time mean=2`,
				`copy {"N":"1","nvbench.device":0,"nvbench.gpu":"G"} gpu-time mean=1 cv=0.5`,
				`copy {"N":"1","nvbench.device":0,"nvbench.gpu":"G"} throughput-items mean=8`,
				`copy {"N":"1","nvbench.device":0,"nvbench.gpu":"G"} gpu-time:batch mean=0.5`,
				`copy {"N":"1","nvbench.device":0,"nvbench.gpu":"G"} size:peak [64]`,
				`copy {"N":"2","nvbench.device":0,"nvbench.gpu":"G"} gpu-time skipped skipped`,
				`copy {"N":"3","nvbench.device":0,"nvbench.gpu":"G"} gpu-time error failed`,
			},
		},
		"before version 1": {
			Text: `{"benchmarks":[{"name":"a","states":{"N=1":{"type_config_index":0,"axis_values":{"N":{"value":1}},` +
				`"summaries":{"Average GPU Time (Cold)":{"value":{"value":"2"}}}}}}]}`,
			Results: []string{`a {"N":"1"} gpu-time mean=2`},
		},
	})
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "copy.json")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "nvbench") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, `{"benchmarks":[`, `{"name":"a#","states":[{"summaries":[{"tag":"nv/cold/time/gpu/mean","data":[{"name":"value","value":"1"}]}]}]},`, `{}]}`)
}
