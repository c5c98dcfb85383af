package pytestbenchmark_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/pytestbenchmark"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func file(stats string) string {
	return `{"machine_info":{},"commit_info":{"id":"unversioned"},"benchmarks":[` + "\n" +
		`{"name":"t[1]","fullname":"a.py::t[1]","params":{"n":1},"stats":{"mean":2,"median":1,"rounds":3` + stats + "}}]}"
}

var cases = map[string]harnesstest.Case{
	"no data": {Text: file(""), Results: []string{"a.py::t[1] wall-time mean=2 median=1"}},
	"data":    {Text: file(`,"data":[1,1,4]`), Results: []string{"a.py::t[1] wall-time [1 1 4] mean=2 median=1"}},
	"shortened data": {
		Text: file(`,"data":[4]`), Results: []string{"a.py::t[1] wall-time mean=2 median=1"}, Warnings: []string{"one sample for each round"},
	},
	"text in the data": {
		Text: file(`,"data":[1,1,"..."]`), Results: []string{"a.py::t[1] wall-time mean=2 median=1"}, Warnings: []string{"other than numbers"},
	},
	"not finite": {Text: file(`,"stddev":NaN`), Results: []string{"a.py::t[1] wall-time mean=2 median=1"}, Warnings: []string{"in:2: dropped"}},
	"no stats":   {Text: `{"machine_info":{},"benchmarks":[{"fullname":"t"}]}`, Err: `"t" has no "stats"`},
	"cut short":  {Text: file("")[:150], Err: "in:2: the JSON is cut short"},
}

func TestRealOutput(t *testing.T) {
	assert.Equal(t, []string{"test_sum.py::test_sum[10] wall-time success 3", "test_sum.py::test_sum[a%20b] wall-time success 3"},
		rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "5.3.0.json"))))
}

func TestMachineCommitAndTime(t *testing.T) {
	c, _ := rowtest.Documents(t, `{"benchmarks":[{"fullname":"t","stats":{"mean":1}}],"datetime":"2026-01-05T10:00:00.5",
		"machine_info":{"system":"Darwin","machine":"arm64","cpu":{"brand_raw":"Apple M2"}},
		"commit_info":{"id":"abcdef012345","time":"2026-01-04T10:00:00+01:00"}}`)[0].Split()
	assert.JSONEq(t, `{"os":"darwin","arch":"arm64","cpu":"Apple M2"}`, c.Environment.Identity.String())
	assert.Equal(t, "abcdef012345", c.Revision.Key)
	assert.Equal(t, "2026-01-04T09:00:00Z", c.Revision.NativeTime.String())
	assert.Equal(t, "2026-01-05T10:00:00.5Z", c.Provenance.StartedAt.String())
}

func TestContinuesAnImportedHistory(t *testing.T) {
	_, imported := rowtest.Documents(t, `window.BENCHMARK_DATA = {"entries":{"s":[{"commit":{"id":"c"},"tool":"pytest",
		"benches":[{"name":"test_sum.py::test_sum[a b]","value":5,"unit":"iter/sec"}]}]}}`)[0].Split()
	_, recorded := rowtest.Documents(t, rowtest.Fixture(t, "5.3.0.json"))[1].Split()
	assert.Equal(t, imported.Workload, recorded.Workload)
	assert.Equal(t, imported.Measurement.Quantity, recorded.Measurement.Quantity)
}

func TestRead(t *testing.T) { harnesstest.Check(t, pytestbenchmark.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, pytestbenchmark.Format.Name, seeds...)
}

func TestPythonsVersionIsShownAndStartsNoSeries(t *testing.T) {
	d := rowtest.Documents(t, `{"machine_info":{"python_implementation":"CPython","python_version":"3.12.1"},"benchmarks":[{"name":"a","stats":{"mean":1}}]}`)[0]
	assert.Contains(t, d.Coordinates.Environment.System.String(), `"python":"CPython 3.12.1"`)
	assert.NotContains(t, d.Coordinates.Environment.Identity.String(), "3.12")
}
