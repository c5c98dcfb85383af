package criterion_test

import (
	"strings"
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/criterion"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

const (
	started = "Benchmarking a\nBenchmarking a: Warming up for 3.0000 s\nBenchmarking a: Analyzing\n"
	timed   = "a       time:   [1 s 2 s 3 s]\n"
	result  = "a wall-time mean=2 mean=1..3"
)

func TestConsole(t *testing.T) {
	harnesstest.Check(t, criterion.Format, cases{
		"each figure has its unit": {
			Text:    "a time:   [990.00 ps 1.1000 us 1.2000 µs]\n",
			Results: []string{"a wall-time mean=1.1e-06 mean=9.9e-10..1.2e-06"},
		},
		"a long name, rates and a change block": {
			Text: "g/a name that is too long\n    time:   [1 s 2 s 3 s]\n    thrpt:  [900 elem/s 1.5 Kelem/s 2 Kelem/s]\n    thrpt:  [1 B/s 1 KiB/s 2 KiB/s]\n" +
				" change:\n    time:   [−1.0% +2.0% +3.0%] (p = 0.00 < 0.05)\n    thrpt:  [-3.0% -2.0% +1.0%]\n",
			Results: []string{
				"g/a%20name%20that%20is%20too%20long wall-time mean=2 mean=1..3", "g/a%20name%20that%20is%20too%20long throughput-items mean=1500 mean=900..2000",
				"g/a%20name%20that%20is%20too%20long throughput-bytes mean=1024 mean=1..2048",
			},
		},
		"log text after a long name": {Text: started + "a\nhello\n    time:   [1 s 2 s 3 s]\n", Results: []string{result}},
		"streams out of step": {
			Text:    started + "Benchmarking b: Warming up for 3 s\na\n  time:   [1 s 2 s 3 s]\nb  time:   [4 s 5 s 6 s]\n",
			Results: []string{result, "b wall-time mean=5 mean=4..6"},
		},
		"verbose":           {Text: timed + "median [1 s 2 s] med. abs. dev. [3 s 4 s]\n", Results: []string{result + " median=1..2 mad=3..4"}},
		"a panic in one":    {Text: started + "thread 'main' panicked at x.rs\n", Results: []string{"a wall-time error failed"}},
		"a panic after one": {Text: started + timed + "thread 'main' panicked at x.rs\n", Results: []string{result}, Warnings: []string{"in:5: the program panicked"}},
		"built-in benches":  {Text: "test b ... bench: 5 ns/iter (+/- 1)\n" + timed, Results: []string{"b wall-time median=5e-09 range=1e-09", result}},
		"a repeated name":   {Text: timed + timed, Results: []string{result, `a {"occurrence":2} wall-time mean=2 mean=1..3`}, Warnings: []string{"in:2"}},
		"decimal comma":     {Text: "a time:   [1,5 s 2,5 s 3,5 s]\n", Err: `in:1: "a" has the figure "2,5", with a comma`},
		"cut in a line":     {Text: timed + "b time:   [1 s 2", Err: "in:2: expected three figures"},
		"cut between lines": {Text: started, Err: `in:2: "a" has no result: the output is cut short`},
	})
}

func TestMessages(t *testing.T) {
	const (
		start   = `{"reason":"benchmark-complete","id":"a","unit":"ns",`
		message = start + `"iteration_count":[1,4],"measured_values":[1e9,8e9],"throughput":[{"per_iteration":10,"unit":"bytes"}],` +
			`"mean":{"estimate":1.5e9,"lower_bound":1e9,"upper_bound":2e9},"slope":null}` + "\n"
	)
	results := []string{"a wall-time [1 2] mean=1.5 mean=1..2", "a throughput-bytes [10 5]"}
	harnesstest.Check(t, criterion.Format, cases{
		"totals are divided":        {Text: message + `{"reason":"group-complete"}`, Results: results},
		"the console is not a copy": {Text: started + timed + message, Results: results},
		"unequal lists":             {Text: start + `"iteration_count":[1],"measured_values":[1,5]}`, Err: `in:1: "a" has 2 measured values for 1`},
		"no iterations":             {Text: start + `"iteration_count":[0],"measured_values":[1]}`, Err: "a sample of 0 iterations"},
		"cut late":                  {Text: message + start, Err: "in:2: the JSON is cut short"},
		"cut early":                 {Text: message + `{"reason":"bench`, Err: "in:2: the JSON is cut short"},
	})
}

func TestWhatALogAddsIsNoPartOfAResult(t *testing.T) {
	const figures = "time:   [1.0 ms 2.0 ms 3.0 ms]\n"
	const read, long = " wall-time mean=0.002 mean=0.001..0.003", "unpack_a_much_larger_archive"
	harnesstest.Check(t, criterion.Format, map[string]harnesstest.Case{
		"an unknown prefix": {
			Text:    "I0314 9> " + long + "\nI0314 8>                         " + figures + "I0315 7> pack                    " + figures,
			Results: []string{long + read, "pack" + read},
		},
		"an unknown prefix before a short name": {Text: "[a] pack                    " + figures, Results: []string{"pack" + read}},
		"a lost newline":                        {Text: long + "                         " + figures, Results: []string{long + read}},
		"a garbled micro sign": {
			Text: "pack time:   [999 ns 2.0 ┬╡s 3.0 ┬╡s]\n", Results: []string{"pack wall-time mean=2e-06 mean=9.99e-07..3e-06"},
		},
		"no-break spaces": {Text: "a " + figures + strings.ReplaceAll("b "+figures, " ", "\u00a0"), Results: []string{"a" + read, "b" + read}},
		"a damaged unit":  {Text: "pack time:   [1.0 Aus 2.0 Aus 3.0 Aus]\n", Err: `in:1: "pack" has a time in "Aus"`},
	})
}
