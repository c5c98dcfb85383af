package divan_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/divan"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, divan.Format, map[string]harnesstest.Case{
		"a tree": {
			Text: rowtest.Fixture(t, "tree.txt"),
			Results: []string{
				`b/copy wall-time median=2e-06 mean=3e-06 min=1e-06 max=0.004`,
				`b/copy throughput-bytes median=2e+09 mean=1e+09 min=1e+06 max=4e+09`,
				`b/copy throughput-items median=2e+06 mean=1e+06 min=1000 max=4e+06`,
				`b/copy allocations median=2 mean=2.5`,
				`b/copy allocated-bytes median=1000 mean=512`,
				`b/later wall-time skipped skipped`,
				`b/sort/Vec<u8>/10 wall-time median=2 mean=3 min=1 max=90`,
				`b/sort/loud wall-time median=2 mean=3 min=1 max=4`,
				`b/sort/bad wall-time error failed`,
			},
		},
		"no time": {
			Text: "b  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ a  1 x │ 1 x │ 1 x │ 1 x │ 1 │ 1\n",
			Err:  `in:2: "b/a" has "1 x" for its median, which is not a time`,
		},
		"cut short": {
			Text: "b  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ a  1 s │ 1",
			Err:  `in:2: "b/a" has fewer than 6 columns`,
		},
	})
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "tree.txt")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "divan") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, "b  fastest │ slowest │ median │ mean │ samples │ iters\n", "├─ a#  1 s │ 1 s │ 1 s │ 1 s │ 1 │ 1\n", ``)
}
