package gbench_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/gbench"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func file(entries ...string) string {
	return `{"context":{"mhz_per_cpu":1},"benchmarks":[` + "\n{" + strings.Join(entries, "},\n{") + "}]}"
}

var cases = map[string]harnesstest.Case{
	"a unit for each row": {
		Text:    file(`"name":"a","real_time":990,"cpu_time":900,"time_unit":"ns"`, `"name":"b c","real_time":1.1,"time_unit":"us"`),
		Results: []string{"a wall-time [9.9e-07]", "a cpu-time [9e-07]", "b%20c wall-time [1.1e-06]"},
	},
	"aggregates by suffix only": {
		Text: file(`"name":"a","real_time":1`, `"name":"a","real_time":3`, `"name":"a_mean","real_time":2`, `"name":"a_stddev","real_time":1`,
			`"name":"b_mean","real_time":5`),
		Results: []string{"a wall-time [1e-09 3e-09] mean=2e-09 stddev=1e-09", "b_mean wall-time [5e-09]"},
	},
	"aggregates alone": {
		Text: file(`"name":"a_median","run_name":"a","aggregate_name":"median","real_time":2,"time_unit":"ms"`,
			`"name":"a_cv","run_name":"a","aggregate_name":"cv","aggregate_unit":"percentage","real_time":0.5,"time_unit":"ms"`),
		Results: []string{"a wall-time median=0.002 cv=0.5"},
	},
	"complexity is no workload": {
		Text:    file(`"name":"a/8","real_time":1`, `"name":"a_BigO","big_o":"N","real_coefficient":2`, `"name":"a_RMS","rms":0.1`),
		Results: []string{"a/8 wall-time [1e-09]"},
	},
	"counters": {
		Text:     file(`"name":"a","real_time":1,"bytes_per_second":5,"ms":2,"rate":NaN`),
		Results:  []string{"a wall-time [1e-09]", "a throughput-bytes [5]", "a value:ms [2]"},
		Warnings: []string{`in:2: dropped the value of rate in "a"`},
	},
	"errors are not zeros": {
		Text: file(`"name":"a","error_occurred":true,"real_time":0`,
			`"name":"b","repetition_index":0,"real_time":1`, `"name":"b","repetition_index":1,"error_occurred":true,"real_time":0`),
		Results: []string{"a wall-time error failed", "b wall-time [1e-09] partial failed"},
	},
	"namesakes": {
		Text: file(`"name":"a","real_time":1`, `"name":"a","real_time":2`,
			`"name":"b","repetition_index":0,"real_time":3`, `"name":"b","repetition_index":0,"real_time":4`),
		Results: []string{
			"a wall-time [1e-09]", `a {"occurrence":2} wall-time [2e-09]`, "b wall-time [3e-09]", `b {"occurrence":2} wall-time [4e-09]`,
		},
		Warnings: []string{"in:3", "in:5"},
	},
	"cut short":         {Text: strings.TrimSuffix(file(`"name":"a","real_time":1`), "]}"), Err: "in:2: the JSON is cut short"},
	"unknown time unit": {Text: file(`"name":"a","real_time":1,"time_unit":"h"`), Err: `in:2: the time_unit "h"`},
	"decimal comma":     {Text: file(`"name":"a","real_time":83,3333`), Err: "in:2: invalid JSON"},
	"no time":           {Text: file(`"name":"a"`), Err: `in:2: "a" has no "real_time"`},
}

func TestRealOutput(t *testing.T) {
	assert.Equal(t, []string{
		"BM_Sum/8/repeats:2 wall-time success 2", "BM_Sum/8/repeats:2 cpu-time success 2", "BM_Sum/8/repeats:2 throughput-bytes success 2",
		"BM_Sum/8/repeats:2 value:hits success 2", "BM_Sum/8/repeats:2 throughput-items success 2",
		"BM_Grow/8 wall-time success 1", "BM_Grow/8 cpu-time success 1", "BM_Grow/64 wall-time success 1", "BM_Grow/64 cpu-time success 1",
		"BM_Fail wall-time error 0", "BM_Skip wall-time skipped 0",
	}, rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "1.9.5.json"))))
}

func TestContinuesAnImportedHistory(t *testing.T) {
	_, imported := rowtest.Documents(t, `window.BENCHMARK_DATA = {"entries":{"s":[{"commit":{"id":"c"},"tool":"googlecpp",
		"benches":[{"name":"BM_Grow/8","value":5,"unit":"ns/iter"}]}]}}`)[0].Split()
	_, recorded := rowtest.Documents(t, rowtest.Fixture(t, "1.9.5.json"))[5].Split()
	assert.Equal(t, imported.Workload, recorded.Workload)
	assert.Equal(t, imported.Measurement.Quantity, recorded.Measurement.Quantity)
}

func TestRead(t *testing.T) { harnesstest.Check(t, gbench.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, gbench.Format.Name, seeds...)
}

func TestACounterMayHaveAFieldsName(t *testing.T) {
	const start = `{"benchmarks":[{"name":"a","threads":1,"iterations":9,"real_time":1,"time_unit":"s",`
	harnesstest.Check(t, gbench.Format, map[string]harnesstest.Case{
		"counters": {
			Text:    start + `"iterations":2,"label":3,"real_time":4,"threads":5.0e+00,"label":"x"}]}`,
			Results: []string{"a wall-time [1]", "a value:iterations [2]", "a value:label [3]", "a value:real_time [4]", "a value:threads [5]"},
		},
		"one counter twice": {Text: start + `"hits":1,"hits":2}]}`, Err: `"hits" is given twice`},
		"two names":         {Text: start + `"name":"b"}]}`, Err: `"name" is given twice`},
	})
}

func TestAZoneNeedsNoColon(t *testing.T) {
	for _, date := range []string{"2025-03-14T11:00:00+0100", "2025-03-14T11:00:00+01", "2025-03-14 11:00:00 +0100", "2025-03-14 10:00:00Z"} {
		f, err := harnesstest.Read(gbench.Format, `{"context":{"date":"`+date+`"}}`)
		assert.NoError(t, err)
		assert.Equal(t, "2025-03-14T10:00:00Z", f.Reports[0].Time.String(), date)
	}
}
