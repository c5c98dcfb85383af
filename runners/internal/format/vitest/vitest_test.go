package vitest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/vitest"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

func TestRead(t *testing.T) {
	harnesstest.Check(t, vitest.Format, map[string]harnesstest.Case{
		"milliseconds, and a throw": {
			Text: `{"files":[{"filepath":"f","groups":[{"fullName":"g","benchmarks":[{"name":"a","samples":[1000,3000],"mean":2000,"moe":500},` +
				`{"name":"b","rme":0,"samples":[]}]}]},{"filepath":"bad","groups":[]}]}`,
			Results: []string{
				`g%20>%20a wall-time [1 3] mean=2 mean=1.5..2.5`,
				`g%20>%20b wall-time error failed`,
			},
			Warnings: []string{`"bad" has no results`},
		},
		"the old reporter": {
			Text:    `{"numTotalTestSuites":1,"testResults":{"g":[{"name":"a","rme":1,"mean":1000}]}}`,
			Results: []string{`g%20>%20a wall-time mean=1`},
		},
		"cut short": {
			Text: `{"files":[{"filepath":"f","groups":[{"fullName":"g","benchmarks":[`,
			Err:  `in:1: the JSON is cut short`,
		},
	})
}

func TestAFileThatTheHarnessWrote(t *testing.T) {
	assert.Equal(t, []string{
		`a.bench.js%20>%20top wall-time success 0`,
		`a.bench.js%20>%20sort%20>%20numbers wall-time success 0`,
		`a.bench.js%20>%20sort%20>%20throws wall-time error 0`,
		`a.bench.js%20>%20sort%20>%20inner%20>%20words wall-time success 0`,
	}, rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, "sort.json"))))
}

func TestReadVariants(t *testing.T) { rowtest.Variants(t, rowtest.Fixture(t, "sort.json")) }

func FuzzRead(f *testing.F) { rowtest.Fuzz(f, "vitest") }

func BenchmarkRead(b *testing.B) {
	rowtest.Scale(b, `{"files":[{"filepath":"f","groups":[{"fullName":"g","benchmarks":[`, `{"name":"a#","mean":1,"samples":[1,2,3]},`, `{"name":"z","mean":1}]}]}]}`)
}
