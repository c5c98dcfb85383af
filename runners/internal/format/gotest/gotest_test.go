package gotest_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/gotest"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/machine"
)

type cases = map[string]harnesstest.Case

const (
	a8 = `BenchmarkA {"gomaxprocs":8} `
	b8 = `BenchmarkB {"gomaxprocs":8} `
)

func TestResults(t *testing.T) {
	harnesstest.Check(t, gotest.Format, cases{
		"every sample of every metric": {
			Text: "BenchmarkA-8 10 55.76 ns/op 2.5 MB/s 16 B/op 1 allocs/op\nBenchmarkB-8 1 1 ns/op\nBenchmarkA-8 10 56 ns/op 3 p99-ns 4 hits\n",
			Results: []string{
				a8 + "wall-time [5.576e-08 5.6e-08]", a8 + "throughput-bytes [2.5e+06]", a8 + "allocated-bytes [16]",
				a8 + "allocations [1]", a8 + "time:p99-ns [3e-09]", a8 + "value:hits [4]", b8 + "wall-time [1e-09]",
			},
		},
		"rows that must not merge": {
			Text: "pkg: p\nBenchmarkA 1 1 ns/op\nBenchmarkA-4 1 2 ns/op\nBenchmarkA/n 1 3 ns/op\nBenchmarkA/n-1 1 4 ns/op\npkg: q\nBenchmarkA 1 5 ns/op\n",
			Results: []string{
				`BenchmarkA {"gomaxprocs":1,"pkg":"p"} wall-time [1e-09]`, `BenchmarkA {"gomaxprocs":4,"pkg":"p"} wall-time [2e-09]`,
				`BenchmarkA/n {"gomaxprocs":1,"pkg":"p"} wall-time [3e-09]`, `BenchmarkA/n-1 {"gomaxprocs":1,"pkg":"p"} wall-time [4e-09]`,
				`BenchmarkA {"gomaxprocs":1,"pkg":"q"} wall-time [5e-09]`,
			},
		},
		"another program's spacing": {
			Text:    "BenchmarkA-8\t1 3 hits\npkg: p\nBenchmarkB-8\t1 4 hits\n",
			Results: []string{a8 + "value:hits [3]", `BenchmarkB {"gomaxprocs":8,"pkg":"p"} value:hits [4]`},
		},
		"opaque names": {Text: "BenchmarkA/µs,x>1@5%-256-8 1 1 ns/op", Results: []string{`BenchmarkA/µs,x>1@5%25-256 {"gomaxprocs":8} wall-time [1e-09]`}},
		"verbose": {
			Text:    "BenchmarkA\nBenchmarkA/x\n    a_test.go:3: BenchmarkZ 1 9 ns/op\nBenchmarkA/x-8 \t 1\t 1 ns/op\nBenchmarkEmpty\nPASS\n",
			Results: []string{`BenchmarkA/x {"gomaxprocs":8} wall-time [1e-09]`},
		},
		"log lines between the name and the figures": {
			Text:    "BenchmarkA-8 \t3 files opened\n3 4 files\nBenchmarkA 10\ncpu: busy\nPASS\n 10\t 1 ns/op\nBenchmarkA-8 \tx\n 10\t 3 hits\n",
			Results: []string{a8 + "wall-time [1e-09]", a8 + "value:hits [3]"},
		},
		"log text without a newline": {
			Text:    "goos: linux\nwait...BenchmarkA-8 \twait...1000000000\t 1 ns/op\n# BenchmarkA-8 \t 1\t 9 ns/op\nwait...--- FAIL: BenchmarkB\n",
			Results: []string{a8 + "wall-time [1e-09]", "BenchmarkB wall-time error failed"}, Warnings: []string{"in:3: passed over"},
		},
		"what is passed over": {
			Text:     "Benchmarking now\nBenchmark 3 of 5\nBenchmarkA is starting\n 10\t 9 ns/op\nBenchmarkA-8 1 1 ns/op NaN ratio\n",
			Results:  []string{a8 + "wall-time [1e-09]"},
			Warnings: []string{"in:3: passed over", "in:4: passed over", "in:5: dropped the ratio"},
		},
	})
}

func TestMalformedLines(t *testing.T) {
	const good = "BenchmarkB-8 1 1 ns/op\n"
	harnesstest.Check(t, gotest.Format, cases{
		"no number":       {Text: good + "BenchmarkA-8 \t 10\t fast ns/op\n" + good, Err: `in:2: BenchmarkA-8: the value "fast" is not a number`},
		"decimal comma":   {Text: "BenchmarkA 10 1,5 ns/op\nPASS\n", Err: `in:1: BenchmarkA: the value "1,5" is not a number`},
		"grouped digits":  {Text: "BenchmarkA \t 10\t 1 234 ns/op\n", Err: `in:1: BenchmarkA: the value "1" has no unit`},
		"no iterations":   {Text: "BenchmarkA \t many\t 1 ns/op\n", Err: `in:1: BenchmarkA: the iteration count "many"`},
		"out of range":    {Text: "BenchmarkA 1 1e999 ns/op\n", Err: "out of range"},
		"after log text":  {Text: "BenchmarkA \tlog\n 10\t 0x1p2 ns/op\n" + good, Err: `in:2: BenchmarkA: the value "0x1p2"`},
		"cut in a value":  {Text: good + "BenchmarkA 10 30", Err: `in:2: BenchmarkA: the value "30" has no unit`},
		"cut in a unit":   {Text: good + "BenchmarkA 10 30 ns/o", Err: "in:2: BenchmarkA: the output is cut short"},
		"cut in an event": {Text: event("p", good) + `{"Action":"out`, Err: "in:2: this line of go test -json is damaged"},
	})
}

func TestFailures(t *testing.T) {
	harnesstest.Check(t, gotest.Format, cases{
		"before the header": {
			Text:    "--- FAIL: BenchmarkA\n    a_test.go:3: no data\nFAIL\nexit status 1\nFAIL\tp\t0.1s\n",
			Results: []string{`BenchmarkA {"pkg":"p"} wall-time error failed`},
		},
		"one repetition of two": {
			Text:    "BenchmarkA-8 \t 1\t 1 ns/op\nBenchmarkA-8 \t--- FAIL: BenchmarkA\n--- FAIL: BenchmarkA-8\n",
			Results: []string{a8 + "wall-time [1e-09] partial failed"},
		},
		"a parent is not a benchmark": {
			Text:    "--- FAIL: BenchmarkA/sha-256\nBenchmarkA/x-8 1 1 ns/op\n--- FAIL: BenchmarkA\n--- FAIL: TestB (0.00s)\n",
			Results: []string{"BenchmarkA/sha-256 wall-time error failed", `BenchmarkA/x {"gomaxprocs":8} wall-time [1e-09]`},
		},
		"verbose, with the suffix": {
			Text:    "BenchmarkA/x\n--- FAIL: BenchmarkA/x-8\nBenchmarkB\n--- SKIP: BenchmarkB\nFAIL\n",
			Results: []string{`BenchmarkA/x {"gomaxprocs":8} wall-time error failed`, "BenchmarkB wall-time skipped skipped"},
		},
		"no iterations": {
			Text:     "BenchmarkA-8 \t 0\t NaN ns/op\t 0 B/op\nBenchmarkB-8 \t 0\t NaN ns/op\t 0 B/op\npanic: boom\nFAIL\tp\t0.1s\n",
			Results:  []string{`BenchmarkA {"gomaxprocs":8,"pkg":"p"} wall-time skipped skipped`, `BenchmarkB {"gomaxprocs":8,"pkg":"p"} wall-time error panic`},
			Warnings: []string{"in:2: BenchmarkB-8 started and gave no result", "in:4: package p ended early"},
		},
		"time-out": {
			Text:    "BenchmarkA-8 \tpanic: test timed out after 1s\n",
			Results: []string{a8 + "wall-time error timeout"}, Warnings: []string{"gave no result", "the output ends early"},
		},
		"cut off while running": {
			Text:    "BenchmarkA-8 1 1 ns/op\nBenchmarkB-8   \t",
			Results: []string{a8 + "wall-time [1e-09]", b8 + "wall-time error incomplete"}, Warnings: []string{"in:2: BenchmarkB-8 started"},
		},
		"packages that ran nothing": {
			Text:    "FAIL\tp [build failed]\nFAIL\tq\t0.1s\nBenchmarkA-8 1 1 ns/op\n",
			Results: []string{a8 + "wall-time [1e-09]"}, Warnings: []string{"in:1: package p ran no benchmarks: build failed", "in:2: package q failed"},
		},
	})
}

func event(pkg, output string) string {
	return fmt.Sprintf(`{"Time":"2026-01-05T11:00:00+01:00","Action":"output","Package":%q,"Test":"TestWrong","Output":%q}`+"\n", pkg, output)
}

func TestJSONIsJoinedByPackage(t *testing.T) {
	f, err := harnesstest.Read(gotest.Format, "go: downloading x\n"+
		event("p", "BenchmarkA-8 \t")+event("q", "BenchmarkA-8 \t 1\t 2 n")+event("p", " 1\t 1 ns/op\n")+event("q", "s/op\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{
		`BenchmarkA {"gomaxprocs":8,"pkg":"p"} wall-time [1e-09]`, `BenchmarkA {"gomaxprocs":8,"pkg":"q"} wall-time [2e-09]`,
	}, harnesstest.Results(f))
	assert.Equal(t, "2026-01-05T10:00:00Z", f.Reports[0].Time.String())
}

func TestWhatTheHeaderSays(t *testing.T) {
	f, err := harnesstest.Read(gotest.Format, "goos: linux\ngoarch: amd64\ncpu: X 1\nBenchmarkA 1 1 hits\ncpu: 93%\nBenchmarkA 1 2 hits\n"+
		"goos: darwin\ngoarch: arm64\n--- FAIL: BenchmarkA\n    a_test.go:3: no data\nUnit hits better=higher\n")
	require.NoError(t, err)
	require.Len(t, f.Reports, 2)
	assert.Equal(t, machine.Facts{OS: "linux", Arch: "amd64", CPU: "X 1"}, f.Reports[0].Machine)
	assert.Equal(t, machine.Facts{OS: "darwin", Arch: "arm64"}, f.Reports[1].Machine)
	assert.Equal(t, events.HigherIsBetter, slices.Collect(f.Reports[0].Results())[0].Unit.Quantity.Direction)
	assert.JSONEq(t, `{"message":"a_test.go:3: no data"}`, slices.Collect(f.Reports[1].Results())[0].Detail.Info.String())
}

func TestLogTextAndFragmentsChangeNothing(t *testing.T) {
	harnesstest.Seed(t)
	logs := rapid.SampledFrom([]string{"", "opened 3 files\n", "3 4 files\n", "wait...", "{\"level\":\"info\"}\n", "ok\n\n"})
	rapid.Check(t, func(t *rapid.T) {
		noisy, want := "goos: linux\n", map[string][]float64{}
		for range rapid.IntRange(1, 8).Draw(t, "lines") {
			name := rapid.StringMatching(`Benchmark[AB](/[a-z=>µ-]{1,2})?`).Draw(t, "name")
			number := rapid.StringMatching(`[1-9][0-9]{0,6}(\.[0-9]{1,4})?`).Draw(t, "value")
			noisy += logs.Draw(t, "before") + name + "-8 \t" + logs.Draw(t, "between") + "    1000\t " + number + " ns/op\n"
			seconds, err := strconv.ParseFloat(number+"e-9", 64)
			require.NoError(t, err)
			want[name] = append(want[name], seconds)
		}
		var fragments strings.Builder
		for chunk := range slices.Chunk([]rune(noisy), rapid.IntRange(1, 50).Draw(t, "fragment")) {
			fragments.WriteString(event("p", string(chunk)))
		}
		for _, text := range []string{noisy, fragments.String()} {
			f, err := harnesstest.Read(gotest.Format, text)
			require.NoError(t, err)
			got := slices.Collect(f.Reports[0].Results())
			require.Len(t, got, len(want))
			for _, result := range got {
				require.Equal(t, want[result.Workload.Name], result.Values)
			}
		}
	})
}

func TestTooManyUnits(t *testing.T) {
	var line strings.Builder
	for i := range 1001 {
		line.WriteString(" 1 u" + strconv.Itoa(i))
	}
	_, err := harnesstest.Read(gotest.Format, "BenchmarkA 1"+line.String())
	require.EqualError(t, err, `in:1: "BenchmarkA" has more than 1000 different units`)
}

func TestNamesThatRunTogether(t *testing.T) {
	harnesstest.Check(t, gotest.Format, map[string]harnesstest.Case{
		"three results on a line": {
			Text: "BenchmarkA\t1\t1 ns/opBenchmarkB\t1\t2 ns/op\t3 hitsBenchmarkC  1  4 ns/op\n",
			Results: []string{
				`BenchmarkA {"gomaxprocs":1} wall-time [1e-09]`, `BenchmarkB {"gomaxprocs":1} wall-time [2e-09]`,
				`BenchmarkB {"gomaxprocs":1} value:hits [3]`, `BenchmarkC {"gomaxprocs":1} wall-time [4e-09]`,
			},
		},
		"a name that ends as a count of CPUs does": {
			Text: "BenchmarkN\t1\t1 ns/op\nBenchmarkN-2\t1\t2 ns/op\nBenchmarkN-2\t1\t3 ns/op\nBenchmarkN-2-2\t1\t4 ns/op\n",
			Results: []string{
				`BenchmarkN {"gomaxprocs":1} wall-time [1e-09]`, `BenchmarkN {"gomaxprocs":2} wall-time [2e-09 3e-09]`, `BenchmarkN-2 {"gomaxprocs":2} wall-time [4e-09]`,
			},
			Warnings: []string{"in:4: Go prints BenchmarkN-2 on one CPU just as BenchmarkN on 2"},
		},
	})
}
