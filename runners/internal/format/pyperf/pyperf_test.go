package pyperf_test

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/pyperf"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func file(runs, metadata string) string {
	return `{"benchmarks":[` + "\n" + `{"runs":[` + runs + `]}],"metadata":{` + metadata + `},"version":"1.0"}`
}

var cases = map[string]harnesstest.Case{
	"calibration and warm-ups are not observations": {
		Text:    file(`{"metadata":{"mem_max_rss":7},"warmups":[[1,9]]},{"metadata":{"mem_max_rss":8},"values":[1,2],"warmups":[[1,9]]}`, `"name":"a"`),
		Results: []string{"a wall-time [1 2]", "a peak-rss [8]"},
	},
	"only calibration": {Text: file(`{"warmups":[[1,9]]}`, `"name":"a"`), Results: []string{"a wall-time skipped calibration-only"}},
	"bytes":            {Text: file(`{"values":[4096]}`, `"name":"a","unit":"byte"`), Results: []string{"a peak-memory [4096]"}},
	"a command's memory": {
		Text:    file(`{"metadata":{"mem_max_rss":8,"command_max_rss":5},"values":[1]}`, `"name":"command"`),
		Results: []string{"command wall-time [1]", "command peak-rss [5]"},
	},
	"a benchmark's metadata wins, in version 5": {
		Text:    `{"version":5,"metadata":{"unit":"byte"},"benchmarks":[{"metadata":{"name":"a","unit":"integer"},"runs":[{"samples":[3]}]}]}`,
		Results: []string{"a value [3]"},
	},
	"no name":       {Text: file(`{"values":[1]}`, ""), Err: "in:2: the benchmark has no name"},
	"mixed units":   {Text: file(`{"values":[1]},{"metadata":{"unit":"byte"},"values":[1]}`, `"name":"a"`), Err: "differ in name or unit"},
	"other version": {Text: `{"version":"2.0"}`, Err: `version "2.0"`},
	"cut short":     {Text: `{"benchmarks":[{"runs":[{"values":[1]}]}]`, Err: "cut short"},
}

func TestRealOutput(t *testing.T) {
	assert.Equal(t, []string{"sum peak-memory success 2", "sum peak-rss success 2"},
		rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "2.9.0-tracemalloc.json"))))

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(rowtest.Fixture(t, "2.9.0.json")))
	assert.NoError(t, err)
	assert.NoError(t, w.Close())
	documents := rowtest.Documents(t, packed.String())
	assert.Equal(t, []string{"sum wall-time success 4", "sum peak-rss success 2"}, rowtest.Outline(documents))
	c, _ := documents[0].Split()
	assert.JSONEq(t, `{"os":"linux","arch":"amd64","cpu":"AMD EPYC"}`, c.Environment.Identity.String())
}

func TestRead(t *testing.T) { harnesstest.Check(t, pyperf.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, pyperf.Format.Name, seeds...)
}
