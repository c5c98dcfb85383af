package gungraun_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/gungraun"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, gungraun.Format, map[string]harnesstest.Case{
		"tools, threads and a failure": {
			Text: rowtest.Fixture(t, "tools.txt"),
			Results: []string{
				`b::g::pack%20short:10 instructions [30]`,
				`b::g::pack%20short:10 ll-hits [4]`,
				`b::g::pack%20short:10 dhat:total-bytes [64]`,
				`b::g::unpack instructions [7]`,
				`b::g::broken instructions error failed`,
			},
		},
		"iai": {
			Text: "a\n  Instructions: 5 (+1.2%)\n  L1 Accesses: 6 (No change)\n\nb\n  Instructions: 7\n  L1 Accesses: 8\n",
			Results: []string{
				`a instructions [5]`,
				`a l1-accesses [6]`,
				`b instructions [7]`,
				`b l1-accesses [8]`,
			},
		},
		"a grid": {
			Text:    "a::b\n|======== CALLGRIND ====\n|-## Total\n| Instructions: 5|5 (No change)\n",
			Results: []string{`a::b instructions [5]`},
		},
		"no name": {
			Text: "  Instructions: 5|5 (No change)\n",
			Err:  `in:1: the benchmark has no name`,
		},
	})
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "tools.txt")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "gungraun") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, ``, "a::b#\n  Instructions: 5|5 (No change)\n  L1 Hits: 6|6 (No change)\n", ``)
}
