package jmh_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/jmh"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestText(t *testing.T) {
	harnesstest.Check(t, jmh.Text, map[string]harnesstest.Case{
		"a log": {
			Text: rowtest.Fixture(t, "log.txt"),
			Results: []string{
				`org.example.B.a {"jmh.mode":"avgt","jmh.threads":4,"s":"x y"} wall-time [1 3] mean=2 mean=1.5..2.5`,
				`org.example.B.a {"jmh.mode":"avgt","jmh.threads":4,"s":"x y"} allocated-bytes [16 16] score=16`,
				`org.example.B.b {"jmh.mode":"avgt","jmh.threads":4,"s":"z"} wall-time error failed`,
			},
		},
		"one iteration": {
			Text: "Benchmark  Mode  Cnt  Score  Error  Units\nB.a  ss  2.000  s/op\nB.a:gc.alloc.rate.norm  ss  ≈ 10⁻⁴  B/op\n",
			Results: []string{
				`B.a {"jmh.mode":"ss","jmh.threads":1} wall-time mean=2`,
				`B.a {"jmh.mode":"ss","jmh.threads":1} allocated-bytes mean=0.0001`,
			},
		},
		"pasted from a web page": {
			Text:    "Benchmark\u00a0\u00a0Mode\u00a0\u00a0Cnt\u00a0\u00a0Score\u00a0\u00a0Error\u00a0\u00a0Units\nB.a\u00a0\u00a0ss\u00a0\u00a02.000\u00a0\u00a0s/op\n",
			Results: []string{`B.a {"jmh.mode":"ss","jmh.threads":1} wall-time mean=2`},
		},
		"a rough score": {
			Text:     "Benchmark  Mode  Cnt  Score  Error  Units\nB.a  avgt  5  ≈ 10⁻⁶  s/op\n",
			Results:  []string{`B.a {"jmh.mode":"avgt","jmh.threads":1} wall-time error no-value`},
			Warnings: []string{`-tu`},
		},
		"under sbt": {
			Text:    "[info] Benchmark  Mode  Cnt  Score  Error  Units\n[info] B.a\u00a0 ss  2.000  s/op\n",
			Results: []string{`B.a {"jmh.mode":"ss","jmh.threads":1} wall-time mean=2`},
		},
		"cut short": {
			Text: "Benchmark  Mode  Cnt  Score  Error  Units\nB.a  avgt  5  2.000 ± 0.1",
			Err:  `in:2: the row of "B.a" does not fit`,
		},
	})
}

func TestTextVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "log.txt")) }

func FuzzText(f *testing.F) { rowtest.Fuzz(f, "jmh-text") }

func BenchmarkText(b *testing.B) {
	rowtest.Scale(b, "Benchmark  Mode  Cnt  Score  Error  Units\n", "B.a#  avgt  5  2.000 ± 0.100  s/op\n", ``)
}
