package runners_test

import "testing"

func FuzzJMH(f *testing.F) {
	fuzz(f, "jmh", `[{"jmhVersion":"1.37","benchmark":"a","mode":"sample","params":{"n":"1"},"primaryMetric":{"score":2,"scoreConfidence":[1,3],`+
		`"scorePercentiles":{"50.0":2},"scoreUnit":"ms/op","rawDataHistogram":[[[[1,2]]]]},`+
		`"secondaryMetrics":{"gc.count":{"score":"NaN","scoreUnit":"counts"},"gc.time":{"score":1,"scoreUnit":"ms","rawData":[[1]]}}}]`)
}

func FuzzBenchmarkDotNet(f *testing.F) {
	fuzz(f, "benchmarkdotnet", `{"HostEnvironmentInfo":{"BenchmarkDotNetVersion":"0.15","OsVersion":"Linux","Architecture":"X64"},"Benchmarks":[`+
		`{"FullName":"A","DisplayInfo":"T.A: Job [N=1]","Parameters":"N=1","Statistics":{"N":1,"OriginalValues":[1],"Mean":1,"Percentiles":{"P0":1}},`+
		`"Memory":{"BytesAllocatedPerOperation":8},"Metrics":[{"Value":1,"Descriptor":{"Id":"G","Unit":"Count"}}]},{"Method":"B","Statistics":null}]}`)
}

func FuzzCriterion(f *testing.F) {
	fuzz(f, "criterion",
		"Benchmarking a: Warming up for 3 s\na\n time:   [1 ps 2 µs 3 ms]\n thrpt:  [1 elem/s 2 Kelem/s 3 Melem/s]\n"+
			"mean [1 s 2 s] std. dev. [1 s 2 s]\nBenchmarking b: Warming up for 3 s\nthread 'main' panicked at x\n",
		`{"reason":"benchmark-complete","id":"a","unit":"ns","iteration_count":[2],"measured_values":[4],`+
			`"throughput":[{"per_iteration":1,"unit":"bytes"}],"mean":{"estimate":2,"lower_bound":1,"upper_bound":3}}`)
}

func FuzzCargo(f *testing.F) {
	fuzz(f, "cargo", "running 3 tests\ntest a ... bench: 1,234.50 ns/iter (+/- 5) = 8 MB/s\ntest b ... FAILED\ntest a ... log\nbench: 1 c/iter (+/- 0)\n")
}

func FuzzBenchmarkJS(f *testing.F) {
	fuzz(f, "benchmarkjs", "a x 1,234 ops/sec ±0.50% (9 runs sampled)\nb: TypeError: no\na x 0.00 ops/sec ±0.00% (0 runs sampled)\n")
}

func FuzzBMF(f *testing.F) {
	fuzz(f, "bmf", `{"a":{"latency":{"value":2,"lower_value":1,"upper_value":3},"Max Bytes":{"value":"9"}},"b":{"file-size":{"value":NaN}}}`,
		`{"a":{"x\u0000":{"value":1}}}`)
}
