package runners

import (
	"fmt"
	"regexp"
)

// unread lists what harnesses print for people and no format reads, with what makes each write a file that one does.
var unread = []struct {
	what, remedy string
	sign         *regexp.Regexp
}{
	{"pytest-benchmark's table", "--benchmark-json FILE", regexp.MustCompile(`Name \(time in \S+\) `)},
	{"BenchmarkDotNet's table", "--exporters json", regexp.MustCompile(`Method[ *]*\|.*\|[ *]*(?:Mean|Median)[ *]*\||Method[ *]*\|[ *]*Mean[ *]*\||Method[,;]Job[,;]|BenchmarkDotNet[ =]v\d`)},
	{"hyperfine's summary", "--export-json FILE", regexp.MustCompile(`Command *\| *Mean \[|Time \((?:mean \S+ \S+|abs \S+)\): |command,mean,stddev`)},
	{"Vitest's table", "--outputJson FILE", regexp.MustCompile(`name +hz +min +max +mean `)},
	{"mitata's table", "run({ format: 'json' })", regexp.MustCompile(`benchmark[ |]+(?:avg[ |]+\(?min|time \(avg\))`)},
	{"Google Benchmark's CSV", "--benchmark_out=FILE --benchmark_out_format=json", regexp.MustCompile(`name,iterations,real_time,`)},
	{"pyperf's summary", "-o FILE", regexp.MustCompile(`Mean \+- std dev: `)},
	{"asv's log", "the folder results/ that it wrote", regexp.MustCompile(`· Discovering benchmarks`)},
	{"BenchmarkTools' summary", `BenchmarkTools.save("FILE.json", results)`, regexp.MustCompile(`BenchmarkTools\.Trial(?:Estimate)?: `)},
	{"k6's console or stream of points", "--summary-export FILE", regexp.MustCompile(`iteration_duration\.+: |"type":"Point"`)},
	{"NVBench's table", "--json FILE", regexp.MustCompile(`CPU Time *\| *Noise *\||CPU Time \(sec\),Noise`)},
	{"Gungraun's JSON", "its console output, without --output-format=json", regexp.MustCompile(`"kind": ?"(?:Library|Binary)Benchmark"`)},
}

// refuseUnread names the harness whose table is in text, and the way to a file. It returns nil if there is none.
func refuseUnread(text []byte) error {
	for _, table := range unread {
		if table.sign.Match(text) {
			return fmt.Errorf("%w: %s is not read; use %s", errNoResults, table.what, table.remedy)
		}
	}
	return nil
}
