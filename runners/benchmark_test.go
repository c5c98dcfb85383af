package runners_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchledger/benchledger/runners"
)

func BenchmarkRead(b *testing.B) {
	repeat := func(n int, row func(i int) string) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(row(i))
		}
		return text.String()
	}
	goLine := func(i int) string {
		return fmt.Sprintf("BenchmarkDecode/size=%d-8 \t 1000\t %d.%02d ns/op\n", i, i%997, i%100)
	}
	for _, c := range []struct{ name, text string }{
		{"go", goHeader + repeat(100_000, goLine)},
		{"go-json", repeat(20_000, func(i int) string {
			return fmt.Sprintf(`{"Time":"2026-01-05T10:00:00Z","Action":"output","Package":"p","Output":%q}`+"\n", goLine(i))
		})},
		{"csv", "name,value,unit,revision,time\n" + repeat(100_000, func(i int) string {
			return fmt.Sprintf("decode/size=%d,%d.%02d,ns,r%d,2026-01-05T10:%02d:00Z\n", i%5000, i%997, i%100, i/5000, i/5000)
		})},
		{"gab", "[" + repeat(20_000, func(i int) string {
			return fmt.Sprintf(`{"name":"decode %d","value":%d,"range":"± 3","unit":"ns/iter"},`+"\n", i, i)
		}) + `{"name":"last","value":1,"unit":"s"}]`},
		{"benchx", repeat(5000, func(i int) string { return delivery(fmt.Sprint("k", i), "p", "r", "x") + "\n" })},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			b.ReportAllocs()
			results := 0
			for b.Loop() {
				for _, run := range read(b, runners.Options{}, c.text).Runs {
					results += run.Results
				}
			}
			b.ReportMetric(float64(results)/b.Elapsed().Seconds(), "results/s")
		})
	}
}
