package benchmarkdotnet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/format/benchmarkdotnet"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/machine"
)

type cases = map[string]harnesstest.Case

// report has a benchmark for each set of members, on lines 2, 3 and so on.
func report(members ...string) string {
	return `{"HostEnvironmentInfo":{"OsVersion":"Ubuntu 24.04","Architecture":"X64","ProcessorName":{"Value":"Zen"}},"Benchmarks":[` +
		"\n{" + strings.Join(members, "},\n{") + "}]}"
}

func TestRead(t *testing.T) {
	const a, one = `"FullName":"N.T.A",`, `"Statistics":{"Mean":1e9}`
	harnesstest.Check(t, benchmarkdotnet.Format, cases{
		"samples, memory and metrics": {
			Text: report(a + `"DisplayInfo":"T.A: DefaultJob","Statistics":{"N":2,"OriginalValues":[1,3],"Mean":2,"Median":2,` +
				`"ConfidenceInterval":{"Level":12,"Lower":"","Upper":""}},"Memory":{"TotalOperations":8,"BytesAllocatedPerOperation":24},` +
				`"Metrics":[{"Value":24,"Descriptor":{"Id":"Allocated Memory","Unit":"B"}},{"Value":0.5,"Descriptor":{"Id":"Gen0Collects","Unit":"Count"}}]`),
			Results: []string{"N.T.A wall-time [1e-09 3e-09] mean=2e-09 median=2e-09", "N.T.A allocated-bytes mean=24", "N.T.A count:Gen0Collects mean=0.5"},
		},
		"warm-up is no sample": {
			Text: report(a + one + `,"Measurements":[{"IterationMode":"Workload","IterationStage":"Warmup","Operations":1,"Nanoseconds":9},` +
				`{"IterationMode":"Workload","IterationStage":"Result","Operations":4,"Nanoseconds":4e9}]`),
			Results: []string{"N.T.A wall-time [1] mean=1"},
		},
		"null statistics": {
			Text: report(a + `"Statistics":null,"Memory":{"BytesAllocatedPerOperation":0}`), Results: []string{"N.T.A wall-time error failed"},
		},
		"one name under several jobs": {
			Text: report(a+`"DisplayInfo":"T.A: .NET 8.0",`+one,
				`"FullName":"N.T.A(N: 1)","Parameters":"N=1","DisplayInfo":"T.A: Job-QWERTY(Runtime=9) [N=1]",`+one),
			Results: []string{`N.T.A {"job":".NET 8.0"} wall-time mean=1`, `N.T.A(N:%201) {"job":"Job(Runtime=9)"} wall-time mean=1`},
		},
		"an old version": {
			Text:    report(`"Namespace":"N","Type":"T","Method":"A","Parameters":"N=1","Properties":{"Jit":"Llvm","Runtime":"Host"},` + one),
			Results: []string{`N.T.A {"job.Jit":"Llvm","parameters":"N=1"} wall-time mean=1`},
		},
		"zero times": {
			Text:    report(a + `"Statistics":{"N":2,"OriginalValues":[0,0],"Mean":0}`),
			Results: []string{"N.T.A wall-time [0 0] mean=0"}, Warnings: []string{"took no time"},
		},
		"decimal commas": {Text: report(a + `"Statistics":{"N":1,"OriginalValues":[83,3333]}`), Err: `in:2: "N.T.A" has 2 OriginalValues but N is 1`},
		"no name":        {Text: report(one), Err: "in:2: the benchmark has no name"},
		"cut short":      {Text: strings.TrimSuffix(report(a+one), "]}"), Err: "in:2: the JSON is cut short"},
	})
}

func TestMachine(t *testing.T) {
	f, err := harnesstest.Read(benchmarkdotnet.Format, report(`"FullName":"A"`))
	require.NoError(t, err)
	assert.Equal(t, machine.Facts{OS: "linux", Arch: "amd64", CPU: "Zen"}, f.Reports[0].Machine)
}
