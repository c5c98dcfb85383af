package runners_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func FuzzGo(f *testing.F) {
	rowtest.Fuzz(f, "go", goOutput,
		"BenchmarkA-8 \tlog\n 10\t 1e3 ns/op 2 B/op\nBenchmarkB\n    b.go:1: x\n--- FAIL: BenchmarkB\npanic: x\nFAIL\tp\t1s\nUnit x better=higher\n",
		`{"Time":"2026-01-05T10:00:00Z","Action":"output","Package":"p","Output":"BenchmarkA \t 1\t 2 ns/op\n"}`)
}

func FuzzCSV(f *testing.F) {
	rowtest.Fuzz(f, "csv", "name,value,unit\na,1.5,ms\n",
		"Title\nName;Value;Unit;Revision;Time;Direction\n\"a;b\";1.234,5;µs;r1;13.01.2026 10:00;lower\nb;1,234;x;r2;1/2/2026;\n")
}

func FuzzGAB(f *testing.F) {
	rowtest.Fuzz(f, "gab", `[{"name":"a","value":"1","unit":"iter/sec","range":"± 2%","extra":"mean: 1"}]`, dataJS(`"a": [`+entry(1, 1)+"]"),
		dataJS(`"a":[{"commit":{"id":"c"},"tool":"go","benches":[{"name":"BenchmarkA (p)","value":1,"unit":"ns/op 2 B/op","extra":"1 times\n2 procs"}]}]`))
}

func FuzzBenchX(f *testing.F) {
	rowtest.Fuzz(f, "benchx", delivery("1", "p", "r", "x"), "["+delivery("1", "", "", "x")+"]")
}

func FuzzDetection(f *testing.F) {
	rowtest.Fuzz(f, "", goOutput, "\xff\xfeP\x00A\x00", "\x1f\x8b\x08", "2026-01-05T10:00:00.1234567Z \x1b[1mname\tvalue\tunit\ra\t1\t\xb5s")
}

func FuzzHEBench(f *testing.F) {
	const start = "#v,0,1,1\nEvents recorded,1\nMain event,7\n#0100\n, Extra, 0\n, Category, Offline\n, , 0, 2\n, Workload, Dot 16\n"
	rowtest.Fuzz(f, "hebench", start+"#0200\n,0,7,Operation,,1,1000,1,2.5,1.5,0,2,2,8\n#8E00\nx\n#8FFF\n", start+"#XXXX\nFailed\n#8E00\n")
}

func FuzzFlagGems(f *testing.F) {
	rowtest.Fuzz(f, "flaggems", flagGemsRecord("t::0"), `{"a": {"result": "failed", "test_case": "t", "reason": "x"}}`,
		`[INFO] {"op_name": "a", "result": [{"shape_detail": [[1], {"b": 2}], "latency": NaN, "tflops": 1, "error_msg": "x"}]}`)
}

func FuzzJMH(f *testing.F) {
	rowtest.Fuzz(f, "jmh", `[{"jmhVersion":"1.37","benchmark":"a","mode":"sample","params":{"n":"1"},"primaryMetric":{"score":2,"scoreConfidence":[1,3],`+
		`"scorePercentiles":{"50.0":2},"scoreUnit":"ms/op","rawDataHistogram":[[[[1,2]]]]},`+
		`"secondaryMetrics":{"gc.count":{"score":"NaN","scoreUnit":"counts"},"gc.time":{"score":1,"scoreUnit":"ms","rawData":[[1]]}}}]`)
}

func FuzzBenchmarkDotNet(f *testing.F) {
	rowtest.Fuzz(f, "benchmarkdotnet", `{"HostEnvironmentInfo":{"BenchmarkDotNetVersion":"0.15","OsVersion":"Linux","Architecture":"X64"},"Benchmarks":[`+
		`{"FullName":"A","DisplayInfo":"T.A: Job [N=1]","Parameters":"N=1","Statistics":{"N":1,"OriginalValues":[1],"Mean":1,"Percentiles":{"P0":1}},`+
		`"Memory":{"BytesAllocatedPerOperation":8},"Metrics":[{"Value":1,"Descriptor":{"Id":"G","Unit":"Count"}}]},{"Method":"B","Statistics":null}]}`)
}

func FuzzCriterion(f *testing.F) {
	rowtest.Fuzz(f, "criterion",
		"Benchmarking a: Warming up for 3 s\na\n time:   [1 ps 2 µs 3 ms]\n thrpt:  [1 elem/s 2 Kelem/s 3 Melem/s]\n"+
			"mean [1 s 2 s] std. dev. [1 s 2 s]\nBenchmarking b: Warming up for 3 s\nthread 'main' panicked at x\n",
		`{"reason":"benchmark-complete","id":"a","unit":"ns","iteration_count":[2],"measured_values":[4],`+
			`"throughput":[{"per_iteration":1,"unit":"bytes"}],"mean":{"estimate":2,"lower_bound":1,"upper_bound":3}}`)
}

func FuzzCargo(f *testing.F) {
	rowtest.Fuzz(f, "cargo", "running 3 tests\ntest a ... bench: 1,234.50 ns/iter (+/- 5) = 8 MB/s\ntest b ... FAILED\ntest a ... log\nbench: 1 c/iter (+/- 0)\n")
}

func FuzzBenchmarkJS(f *testing.F) {
	rowtest.Fuzz(f, "benchmarkjs", "a x 1,234 ops/sec ±0.50% (9 runs sampled)\nb: TypeError: no\na x 0.00 ops/sec ±0.00% (0 runs sampled)\n")
}

func FuzzBMF(f *testing.F) {
	rowtest.Fuzz(f, "bmf", `{"a":{"latency":{"value":2,"lower_value":1,"upper_value":3},"Max Bytes":{"value":"9"}},"b":{"file-size":{"value":NaN}}}`,
		`{"a":{"x\u0000":{"value":1}}}`)
}
