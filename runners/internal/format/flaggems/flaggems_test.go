package flaggems_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/flaggems"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

func group(mode, rows string) string {
	return `{"op_name": "add", "dtype": "torch.float16", "mode": "` + mode + `", "level": "core", "result": [` + rows + `]}`
}

func record(rows, rest string) string {
	return `{"add": {"details": [` + group("kernel", rows) + `]` + rest + `}}`
}

func TestRead(t *testing.T) {
	const (
		row       = `{"shape_detail": [[8]], "latency_base": 2, "latency": 1, "gbps": null}`
		reference = `add {"dtype":"float16","mode":"kernel","role":"reference","shape":"[[8]]"} `
		candidate = `add {"dtype":"float16","mode":"kernel","role":"flaggems","shape":"[[8]]"} `
	)
	times := []string{reference + "wall-time median=0.002", candidate + "wall-time median=0.001"}
	harnesstest.Check(t, flaggems.Format, map[string]harnesstest.Case{
		"passed":     {Text: record(row, `, "result": "passed", "reason": null`), Results: times},
		"amid a log": {Text: "collected 1 item\n" + record(row, "") + "\n1 passed\n", Results: times},
		"every figure": {
			Text: record(`{"shape_detail": [[8]], "latency_base": 2, "latency": 1, "gbps_base": 3, "gbps": 6, "tflops": 0.5, "speedup": 2}`, ""),
			Results: []string{
				times[0], reference + "throughput-bytes median=3e+09", reference + "throughput-flops median=2.5e+11",
				times[1], candidate + "throughput-bytes median=6e+09",
				candidate + "throughput-flops median=5e+11",
			},
		},
		"a log, in a mode that takes means": {
			Text:    "[INFO] Benchmark record logger enabled\n[INFO] " + group("operator", `{"case_id": "t::0", "latency": 1}`) + "\n",
			Results: []string{`add {"case_id":"t::0","dtype":"float16","mode":"operator","role":"flaggems"} wall-time mean=0.001`},
		},
		"failed after one group": {
			Text:    record(row, `, "result": "failed", "test_case": "t.py::add", "reason": "out of memory"`),
			Results: append(times[:2:2], `add {"role":"flaggems","test":"t.py::add"} wall-time error failed`),
		},
		"skipped": {
			Text:    `{"add": {"result": "skipped", "test_case": "t"}}`,
			Results: []string{`add {"role":"flaggems","test":"t"} wall-time skipped skipped`},
		},
		"a repeated shape stays apart": {
			Text:     record(row+`, {"shape_detail": [[8]], "latency": 5}`, ""),
			Results:  append(times[:2:2], `add {"dtype":"float16","mode":"kernel","occurrence":2,"role":"flaggems","shape":"[[8]]"} wall-time median=0.005`),
			Warnings: []string{"occurrence=2"},
		},
		"NaN": {
			Text:    record(`{"shape_detail": [[8]], "latency_base": 2, "latency": NaN}`, ""),
			Results: []string{times[0], candidate + "wall-time error no-value"}, Warnings: []string{"not finite"},
		},
		"a cut log line":     {Text: "[INFO] x\n[INFO] " + group("kernel", row)[:120], Err: "in:2: "},
		"not a number":       {Text: record("\n"+`{"latency": "slow"}`, ""), Err: `in:2: the latency of "add" is "slow"`},
		"an unknown outcome": {Text: `{"add": {"result": "flaky"}}`, Err: "not passed, failed or skipped"},
		"a case list":        {Text: `{"schema_version": "flaggems.benchmark-case-list/v2"}`, Err: "give it with --plan"},
	})
}
