package asv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/asv"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func version1(results string) string {
	return `{"commit_hash":"abc","results":{` + "\n" + results + `},"version":1}`
}

func version2(results string) string {
	return `{"commit_hash":"abc","result_columns":["result","params","stats_ci_99_a","stats_ci_99_b","samples"],"results":{` + "\n" + results + `},"version":2}`
}

var cases = map[string]harnesstest.Case{
	"NaN is skipped and null is failed": {
		Text:    version1(`"time_a":NaN,"time_b":null,"time_c":2`),
		Results: []string{"time_a wall-time skipped skipped", "time_b wall-time error failed", "time_c wall-time median=2"},
	},
	"units follow the prefix": {
		Text:    version1(`"time_x.mem_a":1,"x.peakmem_b":2,"x.track_c":3,"x.timeraw_d":4,"x.TimeE":5`),
		Results: []string{"time_x.mem_a size [1]", "x.peakmem_b peak-rss [2]", "x.track_c value [3]", "x.timeraw_d wall-time median=4", "x.TimeE wall-time median=5"},
	},
	"statistics of version 1": {
		Text:    version1(`"time_a":{"result":2,"stats":[{"ci_99":[1,3],"q_25":1.5}],"samples":[[1,2,3]]}`),
		Results: []string{"time_a wall-time [1 2 3] median=2 q1=1.5 median=1..3"},
	},
	"parameters form a product": {
		Text: version2(`"time_a":[[1,2,NaN,null],[["1","2"],["x","<f at 0x7f00>"]],[-Infinity,1],[Infinity,3]]`),
		Results: []string{
			`time_a {"param1":"1","param2":"x"} wall-time median=1`, `time_a {"param1":"1","param2":"<f>"} wall-time median=2 median=1..3`,
			`time_a {"param1":"2","param2":"x"} wall-time skipped skipped`, `time_a {"param1":"2","param2":"<f>"} wall-time error failed`,
		},
	},
	"one null fails every combination": {
		Text:    version2(`"time_a":[null,[["1","2"]]]`),
		Results: []string{`time_a {"param1":"1"} wall-time error failed`, `time_a {"param1":"2"} wall-time error failed`},
	},
	"the environment is in the identity": {
		Text:    `{"commit_hash":"abc","python":"3.12","requirements":{"numpy":"","six":null},"env_vars":{"N":"1"},"results":{"time_a":1}}`,
		Results: []string{`time_a {"env:N":"1","python":"3.12","req:numpy":"*"} wall-time median=1`},
	},
	"too few results":  {Text: version2(`"time_a":[[1],[["1","2"]]]`), Err: "in:2: \"time_a\" has 1 results for 2 combinations"},
	"a vast product":   {Text: version2(`"time_a":[null,[` + strings.Repeat(`["1","2"],`, 19) + `["1"]]]`), Err: "have no result"},
	"a malformed cell": {Text: version2(`"time_a":[[{}]]`), Err: `in:2: asv does not write "result"`},
	"no columns":       {Text: version1(`"time_a":[[1]]`), Err: `no "result_columns"`},
	"machine.json":     {Text: `{"arch":"x86_64","machine":"host","version":1}`, Err: "not a file of results"},
	"benchmarks.json":  {Text: `{"b.time_a":{"code":"","param_names":[]},"version":2}`, Err: "not a file of results"},
	"cut short":        {Text: `{"commit_hash":"abc","results":{"time_a":1`, Err: "cut short"},
}

func TestRealOutput(t *testing.T) {
	documents := rowtest.Documents(t, rowtest.Fixture(t, "0.6.5.json"))
	assert.Equal(t, []string{
		`b.time_broken {"version":"08470d26cae3"} wall-time error 0`, `b.peakmem_list {"version":"52f85935ed90"} peak-rss success 1`,
		`b.time_sum {"param1":"1","param2":"'a'","version":"bc28da9a20b5"} wall-time success 3`,
		`b.time_sum {"param1":"1","param2":"'b'","version":"bc28da9a20b5"} wall-time success 3`,
		`b.time_sum {"param1":"2","param2":"'a'","version":"bc28da9a20b5"} wall-time skipped 0`,
		`b.time_sum {"param1":"2","param2":"'b'","version":"bc28da9a20b5"} wall-time error 0`,
		`b.track_answer {"version":"fce2e49d6778"} value success 1`,
	}, rowtest.Outline(documents))
	c, _ := documents[0].Split()
	assert.Equal(t, "815b4cbc0da1253530b603ff61d24c703d3b905a", c.Revision.Key)
	assert.JSONEq(t, `{"os":"linux","arch":"amd64","cpu":"AMD EPYC"}`, c.Environment.Identity.String())
}

func TestRead(t *testing.T) { harnesstest.Check(t, asv.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, asv.Format.Name, seeds...)
}
