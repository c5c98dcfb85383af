package gbench_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/gbench"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestConsole(t *testing.T) {
	harnesstest.Check(t, gbench.Console, map[string]harnesstest.Case{
		"repetitions": {
			Text: rowtest.Fixture(t, "console.txt"),
			Results: []string{
				`A<int,%202>/8 wall-time [1 3] mean=2 stddev=1 cv=0.5 p90=3`,
				`A<int,%202>/8 cpu-time [1 3] mean=2 stddev=1 cv=0.5 p90=3`,
				`A<int,%202>/8 throughput-bytes [2048 1024]`,
				`A<int,%202>/8 value:hits [1500 0.5]`,
				`B wall-time error failed`,
				`C wall-time skipped skipped`,
			},
		},
		"tabular": {
			Text: "Benchmark  Time  CPU  Iterations  hits  wait\na  1 s  2 s  9  2M/s  3ms\n",
			Results: []string{
				`a wall-time [1]`,
				`a cpu-time [2]`,
				`a value:hits [2e+06]`,
				`a value:wait [0.003]`,
			},
		},
		"old rates": {
			Text: "Benchmark  Time  CPU  Iterations\na  1 s  2 s  9  1kB/s  2k items/s\n",
			Results: []string{
				`a wall-time [1]`,
				`a cpu-time [2]`,
				`a throughput-bytes [1024]`,
				`a throughput-items [2048]`,
			},
		},
		"a counter's name with a space": {
			Text: "Benchmark  Time  CPU  Iterations  a b  c\na  1 s  2 s  9  1  2\n",
			Err:  `in:2: "a" has fewer counters`,
		},
		"a time rounded to zero": {
			Text:     "Benchmark  Time  CPU  Iterations\na  0.000 s  0.000 s  9\n",
			Results:  []string{"a wall-time [0]", "a cpu-time [0]"},
			Warnings: []string{"less than its time unit"},
		},
		"cut short": {
			Text: "Benchmark  Time  CPU  Iterations\na  1 ns  2",
			Err:  `in:2: this row is cut short`,
		},
	})
}

func TestConsoleVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "console.txt")) }

func FuzzConsole(f *testing.F) { rowtest.Fuzz(f, "gbench-console") }

func BenchmarkConsole(b *testing.B) {
	rowtest.Scale(b, "Benchmark  Time  CPU  Iterations\n", "a#  1 ns  2 ns  9 hits=2k\n", ``)
}
