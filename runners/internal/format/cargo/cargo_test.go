package cargo_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

func TestRead(t *testing.T) {
	const a, result = "test a ... bench: 5 ns/iter (+/- 1)\n", "a wall-time median=5e-09 range=1e-09"
	harnesstest.Check(t, cargo.Format, cases{
		"grouped digits, decimals and a rate": {
			Text:    "   Compiling x\ntest m::a b   ... bench:  1,234,567.50 ns/iter (+/- 1,000.25) = 88 MB/s\n",
			Results: []string{"m::a%20b wall-time median=0.0012345675 range=1.00025e-06", "m::a%20b throughput-bytes median=8.8e+07"},
		},
		"text before a result":    {Text: a + "log test b ... bench: 5 ns/iter (+/- 1)\n", Results: []string{result, "b" + result[1:]}},
		"a result without a name": {Text: a + "log bench: 5 ns/iter (+/- 1)\n", Results: []string{result}, Warnings: []string{"in:2: passed over"}},
		"unknown unit":            {Text: "test a ... bench: 28 cycles/iter (+/- 1)", Results: []string{"a value:cycles/iter median=28 range=1"}},
		"failed, among unit tests": {
			Text:    "running 3 tests\ntest unit ... ignored, slow\ntest b ... FAILED\n" + a + "test result: FAILED. 0 passed\n",
			Results: []string{"b wall-time error failed", result},
		},
		"only failures": {Text: "test b ... FAILED\nerror: bench failed\n", Results: []string{"b wall-time error failed"}},
		"crash":         {Text: "running 3 tests\n" + a + "test b ... \nerror: bench failed\n", Results: []string{result, "b wall-time error failed"}},
		"split by log":  {Text: "test a ... hello\nworld\nbench: 5 ns/iter (+/- 1)\n", Results: []string{result}},
		"one name in two binaries": {
			Text: a + a, Results: []string{result, `a {"occurrence":2} wall-time median=5e-09 range=1e-09`}, Warnings: []string{"in:2"},
		},
		"Criterion too":     {Text: a + "b time:   [1 ns 2 ns 3 ns]\n", Results: []string{result}, Warnings: []string{"--format criterion"}},
		"decimal comma":     {Text: "test a ... bench: 83,3333 ns/iter (+/- 1)", Err: `in:1: "a" has the figure "83,3333", with another locale's`},
		"dots as groups":    {Text: "test a ... bench: 1.234 ns/iter (+/- 1)", Err: "another locale's"},
		"spaces as groups":  {Text: "test a ... bench: 1 234 ns/iter (+/- 1)", Err: "another locale's"},
		"cut in a line":     {Text: a + "test b ... bench: 5 ns/iter (+/- 1) = 2", Err: "in:2: the result of \"b\" is damaged or cut short"},
		"cut after a name":  {Text: a + "test b ... ", Err: "in:2: the output is cut short"},
		"cut between lines": {Text: "running 2 tests\n" + a, Err: "in:2: the output is cut short"},
	})
}
