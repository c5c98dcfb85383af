package gab_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/gab"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

// history has one entry, whose benches are on lines 3, 4 and so on.
func history(tool string, benches ...string) string {
	return "window.BENCHMARK_DATA =\n" + `{"entries": {"s": [{"commit": {"id": "c"}, "date": 1, "tool": "` + tool + `", "benches": [` + "\n" +
		strings.Join(benches, ",\n") + "]}]}};\n"
}

func TestCustomJSON(t *testing.T) {
	harnesstest.Check(t, gab.Format, cases{
		"strings, numbers and ranges": {
			Text: `[{"name": "a b", "unit": "ns", "value": 90.9439, "range": 0.5}, {"Name": "c", "Value": "50", "Unit": "Percent", "range": "4%"},
				{"name": "d", "unit": "", "value": 1, "range": "+/- 2,802"}, {"name": "e", "unit": "ms", "value": 1, "range": "wide"}]`,
			Results: []string{
				"a%20b wall-time reported=9.09439e-08 range=5e-10", "c value:Percent reported=50 range=2",
				"d value reported=1 range=2802", "e wall-time reported=0.001",
			},
		},
		"a repeated name": {
			Text:     `[{"name":"a","unit":"s","value":1},{"name":"a","unit":"B","value":2},` + "\n" + `{"name":"a","unit":"ms","value":3}]`,
			Results:  []string{"a wall-time reported=1", "a size reported=2", `a {"occurrence":2} wall-time reported=0.003`},
			Warnings: []string{`in:2: "a" is also on line 1`},
		},
		"null":       {Text: `[{"name":"a","unit":"s","value":null}]`, Warnings: []string{"in:1: dropped"}},
		"no number":  {Text: "[\n" + `{"name":"a","unit":"s","value":"1,5"}]`, Err: `in:2: the value "1,5" of "a" is not a number`},
		"no value":   {Text: `[{"name":"a","unit":"s"}]`, Err: `in:1: "a" has no "value"`},
		"no unit":    {Text: `[{"name":"a","value":1}]`, Err: `in:1: "a" has no "unit"`},
		"no name":    {Text: `[{"unit":"s","value":1}]`, Err: `in:1: the bench has no "name"`},
		"wrong type": {Text: "[{\n\"value\": 1,\n\"name\": 5}]", Err: `in:3: "name" in a bench must be a string`},
		"cut short":  {Text: "[\n{\"name\":\n\"a\",\n", Err: "in:3: the JSON is cut short"},
		"more after": {Text: "[]\n\n[{\"name\": 1}]", Err: "in:3: more JSON follows"},
	})
}

func TestHistory(t *testing.T) {
	const pytest = `{"name":"a","unit":"iter/sec","value":4,"range":"stddev: 5e-7","extra":"mean: 250 msec\nrounds: 20"}`
	harnesstest.Check(t, gab.Format, cases{
		"cargo":   {Text: history("cargo", `{"name":"a","unit":"ns/iter","value":254,"range":"± 35"}`), Results: []string{"a wall-time median=2.54e-07 range=3.5e-08"}},
		"catch2":  {Text: history("catch2", `{"name":"a","unit":"us","value":19,"range":"± 189"}`), Results: []string{"a wall-time mean=1.9e-05"}},
		"pytest":  {Text: history("pytest", pytest), Results: []string{"a wall-time mean=0.25 stddev=5e-07"}},
		"no tool": {Text: history("", pytest), Results: []string{"a wall-time mean=0.25 stddev=5e-07"}},
		"go metrics written twice": {
			Text: history("go",
				`{"name":"BenchmarkA","unit":"ns/op\t 16 B/op","value":5,"extra":"10 times\n4 procs"}`,
				`{"name":"BenchmarkA - ns/op","unit":"ns/op","value":5,"extra":"10 times\n4 procs"}`,
				`{"name":"BenchmarkA - B/op","unit":"B/op","value":16,"extra":"10 times\n4 procs"}`,
				`{"name":"BenchmarkB (p) - hits","unit":"hits","value":1,"extra":"10 times"}`),
			Results: []string{
				`BenchmarkA {"gomaxprocs":4} wall-time [5e-09]`, `BenchmarkA {"gomaxprocs":4} allocated-bytes [16]`,
				`BenchmarkB {"gomaxprocs":1,"pkg":"p"} value:hits [1]`,
			},
		},
		"go repeats": {
			Text: history("go", `{"name":"BenchmarkA","unit":"ns/op","value":1}`, `{"name":"BenchmarkA","unit":"ns/op","value":1}`,
				`{"name":"BenchmarkB","unit":"ns/op","value":2}`, `{"name":"BenchmarkA","unit":"ns/op","value":3}`),
			Results:  []string{"BenchmarkA wall-time [1e-09 1e-09]", "BenchmarkB wall-time [2e-09]", `BenchmarkA {"occurrence":2} wall-time [3e-09]`},
			Warnings: []string{"in:4: \"BenchmarkA\" follows itself", "in:6: \"BenchmarkA\" is also on line 3"},
		},
		"repetitions of Google Benchmark": {
			Text: history("googlecpp", `{"name":"a","unit":"ns/iter","value":1}`, `{"name":"a","unit":"ns/iter","value":3}`,
				`{"name":"a_mean","unit":"ns/iter","value":2}`, `{"name":"a_stddev","unit":"ns/iter","value":1}`, `{"name":"a_cv","unit":"ns/iter","value":0.5}`,
				`{"name":"a_BigO","unit":"ns/iter"}`, `{"name":"b_mean","unit":"ns/iter","value":4}`),
			Results: []string{"a wall-time [1e-09 3e-09] mean=2e-09 stddev=1e-09 cv=0.5", "b_mean wall-time mean=4e-09"},
		},
		"no benches":    {Text: history("go"), Warnings: []string{"in:2: passed over the entry for c"}},
		"no commit":     {Text: `{"entries": {"s": [` + "\n" + `{"benches": []}]}}`, Err: "in:2: the entry has no commit id"},
		"bad timestamp": {Text: `{"entries": {"s": [{"commit": {"id": "c", "timestamp": "noon"}}]}}`, Err: `in:1: the commit's timestamp "noon"`},
		"not a list":    {Text: `{"entries": {"s":` + "\n1}}", Err: "in:2: a suite must be a list"},
	})
}

func TestACustomToolGivesTheDirection(t *testing.T) {
	f, err := harnesstest.Read(gab.Format, history("customBiggerIsBetter",
		`{"name":"a","unit":"points","value":1,"range":"wide","extra":"note"}`, `{"name":"b","unit":"ms","value":1}`))
	require.NoError(t, err)
	results := slices.Collect(f.Reports[0].Results())
	assert.Equal(t, events.HigherIsBetter, results[0].Unit.Quantity.Direction)
	assert.JSONEq(t, `{"extra":"note","range":"wide"}`, results[0].Detail.Info.String())
	assert.Equal(t, events.HigherIsBetter, results[1].Unit.Quantity.Direction)
}
