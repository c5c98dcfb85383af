package bmf_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/bmf"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

func TestRead(t *testing.T) {
	harnesstest.Check(t, bmf.Format, cases{
		"built-in measures have units": {
			Text: `{"a b": {"latency": {"value": 88, "lower_value": 87, "upper_value": 89}, "Throughput": {"value": 5},
				"build-time": {"value": 2}, "File Size": {"value": 42, "upper_value": 43}}}`,
			Results: []string{
				"a%20b wall-time mean=8.8e-08 bounds=8.7e-08..8.9e-08", "a%20b throughput-items mean=5",
				"a%20b build-time mean=2", "a%20b file-size mean=42 upper_value=43",
			},
		},
		"others have none, and values may be strings": {
			Text: `{"a": {"Max Bytes": {"value": "9"}, "ms": {"value": 0}}}`, Results: []string{"a value:Max%20Bytes mean=9", "a value:ms mean=0"},
		},
		"NaN":           {Text: `{"a": {"latency": {"value": NaN}}}`, Results: []string{"a wall-time error no-value"}, Warnings: []string{"not finite"}},
		"decimal comma": {Text: `{"a": {"latency": {"value": "83,3"}}}`, Err: `in:1: the mean of wall-time in "a" is "83,3"`},
		"no value":      {Text: `{"a": {"latency": {"lower_value": 1}}}`, Err: `in:1: "a" has no "value"`},
		"measure twice": {Text: `{"a": {"latency": {"value": 1}, "Latency": {"value": 2}}}`, Err: "gives wall-time twice"},
		"cut short":     {Text: "{\"a\": {\n\"latency\": {\"value\": 1", Err: "in:2: the JSON is cut short"},
	})
}
