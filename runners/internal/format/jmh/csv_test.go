package jmh_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/jmh"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestCSV(t *testing.T) {
	harnesstest.Check(t, jmh.CSV, map[string]harnesstest.Case{
		"decimal commas": {
			Text: rowtest.Fixture(t, "results.csv"),
			Results: []string{
				`p.B.a {"jmh.mode":"thrpt","jmh.threads":2,"n":"10"} throughput-items mean=2500 mean=2000..3000`,
				`p.B.b {"jmh.mode":"sample","jmh.threads":1} wall-time mean=3 median=2`,
			},
		},
		"no mode": {
			Text: "Benchmark,Mode,Threads,Samples,Score,Error,Unit\nB.a,,1,5,2.0,0.1,s/op\n",
			Err:  `in:2: the mode "" is not`,
		},
		"cut short": {
			Text: "Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit\nB.a,avgt,1",
			Err:  `in:2: wrong number of fields`,
		},
	})
}

func TestCSVVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "results.csv")) }

func FuzzCSV(f *testing.F) { rowtest.Fuzz(f, "jmh-csv") }

func BenchmarkCSV(b *testing.B) {
	rowtest.Scale(b, "Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit\n", "B.a#,avgt,1,5,2.0,0.1,s/op\n", ``)
}
