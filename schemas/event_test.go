package schemas

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var validEvents = map[string]string{
	"spec.declared":           `{"type":"spec.declared","spec":"sort@2.0.0","signature":"kernel sort<N: u32>() -> %r: u8"}`,
	"implementation.declared": `{"type":"implementation.declared","spec":"sort@2.0.0","implementation":"radix","coverage":[{"N":{"min":1,"max":9,"in":[4],"is":"even","divisible_by":2}}]}`,
	"run.started": `{"type":"run.started","run":"a","spec":"sort@2.0.0","implementation":"radix","submission":"c0de","machine":"box 1",
		"started_at":"2026-03-01T08:00:00Z","bundle":{"id":"b","accept":{"seeds":3,"passed":2}},"plan":[{"point":{"N":4},"seeds":[7,8]}]}`,
	"case.finished": `{"type":"case.finished","run":"a","point":{"N":4},"seed":7,"verdict":"passed","seconds":0.5,"note":"ok"}`,
	"run.finished":  `{"type":"run.finished","run":"a","finished_at":"2026-03-01T08:00:05Z"}`,
	"part.opened":   `{"type":"part.opened","run":"n","shard":{"index":1,"count":2}}`,
	"context.declared": `{"type":"context.declared","producer":{"name":"p","version":"1","mapping_version":"1"},"source":{"uri":"u"},"revision":{"key":"k"},
		"subject":{"name":"s","components":[{"role":"primary"}]},"protocol":{},"environment":{"schema_version":"e/1","identity":{}},
		"provenance":{"started_at":"2026-03-01T08:00:00Z","subject_dirty":"unknown","benchmark_dirty":"unknown"}}`,
	"result.recorded": `{"type":"result.recorded","workload":{"name":"w"},"provenance":{"native_id":"x"},
		"measurement":{"quantity":{"name":"wall-time","unit":"s"},"status":"success","observations":[1]}}`,
	"run.sealed":    `{"type":"run.sealed","run":"n","method":"m/v1"}`,
	"run.retracted": `{"type":"run.retracted","run":"a","reason":"wrong flags"}`,
}

func TestValidateEvent(t *testing.T) {
	edits := map[string][]edit{
		"spec.declared": {
			{`"sort@2.0.0"`, `"sort 2"`, `spec "sort 2" must match ^\S+$`},
			{`"sort@2.0.0"`, `"sort\u20032"`, `spec "sort\u20032" must match`},
			{`"sort@2.0.0"`, `"` + strings.Repeat("s", 4097) + `"`, "spec has more than 4096 characters"},
		},
		"implementation.declared": {
			{`[{"N":{"min":1,"max":9,"in":[4],"is":"even","divisible_by":2}}]`, `null`, ""},
			{`[{"N"`, `[null,{"N"`, "coverage[0] must be of type object, not null"},
			{`{"N"`, `{"M":null,"N"`, "coverage[0].M must be of type object, not null"},
			{`"even"`, `"prime"`, "coverage[0].N.is must be one of power-of-two, even, odd"},
			{`"divisible_by":2`, `"divisible_by":0`, "coverage[0].N.divisible_by must be at least 1"},
			{`"min"`, `"least"`, "coverage[0].N.least is not a known field"},
		},
		"run.started": {
			{`{"seeds":3,"passed":2}`, `null`, ""},
			{`,"plan":[{"point":{"N":4},"seeds":[7,8]}]`, ``, ""},
			{`[{"point":{"N":4},"seeds":[7,8]}]`, `[]`, ""},
			{`[7,8]`, `[18446744073709551614,18446744073709551615]`, ""},
			{`[7,8]`, `[7,null]`, "plan[0].seeds[1] must be of type integer, not null"},
			{`[7,8]`, `[7,7]`, "plan[0].seeds has the same item at [0] and [1]"},
			{`[7,8]`, `[]`, "plan[0].seeds is empty"},
			{`"point":{"N":4},`, ``, "plan[0].point is required"},
			{`"passed":2`, `"passed":0`, "bundle.accept.passed must be at least 1"},
			{`"run":"a"`, `"run":"last"`, "run has a value that is not allowed"},
			{`2026-03-01T08:00:00Z`, `Monday`, `started_at "Monday" is not an RFC 3339 time`},
		},
		"case.finished": {
			{`"passed","seconds":0.5,"note":"ok"`, `"lost","seconds":null,"note":null`, ""},
			{`"passed","seconds":0.5`, `"lost","seconds":1e-99999999`, ""},
			{`"seed":7,`, ``, "seed is required"},
			{`"seed":7`, `"seed":null`, "seed must be of type integer, not null"},
			{`"seed":7`, `"seed":-1`, "seed must be at least 0"},
			{`"seed":7`, `"seed":18446744073709551616`, "seed must be at most 18446744073709551615"},
			{`0.5`, `0`, "seconds must be above 0"},
			{`"seconds":0.5,`, ``, "seconds is required"},
			{`"passed"`, `"won"`, "verdict must be one of passed, failed, lost"},
			{`{"N":4}`, `{"N\n":"4"}`, `point."N\n" must be of type number, not string`},
		},
		"run.finished": {{`"run":"a"`, `"run":"a","tally":{"events":2,"digest":"ab"}`, "tally.digest"}},
		"part.opened":  {{`"count":2`, `"count":1025`, "shard.count must be at most 1024"}},
		"context.declared": {
			{`"subject_dirty":"unknown"`, `"subject_dirty":"clean"`, "provenance.subject_tree is required"},
			{`"subject_dirty"`, `"native_id":"x","subject_dirty"`, "provenance.native_id is not allowed here"},
			{`{"key":"k"}`, `null`, "revision must be of type object, not null"},
		},
		"result.recorded": {
			{`"native_id"`, `"run_key"`, "provenance.run_key is not allowed here"},
			{`{"native_id":"x"}`, `null`, ""},
		},
		"run.retracted": {{`"wrong flags"`, `""`, "reason is empty"}},
	}
	for typ, line := range validEvents {
		t.Run(typ, func(t *testing.T) {
			checkEdits(t, func(line []byte) error { return ValidateEvent(typ, line) }, line, append(edits[typ],
				edit{`{`, `{"position":3,"id":"b.1","batch":"b","batch_size":1,"time":"2026-03-01T09:00:00+01:00","author":"A N","project":"p",`, ""},
				edit{`{`, `{"id":null,"time":null,"project":null,`, ""},
				edit{`{`, `{"colour":1,`, "colour is not allowed here"},
				edit{`{`, `{"author":"a","project":"two words",`, `project "two words" must match`},
				edit{typ, "other.type", `type must be "` + typ + `"`},
			))
		})
	}
}

func TestValidateEventRefusesOtherNames(t *testing.T) {
	for _, name := range []string{"", "run.paused", "envelope"} {
		assert.EqualError(t, ValidateEvent(name, []byte(`{}`)), `"`+name+`" is not an event type`)
	}
}

func TestEventSchemaChoosesByType(t *testing.T) {
	schema := compileWhole(t, Event)
	validate := func(line []byte) error {
		value, err := decode(line)
		require.NoError(t, err)
		return explain(schema.Validate(value))
	}
	for typ, line := range validEvents {
		checkEdits(t, validate, line, []edit{
			{`{`, `{"colour":1,`, "colour is not allowed here"},
			{typ, "other.type", "type must be one of"},
			{`"type":"` + typ + `",`, "", "type is required"},
		})
	}
}
