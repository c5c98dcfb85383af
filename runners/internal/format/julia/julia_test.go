package julia_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/julia"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, julia.Format, map[string]harnesstest.Case{
		"groups": {
			Text: rowtest.Fixture(t, "suite.json"),
			Results: []string{
				`sort/10 wall-time [1e-08 2e-08]`,
				`sort/10 gc-time [0 5e-09]`,
				`sort/10 allocated-bytes [96]`,
				`sort/10 allocations [2]`,
				`sum wall-time [7.5e-09]`,
				`sum gc-time [0]`,
				`sum allocated-bytes [0]`,
				`sum allocations [0]`,
			},
		},
		"a ratio is no time": {
			Text:     `[{"BenchmarkTools":"1"},[["TrialRatio",{"time":2}],["BenchmarkTools.Trial",{"times":[1e9]}]]]`,
			Results:  []string{`benchmark wall-time [1]`},
			Warnings: []string{`"TrialRatio"`},
		},
		"no fields": {
			Text: `[{"BenchmarkTools":"1"},[["Trial"]]]`,
			Err:  `in:1: a saved value must be a list of two`,
		},
	})
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "suite.json")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "julia") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, `[{"BenchmarkTools":"1"},[["BenchmarkGroup",{"data":{`, `"a#":["Trial",{"times":[1,2,3]}],`, `"z":["Trial",{"times":[1]}]}}]]]`)
}
