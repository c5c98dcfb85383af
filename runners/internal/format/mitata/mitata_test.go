package mitata_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/mitata"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, mitata.Format, map[string]harnesstest.Case{
		"arguments and the heap": {
			Text: `{"layout":[{"name":"g","types":[]}],"benchmarks":[{"group":0,"runs":[{"name":"a","args":{"n":1},` +
				`"stats":{"samples":[1e9,3e9],"avg":2e9,"heap":{"avg":8}}}]}],"context":{"runtime":"bun"}}`,
			Results: []string{
				`g/a {"mitata.runtime":"bun","n":1} wall-time [1 3] mean=2`,
				`g/a {"mitata.runtime":"bun","n":1} allocated-bytes mean=8`,
			},
		},
		"before version 1": {
			Text:    `{"benchmarks":[{"name":"a","group":"g","baseline":false,"stats":{"avg":1e9}}],"cpu":"x"}`,
			Results: []string{`g/a wall-time mean=1`},
		},
		"too many samples": {
			Text: `{"layout":[{"name":"g","types":[]}],"benchmarks":[{"runs":[{"name":"a","stats":{"avg":1e9,"samples":[` +
				strings.Repeat("1,", 1_000_000) + `1]}}]}]}`,
			Results:  []string{`a wall-time mean=1`},
			Warnings: []string{`too many to list`},
		},
	})
}

func TestAFileThatTheHarnessWrote(t *testing.T) {
	assert.Equal(t, []string{
		`g/wait {"mitata.runtime":"node"} wall-time success 12`,
		`g/wait {"mitata.runtime":"node"} allocated-bytes success 0`,
		`wait%2061 {"mitata.runtime":"node","n":61} wall-time success 12`,
		`wait%2061 {"mitata.runtime":"node","n":61} allocated-bytes success 0`,
		`wait%2062 {"mitata.runtime":"node","n":62} wall-time success 12`,
		`wait%2062 {"mitata.runtime":"node","n":62} allocated-bytes success 0`,
		`throws {"mitata.runtime":"node"} wall-time error 0`,
	}, rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "wait.json"))))
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "wait.json")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "mitata") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, `{"layout":[{"name":"g","types":[]}],"benchmarks":[`, `{"runs":[{"name":"a#","stats":{"avg":1,"samples":[1,2,3]}}]},`, `{"runs":[]}]}`)
}
