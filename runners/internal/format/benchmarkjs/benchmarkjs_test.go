package benchmarkjs_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/format/benchmarkjs"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

func TestRead(t *testing.T) {
	const a, result = "a x 50 ops/sec ±2.00% (9 runs sampled)\n", "a throughput-items mean=50 margin-of-error=1"
	harnesstest.Check(t, benchmarkjs.Format, cases{
		"a name that holds x": {
			Text: "this x is log\n2 x 2 x 1,200 ops/sec Â±1.00% (1 run sampled)\n", Results: []string{"2%20x%202 throughput-items mean=1200 margin-of-error=12"},
		},
		"a repeated name": {
			Text: a + a, Results: []string{result, `a {"occurrence":2} throughput-items mean=50 margin-of-error=1`}, Warnings: []string{"in:2"},
		},
		"failures count only beside results": {
			Text:     "npm: \n\nb: \n" + a + "c: TypeError: no\nFastest is a\nnote: \n",
			Results:  []string{"b throughput-items error failed", result, "c throughput-items error failed"},
			Warnings: []string{`in:3: "b" is read as a benchmark that threw`},
		},
		"a failure that lost its last space": {
			Text: a + "b:\nc" + a[1:], Results: []string{result, "c" + result[1:]}, Warnings: []string{"in:2: passed over as a heading"},
		},
		"no samples":     {Text: "a x 0.00 ops/sec ±0.00% (0 runs sampled)\n", Results: []string{"a throughput-items error no-samples"}},
		"infinite":       {Text: "a x Infinity ops/sec ±0.00% (5 runs sampled)\n", Results: []string{"a throughput-items error no-value"}, Warnings: []string{"not finite"}},
		"decimal comma":  {Text: "a x 83,33 ops/sec ±1.00% (5 runs sampled)\n", Err: `in:1: "a" has the figure "83,33"`},
		"dots as groups": {Text: "a x 1.431 ops/sec ±1.00% (5 runs sampled)\n", Err: "another locale's"},
		"cut late":       {Text: a + "b x 5 ops/sec ±1.0", Err: "in:2: this result is damaged or cut short"},
		"cut early":      {Text: a + "b x 5,1", Err: "in:2: this result is cut short"},
	})
}

func TestRealOutput(t *testing.T) {
	output, err := os.ReadFile("testdata/v2.1.4.txt")
	require.NoError(t, err)
	f, err := harnesstest.Read(benchmarkjs.Format, string(output))
	require.NoError(t, err)
	results := harnesstest.Results(f)
	require.Len(t, results, 6)
	require.Contains(t, results[0], "join%202%20x%202 throughput-items mean=4.184254e+06")
	require.Equal(t, "throws throughput-items error failed", results[2])
	require.Contains(t, results[4], `parse {"occurrence":2}`)
}
