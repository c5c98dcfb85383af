package k6_test

import (
	"testing"

	"github.com/benchledger/benchledger/runners/internal/format/k6"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, k6.Format, map[string]harnesstest.Case{
		"the export": {
			Text: rowtest.Fixture(t, "export.json"),
			Results: []string{
				`http_req_duration{page:a} wall-time mean=0.003 median=0.002 p95=0.009 partial threshold-crossed`,
				`http_reqs throughput-items [10]`,
				`http_req_failed fraction [0.25]`,
				`rows value mean=7`,
			},
			Warnings: []string{`crossed its threshold "p(95)<5"`},
		},
		"handleSummary": {
			Text:    `{"root_group":{},"metrics":{"a":{"type":"trend","contains":"time","values":{"med":2000},"thresholds":{"med<3000":{"ok":true}}}}}`,
			Results: []string{`a wall-time median=2`},
		},
	})
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "export.json")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "k6") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, `{"root_group":{},"metrics":{`, `"a#":{"med":1,"p(95)":2},`, `"z":{"med":1}}}`)
}
