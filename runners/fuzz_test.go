package runners_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// fuzz holds a reader to its promise: text is refused with its place, or gives events that a batch takes.
func fuzz(f *testing.F, format string, seeds ...string) {
	f.Helper()
	f.Setenv("PATH", "") // starting git would take most of the time
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		recording, err := tryRead(t, runners.Options{Format: format}, text)
		if err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
			return
		}
		batch := events.NewBatch()
		require.NoError(t, recording.Emit(batch))
		require.NoError(t, batch.Close())
	})
}

func FuzzGo(f *testing.F) {
	fuzz(f, "go", goOutput,
		"BenchmarkA-8 \tlog\n 10\t 1e3 ns/op 2 B/op\nBenchmarkB\n    b.go:1: x\n--- FAIL: BenchmarkB\npanic: x\nFAIL\tp\t1s\nUnit x better=higher\n",
		`{"Time":"2026-01-05T10:00:00Z","Action":"output","Package":"p","Output":"BenchmarkA \t 1\t 2 ns/op\n"}`)
}

func FuzzCSV(f *testing.F) {
	fuzz(f, "csv", "name,value,unit\na,1.5,ms\n",
		"Title\nName;Value;Unit;Revision;Time;Direction\n\"a;b\";1.234,5;µs;r1;13.01.2026 10:00;lower\nb;1,234;x;r2;1/2/2026;\n")
}

func FuzzGAB(f *testing.F) {
	fuzz(f, "gab", `[{"name":"a","value":"1","unit":"iter/sec","range":"± 2%","extra":"mean: 1"}]`, dataJS(`"a": [`+entry(1, 1)+"]"),
		dataJS(`"a":[{"commit":{"id":"c"},"tool":"go","benches":[{"name":"BenchmarkA (p)","value":1,"unit":"ns/op 2 B/op","extra":"1 times\n2 procs"}]}]`))
}

func FuzzBenchX(f *testing.F) {
	fuzz(f, "benchx", delivery("1", "p", "r", "x"), "["+delivery("1", "", "", "x")+"]")
}

func FuzzDetection(f *testing.F) {
	fuzz(f, "", goOutput, "\xff\xfeP\x00A\x00", "\x1f\x8b\x08", "2026-01-05T10:00:00.1234567Z \x1b[1mname\tvalue\tunit\ra\t1\t\xb5s")
}

func FuzzHEBench(f *testing.F) {
	const start = "#v,0,1,1\nEvents recorded,1\nMain event,7\n#0100\n, Extra, 0\n, Category, Offline\n, , 0, 2\n, Workload, Dot 16\n"
	fuzz(f, "hebench", start+"#0200\n,0,7,Operation,,1,1000,1,2.5,1.5,0,2,2,8\n#8E00\nx\n#8FFF\n", start+"#XXXX\nFailed\n#8E00\n")
}

func FuzzFlagGems(f *testing.F) {
	fuzz(f, "flaggems", flagGemsRecord("t::0"), `{"a": {"result": "failed", "test_case": "t", "reason": "x"}}`,
		`[INFO] {"op_name": "a", "result": [{"shape_detail": [[1], {"b": 2}], "latency": NaN, "tflops": 1, "error_msg": "x"}]}`)
}
