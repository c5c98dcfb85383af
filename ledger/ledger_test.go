package ledger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filled returns a store with a little of everything, in six batches.
func filled(t *testing.T) *store {
	s := newStore(t)
	s.addJSON(`
{"type":"spec.declared","spec":"scan@2.0.0","signature":"spec scan 2.0.0 \"sums\" { kernel scan<N: u32>(%a: tensor<N x i64>) -> %b: tensor<N x i64> }"}
{"type":"implementation.declared","spec":"scan@2.0.0","implementation":"tree","coverage":[{"N":{"min":2,"max":64,"is":"power-of-two"}},{"N":{"in":[3,5]}}]}
{"type":"run.started","run":"j1","spec":"scan@2.0.0","implementation":"tree","submission":"c0de","machine":"m1","started_at":"2026-01-02T08:00:00Z","bundle":{"id":"b1","accept":{"seeds":2,"passed":1}},"plan":[{"point":{"N":8},"seeds":[7,9]}]}
{"type":"case.finished","run":"j1","point":{"N":8},"seed":7,"verdict":"passed","seconds":0.5}
{"type":"case.finished","run":"j1","point":{"N":8},"seed":9,"verdict":"lost","note":"out of memory"}
{"type":"run.finished","run":"j1","finished_at":"2026-01-02T08:01:00Z"}`)
	for i, seconds := range []float64{10, 11, 9, 10, 30} {
		s.add(measured{key: fmt.Sprint("m", i+1), order: i + 1}.with(timed("parse", seconds), timed("print", 1, 2, 3)))
	}
	return s
}

func TestAnswersSurviveReopeningAndRebuilding(t *testing.T) {
	s := filled(t)
	want := s.everything()
	assert.Contains(t, want, `"state":"lost-cases"`)
	assert.Contains(t, want, `"verdict":"regressed"`)
	assert.EqualValues(t, 31, s.verify().Events)

	s.reopen()
	require.Equal(t, want, s.everything())
	s.verify()
	s.rebuild()
	require.Equal(t, want, s.everything())
	assert.Empty(t, s.notices.text)
}
