package hyperfine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/hyperfine"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func file(members string) string {
	return `{"results":[` + "\n" + `{"command":"a b","mean":2` + members + "}]}"
}

var cases = map[string]harnesstest.Case{
	"no exit codes or memory, and CPU times that are only means": {
		Text:    file(`,"stddev":null,"user":0.5,"system":0.25,"times":[1,3]`),
		Results: []string{"a%20b wall-time [1 3] mean=2", "a%20b cpu-time mean=0.75", "a%20b user-time mean=0.5", "a%20b system-time mean=0.25"},
	},
	"memory": {
		Text:    file(`,"times":[2],"memory_usage_byte":[4096],"exit_codes":[0]`),
		Results: []string{"a%20b wall-time [2] mean=2", "a%20b peak-rss [4096]"},
	},
	"unmeasured memory": {Text: file(`,"memory_usage_byte":[0]`), Results: []string{"a%20b wall-time mean=2"}},
	"a signal":          {Text: file(`,"times":[1,3],"exit_codes":[0,null]`), Results: []string{"a%20b wall-time [1 3] mean=2 partial exit-code"}},
	"the old parameter": {Text: file(`,"parameter":"4"`), Results: []string{`a%20b {"parameter":"4"} wall-time mean=2`}},
	"one command twice": {
		Text:     file(`},{"command":"a b","mean":3`),
		Results:  []string{"a%20b wall-time mean=2", `a%20b {"occurrence":2} wall-time mean=3`},
		Warnings: []string{"comes again"},
	},
	"an exit code with a point": {Text: file(`,"exit_codes":[0.0]`), Results: []string{"a%20b wall-time mean=2"}},
	"version 2": {
		Text: `{"schema_version":2,"metadata":{},"results":[{"command":"x 1","name":"a","parameters":{"n":{"value":"1"}},"measurements":[` +
			`{"time_wall_clock":{"value":1,"unit":"second"},"memory_peak_resident":{"value":8,"unit":"byte"},"instructions":{"value":7},"exit_code":0},` +
			`{"time_wall_clock":{"value":3000,"unit":"millisecond"},"exit_code":0}],"summary":{"time_wall_clock":{"unit":"second","mean":2},` +
			`"time_user":{"unit":"second","mean":0.5},"time_system":{"unit":"second","mean":0.25}}}]}`,
		Results: []string{
			`a {"n":"1"} wall-time [1 3] mean=2`, `a {"n":"1"} value:instructions [7]`, `a {"n":"1"} peak-rss [8]`,
			`a {"n":"1"} system-time mean=0.25`, `a {"n":"1"} user-time mean=0.5`, `a {"n":"1"} cpu-time mean=0.75`,
		},
	},
	"a signal in version 2": {
		Text:    `{"results":[{"command":"a","measurements":[{"time_wall_clock":{"value":1,"unit":"second"},"exit_code":null}]}]}`,
		Results: []string{"a wall-time [1] partial exit-code"},
	},
	"an unknown unit in version 2": {
		Text: `{"results":[{"command":"a","measurements":[{"time_wall_clock":{"value":1,"unit":"tick"}}]}]}`, Err: `in the unknown unit "tick"`,
	},
	"not a time": {Text: file(`,"times":["1,5"]`), Err: `in:2: the value of wall-time in "a b" is "1,5"`},
	"no figures": {Text: `{"results":[{"command":"a"}]}`, Err: `neither "times" nor a "mean"`},
	"cut short":  {Text: `{"results":[{"command":"a","mean":1}`, Err: "cut short"},
}

func TestRealOutput(t *testing.T) {
	outline := rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "1.20.0.json")))
	assert.Len(t, outline, 20)
	assert.Subset(t, outline, []string{
		`sleep%200.001 {"n":"1"} wall-time success 3`, `sleep%200.002 {"n":"2"} peak-rss success 3`, `false {"n":"2"} wall-time partial 3`,
	})
}

func TestAnEarlierCommandsPeakIsNotCompared(t *testing.T) {
	var commands []string
	for _, peaks := range []string{"5,6", "6,6", "6,7", "9,9"} {
		commands = append(commands, `{"command":"`+peaks+`","mean":1,"memory_usage_byte":[`+peaks+`]}`)
	}
	var kinds []events.Kind
	for _, d := range rowtest.Documents(t, `{"results":[`+strings.Join(commands, ",")+`]}`) {
		if d.Measurement.Quantity.Name == "peak-rss" {
			kinds = append(kinds, d.Measurement.Kind)
		}
	}
	assert.Equal(t, []events.Kind{"", events.Condition, events.Condition, ""}, kinds)
}

func TestRead(t *testing.T) { harnesstest.Check(t, hyperfine.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, hyperfine.Format.Name, seeds...)
}
